from akaike.workflow.jobs.process import running

with running() as job:
    from akaike.workflow.jobs.report import draft_reports

    draft_reports(job)
