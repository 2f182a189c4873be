"""Optimisers, their schedule, and the EMA of the weights."""
