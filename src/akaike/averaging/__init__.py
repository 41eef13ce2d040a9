"""Predictions, effects and coefficients, averaged over the models."""
