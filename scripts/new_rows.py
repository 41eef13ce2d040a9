from akaike.workflow.jobs.process import running

with running() as job:
    from akaike.workflow.jobs.ingest import read_new_rows

    read_new_rows(job)
