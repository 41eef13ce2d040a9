"""Processes that load the libraries once, while Snakemake starts, and then run one job after another.

Snakemake still starts a command for each job: `scripts/hand_over.py`, which passes the job to the `pool`
and waits. Where there is no pool, as on a cluster's node, each job is a process of its own.
"""

ADDRESS_VARIABLE = "AKAIKE_WORKERS"  # scripts/hand_over.py reads it
END = b"\0"  # starts a job's last line, which holds its exit status
