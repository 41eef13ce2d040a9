"""The process of a job: how it starts, logs and fails."""

import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from akaike.errors import AkaikeError
from akaike.processes import exit_with
from akaike.storage.files import write_json
from akaike.workflow.jobs.job import Job, failure_file, read_job
from akaike.workflow.results import outdated
from akaike.workflow.results.provenance import read_provenance

PROGRESS = "akaike progress: "
# Sums must come out the same on any number of cores. The library shares out work by itself.
ONE_BLAS_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_console = 2  # Snakemake's own stream, once the job's output has gone to its log


@contextmanager
def running() -> Iterator[Job]:
    """Gives a script its job, sends its output to the log, and records a failure.

    Scripts import their stage inside this block, since BLAS reads its thread count as NumPy loads.
    """
    _, description, log = sys.argv
    job = read_job(Path(description), log)
    exit_with(job.snakemake)
    os.environ.update(ONE_BLAS_THREAD)
    _write_output_to(Path(log))
    folder = Path(job.folder)
    failure = failure_file(folder, job.stage, job.key)
    failure.unlink(missing_ok=True)
    _remove_earlier_logs(job)
    print(f"{job.stage} of {job.settings.name}, on {job.threads} thread(s)")
    try:
        # Snakemake runs no handler of a module, so there the first job is the first chance.
        if (published := read_provenance(folder)) is None or published.key != job.keys["report"]:
            outdated.mark_before_work(folder)
        yield job
    except Exception as error:
        with suppress(OSError):  # the disk may be full
            _record_failure(job, failure, explain(error, job.log))
        sys.exit(1)
    print("done")


def show_progress(dataset: str, what: str, done: int, total: int) -> None:
    _tell(f"{PROGRESS}{dataset}, {what}: {done:,} of {total:,}")


def explain(error: Exception, log: str) -> tuple[str, ...]:
    """What to tell the user. A traceback goes only to the log."""
    if isinstance(error, AkaikeError):
        return error.problems
    with suppress(OSError):
        traceback.print_exception(error)
    if isinstance(error, OSError):
        return (describe_os_error(error),)
    if isinstance(error, MemoryError):
        return ("The machine ran out of memory. Run with fewer --cores, or with fewer candidates.",)
    return (f"akaike failed with an unexpected {type(error).__name__}. Please report it, with {log}.",)


def describe_os_error(error: OSError) -> str:
    place = f": {error.filename}" if error.filename else ""
    return f"{error.strerror or error}{place}. Put that right and run again: finished work is kept."


def _write_output_to(log: Path) -> None:
    global _console
    _console = os.dup(2)
    with log.open("wb") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.stdout = sys.stderr = open(1, "w", buffering=1, encoding="utf-8", closefd=False)  # noqa: SIM115


def _remove_earlier_logs(job: Job) -> None:
    """A log has its job's key in its name, so they would pile up."""
    for path in Path(job.log).parent.iterdir():
        if re.fullmatch(rf"{job.stage}\.(?!{job.key})[0-9a-f]{{16}}\.(.+\.)?log", path.name):
            path.unlink(missing_ok=True)


def _record_failure(job: Job, failure: Path, problems: tuple[str, ...]) -> None:
    message = "\n\n".join(problems)
    _tell(f"\n{job.settings.name}: {message}\n")
    outdated.mark_failed(Path(job.folder), problems[0])
    write_json(failure, problems)
    print(message)


def _tell(text: str) -> None:
    with suppress(OSError):
        os.write(_console, f"{text}\n".encode())
