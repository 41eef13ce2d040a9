"""`status.json`: each dataset's state, for scripts, the index page and the last lines of a run."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from akaike.index.records import DatasetStatus as DatasetStatus
from akaike.index.records import report_in
from akaike.storage.files import write_json
from akaike.workflow.job import failure_file
from akaike.workflow.provenance import Outcome, Provenance

if TYPE_CHECKING:
    from akaike.workflow.plan import Dataset

STATUS_FILE = "status.json"
VERSION = 1
_UNFINISHED = "The last run stopped before it had finished this dataset. Run again to carry on."
_SUMMARY = ("verdict", "best", "weight", "criterion", "failed_checks", "changed")


def published_status(name: str, folder: Path, made: Provenance) -> DatasetStatus:
    """A species that never had results is just a row with a reason. One that has lost them is a failure."""
    broken = [
        f"{outcome.label} had results, which are now out of date: {outcome.problems[0]}"
        for outcome in made.outcomes
        if outcome.problems and report_in(folder / outcome.folder)
    ]
    return DatasetStatus(name, folder, "failed" if broken else "ok", broken, made.outcomes, made.notices)


def dataset_status(dataset: "Dataset", running: bool = False) -> DatasetStatus:
    name, folder = dataset.name, dataset.folder
    if dataset.provenance and dataset.is_current:
        return published_status(name, folder, dataset.provenance)
    if running:
        return DatasetStatus(name, folder, "running")
    problems = list(dataset.sources.problems) or _recorded_problems(dataset)
    return DatasetStatus(name, folder, "failed" if problems else "unfinished", problems or [_UNFINISHED])


def _recorded_problems(dataset: "Dataset") -> list[str]:
    files = (failure_file(dataset.folder, stage, key) for stage, key in dataset.keys.items())
    found = [problem for file in files if file.exists() for problem in json.loads(file.read_bytes())]
    return list(dict.fromkeys(found))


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


def last_run(results: Path) -> tuple[str, list[str]] | None:
    """The config that these results came from, and its datasets."""
    try:
        found = json.loads((results / STATUS_FILE).read_bytes())
        return found["config"], list(found["datasets"])
    except (OSError, ValueError, KeyError):
        return None
