"""Predictions, effects, means, contrasts, curves and coefficients, averaged over the models."""
