"""Writes a model for another runtime, and checks what it wrote."""
