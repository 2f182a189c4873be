"""Reads the numerals around a board, which say how it is turned. Only training it needs torch."""
