"""The report: a verdict and its evidence as HTML and PDF. Its words are in `templates/`."""
