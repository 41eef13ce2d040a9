"""Parses R's formulas without running anything. Loads no NumPy or pandas."""
