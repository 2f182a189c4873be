"""Rendered videos of visits, with their true events."""
