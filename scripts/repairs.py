from akaike.workflow.jobs.process import running

with running() as job:
    from akaike.workflow.jobs.compute import compute

    compute(job, lambda analysis: analysis.repairs)
