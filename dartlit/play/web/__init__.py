"""What `play` and `label` share as web servers."""
