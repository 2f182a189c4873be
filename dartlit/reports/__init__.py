"""A model's results against labels, as figures, tables and pages."""
