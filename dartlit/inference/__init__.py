"""From pixels to a board and its darts, and from a photo as it was taken to a score."""
