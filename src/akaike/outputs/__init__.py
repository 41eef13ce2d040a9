"""From an analysis to the files that a user gets. The workflow and `compare` both go through this."""
