"""What the run history hands to the report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Change:
    """One fact, and one row of `changes.csv`."""

    kind: str  # cause, rows, level, candidate, criterion, rank, weight, effect or check
    subject: str
    before: str
    after: str
    message: str  # the fact as a sentence


@dataclass(frozen=True)
class Changes:
    """The latest run against the one before it."""

    run_times: tuple[str, ...]  # ISO 8601 in UTC, oldest first; one entry on a first run
    changes: tuple[Change, ...]
    weights: dict[str, tuple[float | None, ...]]  # the leading models' weights in each run
