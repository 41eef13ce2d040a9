"""Worker processes, and the lock that keeps two runs out of one results folder."""

import fcntl
import os
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from akaike.errors import AkaikeError

Item = TypeVar("Item")
Result = TypeVar("Result")

_task: Callable[[int], Any]  # set before forking, so that neither it nor its data is pickled


def map_in_processes(function: Callable[[Item], Result], items: Sequence[Item], workers: int) -> list[Result]:
    """Forked workers share what is already imported and loaded, so none pays for start-up again."""
    if workers == 1 or len(items) <= 1:
        return [function(item) for item in items]

    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    global _task
    _task = lambda position: function(items[position])  # noqa: E731
    count = min(workers, len(items))
    with ProcessPoolExecutor(count, get_context("fork"), exit_with_parent, (os.getpid(),)) as pool:
        return list(pool.map(_run_task, range(len(items))))


def _run_task(position: int) -> Any:
    return _task(position)


def exit_with_parent(parent: int) -> None:
    """After `kill -9` of a run, nothing of it may go on writing beside the next run."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def lock(results: Path) -> BinaryIO:
    """Held until the file is closed. The system releases it if the process dies, so it is never stale."""
    results.mkdir(parents=True, exist_ok=True)
    file = (results / ".lock").open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise AkaikeError(
            f"Another run is already writing to {results.resolve()}. Wait for it to end, then run again."
        ) from None
    return file
