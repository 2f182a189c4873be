"""Boards drawn from their labels."""
