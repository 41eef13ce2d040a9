"""Distributions and links."""
