"""Reading, resizing and writing images."""
