"""Gives each job to a worker, through a socket in a folder that only this user can open."""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from akaike.workflow.jobs.process import ONE_BLAS_THREAD, WORKER_VARIABLE
from akaike.workflow.planning.plan import Plan
from akaike.workflow.workers import ADDRESS_VARIABLE, END, libraries

_START_SECONDS = 1.0  # a job waits this long for a worker that has its libraries, before it loads them anew


class _Worker:
    def __init__(self, modules: Sequence[str] = (), unready_for: Sequence[str] = ()) -> None:
        self.unready_for = unready_for  # the stages whose slowest libraries another worker has
        self.is_busy, self.has_answered = False, False
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "akaike.workflow.workers.worker", str(os.getpid()), *modules],
            env=os.environ | ONE_BLAS_THREAD | {WORKER_VARIABLE: "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )

    def run(self, words: list[str], job: socket.socket) -> None:
        """Passes on what the job says. If the worker dies, the job's command gets no status, and fails."""
        assert self.process.stdin and self.process.stderr
        with suppress(OSError):
            self.process.stdin.write(json.dumps(words).encode() + b"\n")
            self.process.stdin.flush()
            for line in self.process.stderr:
                if has_ended := line.startswith(END):
                    self.has_answered, self.is_busy = True, False
                job.sendall(line)
                if has_ended:
                    return
        self.process.kill()
        self.process.wait()

    def dismiss(self) -> None:
        """One that is idle ends by itself, after any workers of its own."""
        assert self.process.stdin
        if self.is_busy or not self.has_answered:
            self.process.kill()
        with suppress(OSError):
            self.process.stdin.close()


class Pool:
    """One worker gets ready to compute and, if there are cores for both, another to draw."""

    def __init__(self, plan: Plan) -> None:
        self.cores = 1
        self._plan = plan
        self._workers: list[_Worker] = []
        self._change = threading.Condition()
        self._held = ExitStack()
        self._is_open = False

    def __enter__(self) -> Self:
        with suppress(OSError):  # a socket's path has a short limit
            if hasattr(socket, "AF_UNIX"):
                self._open()
        return self

    def __exit__(self, *_: object) -> None:
        os.environ.pop(ADDRESS_VARIABLE, None)
        with self._change:
            self._is_open = False
        for worker in self._workers:
            worker.dismiss()
        for worker in self._workers:
            worker.process.wait()
        self._held.close()

    def _open(self) -> None:
        address = Path(self._held.enter_context(TemporaryDirectory(prefix="akaike-")), "jobs")
        listener = self._held.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(str(address))
        listener.listen()
        self._workers.append(_Worker(libraries.for_computing(self._plan)))
        self._is_open = True
        os.environ[ADDRESS_VARIABLE] = str(address)
        threading.Thread(target=self._accept, args=(listener,), daemon=True).start()

    def _accept(self, listener: socket.socket) -> None:
        with suppress(OSError):
            job, _ = listener.accept()
            with self._change:
                if self._is_open and self.cores > 1:  # now, since Snakemake has finished starting
                    self._workers[0].unready_for = ("report", "publish", "index")
                    self._workers.append(_Worker(libraries.for_drawing(self._plan), ("checks", "repairs")))
            while True:
                threading.Thread(target=self._serve, args=(job,), daemon=True).start()
                job, _ = listener.accept()

    def _serve(self, job: socket.socket) -> None:
        with job, job.makefile("rb") as request:
            words = [os.fsdecode(word) for word in request.read().split(b"\0")]
            if worker := self._take(Path(words[0]).stem):
                worker.run(words, job)
        with self._change:
            self._change.notify_all()

    def _take(self, stage: str) -> _Worker | None:
        def idle() -> list[_Worker]:
            return [w for w in self._workers if not w.is_busy and w.process.poll() is None]

        def ready() -> list[_Worker]:
            return [worker for worker in idle() if stage not in worker.unready_for]

        with self._change:
            found = self._change.wait_for(ready, _START_SECONDS) or idle()
            if not self._is_open:
                return None
            if not found:
                found = [_Worker()]
                self._workers += found
            if stage in found[0].unready_for:
                found[0].unready_for = ()
            found[0].is_busy = True
            return found[0]
