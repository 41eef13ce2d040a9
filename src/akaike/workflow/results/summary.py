"""The last lines of a run."""

from pathlib import Path

from akaike.errors import printable
from akaike.index.records import DatasetStatus

_MOST_FAILED_ANALYSES = 10


def summary(statuses: list[DatasetStatus], results: Path, log: Path) -> str:
    index = [f"All datasets: {results / 'index.html'}"] if len(statuses) > 1 else []
    lines = [*index, *(f"{status.name}: {_last_word(status, log)}" for status in statuses)]
    return printable("\n\n".join([*_details(statuses), "\n".join(lines)]))


def _details(statuses: list[DatasetStatus]) -> list[str]:
    paragraphs = [notice for status in statuses for notice in status.notices]
    for status in statuses:
        failed = [outcome for outcome in status.outcomes if outcome.problems][:_MOST_FAILED_ANALYSES]
        paragraphs += [f"{status.name}, {outcome.label}: {outcome.problems[0]}" for outcome in failed]
        if not status.outcomes and not _fits_one_line(status):
            paragraphs += [f"{status.name}: {problem}" for problem in status.problems]
    return list(dict.fromkeys(paragraphs))


def _fits_one_line(status: DatasetStatus) -> bool:
    return len(status.problems) == 1 and "\n" not in status.problems[0]


def _last_word(status: DatasetStatus, log: Path) -> str:
    report = status.report()
    if status.is_ok:
        return f"{status.summary} Report: {report}"
    if status.outcomes:
        return f"FAILED in part: some earlier results are out of date. {status.summary} Report: {report}"
    if status.state == "unfinished":
        reason = f"UNFINISHED. Run again to carry on; {log} says where it stopped."
    else:
        reason = f"FAILED. {status.problems[0] if _fits_one_line(status) else 'The reasons are above.'}"
    return f"{reason} Earlier report, now out of date: {report}" if report else reason
