"""Criteria, weights and comparisons between the fits."""
