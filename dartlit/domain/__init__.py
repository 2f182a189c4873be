"""The board and its arithmetic, on NumPy alone."""
