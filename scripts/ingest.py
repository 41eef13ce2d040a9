from akaike.workflow.jobs.process import running

with running() as job:
    from akaike.workflow.jobs.ingest import ingest

    ingest(job)
