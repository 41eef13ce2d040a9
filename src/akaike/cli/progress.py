"""What `akaike run` shows while it works."""

import re
import shutil
import sys
from collections import deque
from typing import Self

from akaike.workflow.job import PROGRESS

_BAR_WIDTH = 20


class Progress:
    """Follows Snakemake's output on one line of a terminal. It writes nothing to a file or a pipe."""

    def __init__(self) -> None:
        self._recent: deque[str] = deque(maxlen=6)
        self._done, self._total = 0, 0
        self._rule, self._doing = "", "planning"

    def __enter__(self) -> Self:
        self._draw()
        return self

    def __exit__(self, *_: object) -> None:
        self._show("")

    def read(self, line: str) -> None:
        line = line.strip()
        self._recent.extend([line] if line else [])
        if match := re.fullmatch(r"total\s+(\d+)", line):
            self._total = self._total or int(match[1])
        elif match := re.match(r"(\d+) of (\d+) steps", line):
            self._done, self._total = int(match[1]), int(match[2])
        elif match := re.fullmatch(r"(?:local)?rule (\w+):", line):
            self._rule = match[1]
        elif match := re.match(r"wildcards: dataset=([^,]+)", line):
            self._doing = f"{match[1]}, {self._rule}"
        elif line.startswith(PROGRESS):
            self._doing = line.removeprefix(PROGRESS)
        else:
            return
        self._draw()

    def last_lines(self) -> str:
        return "\n".join(f"  {line[:200]}" for line in self._recent)

    def _draw(self) -> None:
        filled = _BAR_WIDTH * self._done // max(1, self._total)
        count = f" {self._done}/{self._total}" if self._total else ""
        self._show(f"[{'#' * filled:-<{_BAR_WIDTH}}]{count} {self._doing}")

    def _show(self, text: str) -> None:
        if sys.stderr.isatty():
            print(
                f"\r\033[K{text[: shutil.get_terminal_size().columns - 1]}",
                end="",
                file=sys.stderr,
                flush=True,
            )
