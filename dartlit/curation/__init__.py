"""A user's own set: converting its labels, checking them, and making more."""
