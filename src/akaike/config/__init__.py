"""Reads and checks the config. Loads no NumPy or pandas."""
