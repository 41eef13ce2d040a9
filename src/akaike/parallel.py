"""Work in fixed pieces, so that results never depend on the number of cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

WORTH_A_PROCESS = 3.0  # seconds of work; a worker takes about one to start
_BATCHES_FOR_A_WORKER = 8  # the work's data travels with each batch
_IDLE_SECONDS = 30  # workers wait this long for more work, such as that of the next stage
# What Slurm, Grid Engine, PBS, Torque and LSF give a job. Not every cluster enforces it.
_ALLOTMENTS = (
    "SLURM_CPUS_PER_TASK",
    "SLURM_CPUS_ON_NODE",
    "NSLOTS",
    "NCPUS",
    "PBS_NUM_PPN",
    "LSB_DJOB_NUMPROC",
)

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def available_cores() -> int:
    """The fewest that the machine, the process's affinity, its container and a cluster's scheduler allow."""
    from joblib import cpu_count

    allotted = [int(value) for name in _ALLOTMENTS if (value := os.environ.get(name, "")).isdecimal()]
    return max(1, min([int(cpu_count()), *allotted]))


def pieces(count: int, size: int) -> list[slice]:
    """Nearly equal slices of at most `size`."""
    number = -(-count // max(size, 1))
    return [slice(count * i // number, count * (i + 1) // number) for i in range(number)]


def in_parallel(
    work: Callable[[Piece], Result], items: Sequence[Piece], threads: int, seconds: float = 0
) -> Iterator[Result]:
    """In order. Work of many `seconds` repays processes, which unlike threads never wait for each other.

    A process gets a pickled copy of `work` and of all that it refers to.
    """
    if threads < 2 or len(items) < 2:
        yield from map(work, items)
    elif seconds > WORTH_A_PROCESS:
        yield from _in_processes(work, items, threads)
    else:
        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(np.errstate(all="ignore")(work), items)


def _in_processes(work: Callable[[Piece], Result], items: Sequence[Piece], threads: int) -> Iterator[Result]:
    """Workers start afresh, since a forked copy of a notebook, or of anything on macOS, can hang."""
    from joblib import Parallel, delayed

    from akaike.processes import exit_with

    run = Parallel(
        min(threads, len(items)),
        backend="loky",
        return_as="generator",
        batch_size=max(1, len(items) // (threads * _BATCHES_FOR_A_WORKER)),
        max_nbytes=None,  # large arrays would otherwise arrive read-only
        idle_worker_timeout=_IDLE_SECONDS,
        initializer=exit_with,
        initargs=(os.getpid(),),
    )
    yield from run(delayed(_with_numerics)(work, item) for item in items)


def _with_numerics(work: Callable[[Piece], Result], item: Piece) -> Result:
    with numerics():
        return work(item)


@contextmanager
def numerics() -> Iterator[None]:
    """One BLAS thread, since more would change the order of sums, and no warnings from trial steps."""
    with _libraries().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        yield


@cache
def _libraries() -> ThreadpoolController:
    import scipy.special  # noqa: F401 (SciPy brings a BLAS of its own, which is seen only once it is loaded)

    return ThreadpoolController()
