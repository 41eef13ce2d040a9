"""The selection repeated on simulated and resampled data."""
