"""The stages between ingest and the report. Each reads cached records, and writes one for each analysis."""

from collections.abc import Callable

from akaike.analysis import Analysis
from akaike.config.files import located
from akaike.errors import AkaikeError
from akaike.storage import cache
from akaike.workflow.jobs.analyses import for_each_analysis, load_inputs
from akaike.workflow.jobs.job import Job
from akaike.workflow.sources import changed_during_run, content_hash


def compute(job: Job, step: Callable[[Analysis], object]) -> None:
    records = for_each_analysis(job, load_inputs(job), lambda _, analysis: step(analysis))
    require_unchanged(job, job.sources.further)
    cache.save(job.output, records)


def require_unchanged(job: Job, planned: dict[str, str]) -> None:
    """Otherwise one content would be cached under the key of another."""
    found = {name: content_hash(located(name, job.settings)) for name in planned}
    if problem := changed_during_run(planned, found):
        raise AkaikeError(problem)
