"""Runs a saved model in its own runtime. Each runtime is imported only when a file needs it."""
