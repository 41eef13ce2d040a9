"""Worker processes, for work that threads cannot share because it holds the interpreter's lock."""

import math
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_task: Callable[[int], Any]  # a worker's, inherited by forking, so that neither it nor its data is pickled


def in_processes(work: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    """Forked workers share what is already imported and loaded, so none pays for start-up again."""
    if min(workers, len(items)) < 2:
        return map(work, items)
    return _in_pool(work, items, workers)


def in_brief_processes(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int, most: int
) -> Iterator[Result]:
    """Each process ends after `most` items, which frees their garbage faster than collecting it would."""
    if len(items) <= most:
        return in_processes(work, items, workers)
    count = min(len(items), workers * math.ceil(len(items) / (most * workers)))
    batches = [items[len(items) * at // count : len(items) * (at + 1) // count] for at in range(count)]
    results = in_processes(lambda batch: list(_in_pool(work, batch, 1)), batches, workers)
    return chain.from_iterable(results)


def _in_pool(work: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    start = os.getpid(), lambda position: work(items[position])
    pool = ProcessPoolExecutor(min(workers, len(items)), get_context("fork"), _start_worker, start)
    try:
        # The only other threads are BLAS's and the watch on the parent, and a worker needs neither.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            results = pool.map(_run_task, range(len(items)))
        yield from results
    finally:
        pool.shutdown(cancel_futures=True)


def can_fork() -> bool:
    """For library code, which may run in anyone's program. macOS's own libraries do not survive a fork."""
    from multiprocessing import current_process

    return sys.platform == "linux" and not current_process().daemon


def exit_with_parent(parent: int) -> None:
    """After `kill -9` of a run, nothing of it may go on writing beside the next run."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _start_worker(parent: int, task: Callable[[int], Any]) -> None:
    global _task
    _task = task
    exit_with_parent(parent)


def _run_task(position: int) -> Any:
    return _task(position)
