"""What the run history hands to the report."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

_NAMED = re.compile("\x02(.*?)\x03", re.DOTALL)


def named(name: str) -> str:
    """Marks a column or a term in a message, so that it can be shown under whatever label it has later."""
    return f"\x02{name}\x03"


@dataclass(frozen=True)
class Change:
    """One fact, and one row of `changes.csv`."""

    kind: str  # cause, rows, level, candidate, criterion, rank, weight, effect or check
    subject: str
    before: str
    after: str
    message: str  # the fact as a sentence
    marked: str = ""  # the same with its names marked, if it has any

    def __post_init__(self) -> None:
        if _NAMED.search(self.message):
            object.__setattr__(self, "marked", self.message)
            object.__setattr__(self, "message", _NAMED.sub(r"\1", self.marked))


@dataclass(frozen=True)
class Changes:
    """The latest run against the one before it."""

    run_times: tuple[str, ...]  # ISO 8601 in UTC, oldest first; one entry on a first run
    changes: tuple[Change, ...]
    weights: dict[str, tuple[float | None, ...]]  # the leading models' weights in each run
    is_unchanged: bool = False  # this run changed no result, so the changes are those of an earlier one

    def labelled(self, label: Callable[[str], str]) -> "Changes":
        def shown(change: Change) -> Change:
            return replace(
                change, message=_NAMED.sub(lambda name: label(name[1]), change.marked or change.message)
            )

        return replace(self, changes=tuple(map(shown, self.changes)))
