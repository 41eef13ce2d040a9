"""How a process ends."""

import atexit
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil


def exit_with(pid: int) -> None:
    """After `kill -9` of a run, nothing of it may go on writing beside the next run."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def exit_after(main: Callable[[], int]) -> None:
    """With its status, once all exit handlers have run. Nobody then waits for large libraries to unload."""
    status = 1
    atexit.register(lambda: os._exit(status))
    status = main()
