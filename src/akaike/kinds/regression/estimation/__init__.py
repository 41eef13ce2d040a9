"""From a stored fit to what later stages ask of it: covariances, residuals and degrees of freedom."""
