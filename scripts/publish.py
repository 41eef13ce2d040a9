from akaike.workflow.job import running

with running() as job:
    from akaike.workflow.publishing import publish

    publish(job)
