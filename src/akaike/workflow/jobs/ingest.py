"""The stages that read the user's tables."""

import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from akaike.analysis import Analysis
from akaike.config.files import located
from akaike.errors import AkaikeError
from akaike.frame.records import Frame
from akaike.ingest.frames import read_frames, with_new_rows
from akaike.storage import cache
from akaike.workflow.jobs.analyses import Failure, for_each_analysis, require_a_success
from akaike.workflow.jobs.compute import require_unchanged
from akaike.workflow.jobs.job import Job
from akaike.workflow.size import Size
from akaike.workflow.sources import changed_during_run


def ingest(job: Job) -> None:
    """Also refuses what cannot be fitted, and sizes the later jobs, before any of them is started."""
    if job.sources.problems:
        raise AkaikeError(*job.sources.problems)
    _give_arrow(job.threads)
    frames = _with_failures(read_frames(replace(job.settings, predict=None)))
    _require_read_as_planned(job, [frame for frame in frames.values() if isinstance(frame, Frame)])

    inputs = {label: f if isinstance(f, Failure) else {"ingest": f} for label, f in frames.items()}
    measured = for_each_analysis(job, inputs, _measure)
    # An analysis that only its criterion rules out is not cached as failed: that setting is not in this key.
    require_a_success({label: m if isinstance(m, Failure) else m[1] for label, m in measured.items()})
    failures = {label: found for label, found in measured.items() if isinstance(found, Failure)}
    cache.save(job.output, frames | failures)
    sizes = [found[0] for found in measured.values() if not isinstance(found, Failure)]
    _total(job, sizes).write(Path(job.outputs[1]))


def read_new_rows(job: Job) -> None:
    """Apart from ingest, so that new rows to predict refit nothing."""
    frames = cache.load(Path(job.inputs["ingest"][0]))
    good = {label: frame for label, frame in frames.items() if not isinstance(frame, Failure)}
    read = _with_failures(with_new_rows(good, job.settings))
    tables = {label: frame if isinstance(frame, Failure) else frame.new for label, frame in read.items()}
    require_unchanged(job, job.sources.predict | job.sources.further)
    cache.save(job.output, require_a_success(frames | tables))


def _give_arrow(threads: int) -> None:
    """Without loading it, since only large files need it."""
    os.environ["OMP_NUM_THREADS"] = str(threads)
    if arrow := sys.modules.get("pyarrow"):
        arrow.set_cpu_count(threads)


def _with_failures(frames: Mapping[str, Frame | AkaikeError]) -> dict[str, Frame | Failure]:
    return {
        label: Failure(frame.problems) if isinstance(frame, AkaikeError) else frame
        for label, frame in frames.items()
    }


def _require_read_as_planned(job: Job, frames: list[Frame]) -> None:
    planned = job.sources.data | job.sources.further
    read = {file.path: file.sha256 for frame in frames for file in frame.summary.files}
    if problem := changed_during_run(planned, planned | read):
        raise AkaikeError(problem)
    require_unchanged(job, job.sources.further)


def _measure(_: str, analysis: Analysis) -> tuple[Size, Failure | None]:
    candidates, table = analysis.candidates, analysis.frame.table
    size = Size(
        rows=len(table),
        columns=len(table.columns),
        candidates=len(candidates),
        fit_seconds=float(candidates.fit_seconds),
        is_divisible=bool(candidates.is_divisible),
    )
    try:
        analysis.validate()
    except AkaikeError as error:
        return size, Failure(error.problems)
    return size, None


def _total(job: Job, sizes: list[Size]) -> Size:
    return Size(
        megabytes=sum(located(name, job.settings).stat().st_size for name in job.sources.hashes) / 1e6,
        rows=max(size.rows for size in sizes),
        columns=max(size.columns for size in sizes),
        candidates=max(size.candidates for size in sizes),
        analyses=len(sizes),
        fit_seconds=sum(size.fit_seconds for size in sizes),
        is_divisible=any(size.is_divisible for size in sizes),
    )
