"""`dartlit label`."""
