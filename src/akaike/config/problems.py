"""Gathers the problems in a user's input, so that all are reported at once."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from akaike.errors import AkaikeError, printable

_LONGEST_SHOWN = 60


class Problems:
    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, problem: str) -> None:
        self.found.append(problem)

    @contextmanager
    def gathered(self, prefix: str = "") -> Iterator[None]:
        try:
            yield
        except AkaikeError as error:
            self.found.extend(prefix + problem for problem in error.problems)

    def raise_any(self) -> None:
        if self.found:
            raise AkaikeError(*self.found)


def shown(text: str) -> str:
    """A user's text in quotes, on one line, and short enough for a message."""
    line = printable(re.sub(r"\s", " ", text[:_LONGEST_SHOWN]))
    return f"'{line}{'...' * (len(text) > _LONGEST_SHOWN)}'"
