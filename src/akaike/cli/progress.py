"""What `akaike run` shows while it works."""

import re
import shutil
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Self

from akaike.errors import printable
from akaike.workflow.jobs.process import PROGRESS

_BAR_WIDTH = 20
_COUNT_SECONDS = 5  # in a log, between the lines that count one job's pieces
_SILENT_SECONDS = 60  # and the longest without any line


class Progress:
    """Follows Snakemake's output: on one line of a terminal, and a line at a time in a file or a pipe."""

    def __init__(self) -> None:
        self._recent: deque[str] = deque(maxlen=6)
        self._done, self._total = 0, 0
        self._rule, self._doing = "", "planning"
        self._is_terminal = sys.stdout.isatty()
        self._started = self._logged = time.monotonic()
        self._has_ended = threading.Event()
        self._clock = threading.Thread(target=self._keep_time, daemon=True)

    def __enter__(self) -> Self:
        self._show(is_news=True)
        self._clock.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._has_ended.set()
        self._clock.join()
        _write("\r\033[K" if self._is_terminal else "\n")

    def read(self, line: str) -> None:
        line = line.strip()
        self._recent.extend([line] if line else [])
        if match := re.fullmatch(r"total\s+(\d+)", line):
            self._total = self._total or int(match[1])
        elif match := re.match(r"(\d+) of (\d+) steps", line):
            self._done, self._total = int(match[1]), int(match[2])
        elif match := re.fullmatch(r"(?:local)?(?:rule|checkpoint) (\w+):", line):
            self._rule = match[1]
        elif (match := re.match(r"wildcards: dataset=([^,]+)", line)) and self._rule != "sized":
            self._doing = f"{match[1]}, {self._rule}"
            self._show(is_news=True)
        elif line.startswith(PROGRESS):
            self._doing = line.removeprefix(PROGRESS)
            self._show(is_news=time.monotonic() - self._logged >= _COUNT_SECONDS)

    def last_lines(self) -> str:
        return "\n".join(f"  {printable(line[:200])}" for line in self._recent)

    def _keep_time(self) -> None:
        while not self._has_ended.wait(1):
            self._show(is_news=time.monotonic() - self._logged >= _SILENT_SECONDS)

    def _show(self, is_news: bool) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        count = f" {self._done}/{self._total}" if self._total else ""
        doing = printable(self._doing)
        if self._is_terminal:
            filled = _BAR_WIDTH * self._done // max(1, self._total)
            text = f"[{'#' * filled:-<{_BAR_WIDTH}}]{count} {minutes}:{seconds:02} {doing}"
            _write(f"\r\033[K{text[: shutil.get_terminal_size().columns - 1]}")
        elif is_news:
            self._logged = time.monotonic()
            _write(f"[{minutes}:{seconds:02}{count}] {doing}\n")


def _write(text: str) -> None:
    with suppress(OSError):  # the run goes on if its reader has gone
        print(text, end="", flush=True)
