"""The process of a job: how it starts, logs and fails."""

import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path

from akaike.errors import AkaikeError
from akaike.processes import exit_with
from akaike.storage.files import write_json
from akaike.workflow.jobs.job import Job, failure_file, read_job
from akaike.workflow.results import outdated
from akaike.workflow.results.provenance import read_provenance

PROGRESS = "akaike progress: "
WORKER_VARIABLE = "AKAIKE_IS_WORKER"  # set in a process that runs many jobs, and ends with its pool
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
    if WORKER_VARIABLE not in os.environ:
        exit_with(job.snakemake)
    os.environ.update(ONE_BLAS_THREAD)
    with _output_in(Path(log)), _failure_recorded(job):
        yield job


@contextmanager
def _failure_recorded(job: Job) -> Iterator[None]:
    folder = Path(job.folder)
    failure = failure_file(folder, job.stage, job.key)
    failure.unlink(missing_ok=True)
    _remove_earlier_logs(job)
    print(f"{job.stage} of {job.settings.name}, on {job.threads} thread(s)")
    try:
        # Snakemake runs no handler of a module, so there the first job is the first chance.
        if (published := read_provenance(folder)) is None or published.key != job.keys["report"]:
            outdated.mark_before_work(folder)
        yield
    except Exception as error:
        with suppress(OSError):  # the disk may be full
            _record_failure(job, failure, explain(error, job.log))
        sys.exit(1)
    print("done")


def show_progress(dataset: str, what: str, done: int, total: int) -> None:
    tell(f"{PROGRESS}{dataset}, {what}: {done:,} of {total:,}")


def explain(error: Exception, log: str) -> tuple[str, ...]:
    """What to tell the user. A traceback goes only to the log."""
    if isinstance(error, AkaikeError):
        return error.problems
    with suppress(OSError), Path(log).open("a", encoding="utf-8") as file:  # a worker outlives one job's log
        traceback.print_exception(error, file=file)
    if isinstance(error, OSError):
        return (describe_os_error(error),)
    if isinstance(error, MemoryError):
        return ("The machine ran out of memory. Run with fewer --cores, or with fewer candidates.",)
    return (f"akaike failed with an unexpected {type(error).__name__}. Please report it, with {log}.",)


def describe_os_error(error: OSError) -> str:
    place = f": {error.filename}" if error.filename else ""
    return f"{error.strerror or error}{place}. Put that right and run again: finished work is kept."


@contextmanager
def _output_in(log: Path) -> Iterator[None]:
    """That of compiled libraries too."""
    global _console
    output, _console = os.dup(1), os.dup(2)
    try:
        log.write_bytes(b"")
        with (
            log.open("a", buffering=1, encoding="utf-8") as file,
            redirect_stdout(file),
            redirect_stderr(file),
        ):
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
            yield
    finally:
        for saved, stream in ((output, 1), (_console, 2)):
            os.dup2(saved, stream)
            os.close(saved)
        _console = 2


def _remove_earlier_logs(job: Job) -> None:
    """A log has its job's key in its name, so they would pile up."""
    for path in Path(job.log).parent.iterdir():
        if re.fullmatch(rf"{job.stage}\.(?!{job.key})[0-9a-f]{{16}}\.(.+\.)?log", path.name):
            path.unlink(missing_ok=True)


def _record_failure(job: Job, failure: Path, problems: tuple[str, ...]) -> None:
    message = "\n\n".join(problems)
    tell(f"\n{job.settings.name}: {message}\n")
    outdated.mark_failed(Path(job.folder), problems[0])
    write_json(failure, problems)
    print(message)


def tell(text: str) -> None:
    """In Snakemake's output. A worker's null byte would mean that its job had ended."""
    with suppress(OSError):
        os.write(_console, f"{text}\n".replace("\0", "").encode())
