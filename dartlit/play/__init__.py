"""`dartlit play` and `dartlit label`: the servers, what they store, and their pages."""
