"""Ties the life of a process to that of another."""

import os
import threading
import time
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
