from akaike.workflow.job import running

with running() as job:
    from akaike.workflow.stages import read_new_rows

    read_new_rows(job)
