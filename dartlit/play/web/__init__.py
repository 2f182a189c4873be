"""The servers of `play` and `label`: their addresses, and what guards them."""
