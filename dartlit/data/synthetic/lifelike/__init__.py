"""Scenes varied enough that a net trained on them finds real darts."""
