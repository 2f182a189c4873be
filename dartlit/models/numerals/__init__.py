"""Reads the numerals around a board, which say how it is turned. `training/numerals` trains it."""
