"""One run of a rule: what Snakemake tells it, and how it logs and fails."""

import gc
import json
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.processes import exit_with
from akaike.storage.codec import decode, encode
from akaike.storage.files import write_json

PROGRESS = "akaike progress: "
# Sums must come out the same on any number of cores. The library shares out work by itself.
ONE_BLAS_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_console = 2  # Snakemake's own stream, once the job's output has gone to its log


@dataclass(frozen=True)
class Sources:
    """The SHA-256 of each input file, by its name as the config spells it."""

    data: dict[str, str]
    predict: dict[str, str]
    problems: tuple[str, ...] = ()  # why the dataset cannot be run; its ingest job fails with these


@dataclass(frozen=True)
class Job:
    stage: str
    settings: Settings
    sources: Sources
    keys: dict[str, str]
    edition: str
    folder: str  # the dataset's results
    inputs: dict[str, list[str]]
    outputs: list[str]
    threads: int
    shard: tuple[int, int]  # which, counted from 1, and of how many
    log: str = ""

    def to_json(self) -> str:
        return json.dumps(encode(self, []))

    def input(self, name: str) -> Path:
        return Path(self.inputs[name][0])

    @property
    def output(self) -> Path:
        return Path(self.outputs[0])

    def show_progress(self, what: str, done: int, total: int) -> None:
        _tell(f"{PROGRESS}{self.settings.name}, {what}: {done:,} of {total:,}")


def failure_file(folder: Path, stage: str, key: str) -> Path:
    return folder / "cache" / f"{stage}.{key}.failure.json"


@contextmanager
def running() -> Iterator[Job]:
    """Gives a script its job, sends its output to the log, and ends the process when it is done.

    Scripts import their stage inside this block, since BLAS reads its thread count as NumPy loads.
    """
    _, snakemake, log = sys.argv
    exit_with(int(snakemake))
    job: Job = replace(decode(json.load(sys.stdin), []), log=log)
    _prepare_process(job.log)
    failure = failure_file(Path(job.folder), job.stage, job.keys[job.stage])
    failure.unlink(missing_ok=True)
    _remove_earlier_logs(Path(job.log))
    print(f"{job.stage} of {job.settings.name}, on {job.threads} thread(s)")
    try:
        yield job
    except Exception as error:
        with suppress(OSError):  # the disk may be full
            _record_failure(job, failure, explain(error, job.log))
        os._exit(1)
    print("done")
    os._exit(0)  # unloading the scientific libraries takes longer than many a job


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


def _prepare_process(log: str) -> None:
    global _console
    os.environ.update(ONE_BLAS_THREAD)
    gc.set_threshold(1_000_000)  # imports and page layout make many objects and little garbage
    _console = os.dup(2)
    with Path(log).open("wb") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.stdout = sys.stderr = open(1, "w", buffering=1, encoding="utf-8", closefd=False)  # noqa: SIM115


def _remove_earlier_logs(log: Path) -> None:
    """A log has its job's key in its name, so they would pile up."""
    stage, key, *_ = log.name.split(".")
    for path in log.parent.glob(f"{stage}.*.log"):
        if key not in path.name:
            path.unlink(missing_ok=True)


def _record_failure(job: Job, failure: Path, problems: tuple[str, ...]) -> None:
    from akaike.workflow.outdated import mark_dataset

    message = "\n\n".join(problems)
    _tell(f"\n{job.settings.name}: {message}\n")
    mark_dataset(Path(job.folder), problems[0])
    write_json(failure, problems)
    print(message)


def _tell(text: str) -> None:
    with suppress(OSError):
        os.write(_console, f"{text}\n".encode())
