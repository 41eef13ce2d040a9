from akaike.workflow.job import running

with running() as job:
    from akaike.workflow.stages import compute

    shard, shards = job.shard
    compute(job, lambda analysis: analysis.fit_shard(shard - 1, shards))
