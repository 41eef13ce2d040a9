from akaike.workflow.job import running

with running() as job:
    from akaike.workflow.stages import ingest

    ingest(job)
