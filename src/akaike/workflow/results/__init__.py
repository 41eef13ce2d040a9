"""The results folder: whose its files are, whether they are current, and how each dataset stands."""
