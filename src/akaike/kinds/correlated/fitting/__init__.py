"""Maximum likelihood: generalised least squares for Gaussian rows, and Laplace's approximation for others."""
