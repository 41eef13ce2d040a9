"""What the Snakemake rules call: the plan of a run, its jobs, and the files that they read and write."""
