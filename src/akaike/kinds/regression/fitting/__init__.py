"""Maximum likelihood for many models at once."""
