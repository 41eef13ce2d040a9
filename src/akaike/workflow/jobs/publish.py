"""Puts a finished draft in the place of a dataset's earlier results."""

import re
from dataclasses import replace
from pathlib import Path

from akaike.report.pango import has_pango
from akaike.workflow.jobs.job import Job
from akaike.workflow.results import outdated, provenance
from akaike.workflow.results.ownership import replace_files

_CACHED = re.compile(r"\.?\w+\.([0-9a-f]{16})\..+")


def publish(job: Job) -> None:
    folder, (receipt, draft) = Path(job.folder), map(Path, job.inputs["report"])
    made = provenance.read_record(receipt)
    assert made is not None
    for place, files in made.files_by_place.items():
        replace_files(folder / place, draft / place, files)

    reasons = {folder / outcome.folder: outcome.problems[0] for outcome in made.outcomes if outcome.problems}
    for stale in set(outdated.places(folder)) - {folder / place for place in made.files_by_place}:
        outdated.mark(stale, reasons.get(stale, "The data or the config no longer has this analysis."))

    _prune(job)
    # This job runs where the next run is planned. If Pango is here, it is a cluster's node that lacks it.
    awaits_pango = job.settings.pdf and "report.pdf" not in made.files and not has_pango()
    replace(made, awaits_pango=awaits_pango).write(folder / provenance.FILE_NAME)  # last: it vouches for all


def _prune(job: Job) -> None:
    """Only now, so that a failure that is put right finds its earlier stages still cached."""
    for path in Path(job.folder, "cache").iterdir():
        if (match := _CACHED.fullmatch(path.name)) and match[1] not in job.keys.values() and path.is_file():
            path.unlink()
