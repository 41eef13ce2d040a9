"""The stages up to the report. Each reads cached records and writes one for each analysis of its dataset."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from akaike.config.files import located
from akaike.errors import AkaikeError, listed
from akaike.storage import cache
from akaike.storage.files import file_hash
from akaike.workflow.batch import Failure, Records, for_each_analysis, load_inputs, require_a_success
from akaike.workflow.job import Job

if TYPE_CHECKING:
    from akaike.analysis import Analysis


def ingest(job: Job) -> None:
    if job.sources.problems:
        raise AkaikeError(*job.sources.problems)

    from akaike.ingest.frames import read_frames

    os.environ["OMP_NUM_THREADS"] = str(job.threads)  # for Arrow, which loads later and only for large files
    frames = {
        label: Failure(frame.problems) if isinstance(frame, AkaikeError) else frame
        for label, frame in read_frames(replace(job.settings, predict=None)).items()
    }
    read = [frame.summary for frame in frames.values() if not isinstance(frame, Failure)]
    _require_planned((file.sha256 for summary in read for file in summary.files), job.sources.data)
    cache.save(job.output, require_a_success(frames))


def read_new_rows(job: Job) -> None:
    """Apart from ingest, so that new rows to predict refit nothing."""
    from akaike.ingest.frames import with_new_rows

    frames = cache.load(job.input("frame"))
    good = {label: frame for label, frame in frames.items() if not isinstance(frame, Failure)}
    tables = {
        label: Failure(frame.problems) if isinstance(frame, AkaikeError) else frame.new
        for label, frame in with_new_rows(good, job.settings).items()
    }
    paths = [located(name, job.settings) for name in job.sources.predict]
    _require_planned(map(file_hash, paths), job.sources.predict)
    cache.save(job.output, require_a_success(frames | tables))


def compute(job: Job, step: Callable[["Analysis"], object]) -> None:
    from akaike.analysis import Analysis

    def run(label: str, records: Records, threads: int) -> object:
        frame = replace(records["frame"], new=records.get("new"))
        shards, ranking = records.get("fits", ()), records.get("ranking")
        progress = None if label else job.show_progress
        return step(Analysis(job.settings, frame, threads, progress, shards=shards, ranking=ranking))

    cache.save(job.output, for_each_analysis(job, load_inputs(job), run))


def _require_planned(read: Iterable[str], planned: dict[str, str]) -> None:
    """Otherwise one content would be cached under the key of another."""
    if not set(read) <= set(planned.values()):
        raise AkaikeError(f"{listed(planned)} changed during the run. Run again once it is saved.")
