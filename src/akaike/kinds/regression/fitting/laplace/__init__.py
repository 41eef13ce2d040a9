"""Models with random effects or smooths, whose latent coefficients are integrated out."""
