"""Gaussian and lognormal models without random effects or smooths, which need no iteration."""
