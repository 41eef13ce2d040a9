from akaike.workflow.jobs.process import running

with running() as job:
    from akaike.workflow.jobs.publish import publish

    publish(job)
