"""Finds what is wrong with the error structure, and which remedy the data clearly prefer."""
