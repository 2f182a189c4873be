"""Rows of labels, their file, and their splits."""
