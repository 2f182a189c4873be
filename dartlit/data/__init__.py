"""Labelled images: their files, the sets that they form, and rendered ones."""
