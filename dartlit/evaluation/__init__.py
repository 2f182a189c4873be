"""Judges a saved model against labels."""
