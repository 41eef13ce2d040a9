from akaike.workflow.job import running

with running() as job:
    from akaike.workflow.reporting import draft_reports

    draft_reports(job)
