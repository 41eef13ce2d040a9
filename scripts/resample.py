from akaike.workflow.job import running

with running() as job:
    from akaike.workflow.stages import compute

    compute(job, lambda analysis: analysis.resampling)
