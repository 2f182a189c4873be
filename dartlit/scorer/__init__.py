"""From a photo as it was taken to a score."""
