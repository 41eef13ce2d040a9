"""Fits a whole candidate set, of whatever kinds."""
