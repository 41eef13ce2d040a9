"""`status.json`: each dataset's state, for scripts, the index page and the last lines of a run."""

from collections.abc import Sequence
from pathlib import Path

from akaike.index.records import DatasetStatus, Outcome, earlier_report
from akaike.storage.files import read_json, write_json
from akaike.workflow.results.provenance import Provenance

STATUS_FILE = "status.json"
VERSION = 1
_UNFINISHED = "The last run stopped before it had finished this dataset. Run again to carry on."
_SUMMARY = ("verdict", "best", "weight", "criterion", "failed_checks", "changed")


def published_status(name: str, folder: Path, made: Provenance) -> DatasetStatus:
    """A species that never had results is just a row with a reason. One that has lost them is a failure."""
    broken = [
        f"{outcome.label} had results, which are now out of date: {outcome.problems[0]}"
        for outcome in made.outcomes
        if outcome.problems and earlier_report(folder / outcome.folder)
    ]
    return DatasetStatus(name, folder, "failed" if broken else "ok", broken, made.outcomes, made.notices)


def unpublished_status(name: str, folder: Path, problems: Sequence[str]) -> DatasetStatus:
    return DatasetStatus(
        name, folder, "failed" if problems else "unfinished", list(problems) or [_UNFINISHED]
    )


def write_status(results: Path, config: str | None, statuses: list[DatasetStatus]) -> bool:
    """Returns whether the file changed."""

    def link(report: Path | None) -> str | None:
        return report.relative_to(results).as_posix() if report else None

    def summary(outcome: Outcome) -> dict[str, object]:
        return {} if outcome.problems else {key: getattr(outcome, key) for key in _SUMMARY}

    def entry(status: DatasetStatus) -> dict[str, object]:
        found = {"state": status.state, "problems": status.problems, "report": link(status.report())}
        if not status.has_many:
            return found | (summary(status.outcomes[0]) if status.outcomes else {})
        analyses = {
            outcome.label: {
                "state": "failed" if outcome.problems else "ok",
                "problems": outcome.problems,
                "report": link(status.report(outcome)),
                **summary(outcome),
            }
            for outcome in status.outcomes
        }
        return {**found, "analyses": analyses}

    content = {
        "version": VERSION,
        "config": config,
        "ok": all(status.is_ok for status in statuses),
        "datasets": {status.name: entry(status) for status in statuses},
    }
    return write_json(results / STATUS_FILE, content)


def last_run(results: Path) -> tuple[str | None, list[str]]:
    """The config that these results came from, and its datasets."""
    try:
        found = read_json(results / STATUS_FILE)
        return found["config"], list(found["datasets"])
    except (TypeError, KeyError):
        return None, []
