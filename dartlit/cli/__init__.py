"""The commands, and the reading of their flags and configs."""
