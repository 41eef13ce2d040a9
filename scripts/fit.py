from akaike.workflow.jobs.process import running

with running() as job:
    from akaike.workflow.jobs.compute import compute

    shard, shards = job.shard
    compute(job, lambda analysis: analysis.fit_shard(shard - 1, shards))
