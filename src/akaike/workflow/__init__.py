"""All that the Snakemake rules call. It moves each stage's records about, and never looks inside them.

`planning` says what a run should produce, `jobs` produce it, and `results` looks after the results folder.
"""
