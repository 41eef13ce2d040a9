"""`history.json`. It is the user's data: docs/results.md gives its format, and every release must open it."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from akaike.errors import AkaikeError
from akaike.frame.table import Table
from akaike.history.differences import LEADING_MODELS, added_since_first_run, differences
from akaike.history.records import Change, Changes
from akaike.history.snapshot import Snapshot
from akaike.storage.files import write_json

FILE_NAME = "history.json"
VERSION = 1


@dataclass(frozen=True)
class Run:
    time: str
    rows: int
    criterion: str
    weights: dict[str, float]
    changes: list[Change]


@dataclass(frozen=True)
class History:
    runs: list[Run]
    first_members: list[str]
    latest: Snapshot
    last_key: str = ""  # of the last run, even if it changed no result
    is_unchanged: bool = False  # whether it did not

    @property
    def changes(self) -> Changes:
        earlier_best = [next(iter(run.weights)) for run in reversed(self.runs)]
        leading = [*list(self.latest.weights)[: LEADING_MODELS - 1], *earlier_best, *self.latest.weights]
        return Changes(
            run_times=tuple(run.time for run in self.runs),
            changes=tuple(self.runs[-1].changes),
            weights={
                name: tuple(run.weights.get(name) for run in self.runs)
                for name in list(dict.fromkeys(leading))[:LEADING_MODELS]
            },
            is_unchanged=self.is_unchanged,
        )


def read_history(folder: Path) -> History | None:
    path = folder / FILE_NAME
    if not path.exists():
        return None
    try:
        found = json.loads(path.read_bytes())
        if found["version"] > VERSION:
            raise AkaikeError(f"{path} was written by a later release of akaike. Upgrade to carry it on.")
        runs = [
            Run(**{**run, "changes": [Change(**fact) for fact in run["changes"]]}) for run in found["runs"]
        ]
        last = found.get("last_key", ""), found.get("is_unchanged", False)
        return History(runs, found["first_members"], Snapshot(**found["latest"]), *last)
    except (ValueError, TypeError, KeyError):
        raise AkaikeError(
            f"{path} is damaged, and was left as it is. Restore it from a backup, "
            "or move it away to start a new history."
        ) from None


def record_run(folder: Path, snapshot: Snapshot, table: Table, time: datetime, key: str = "") -> Changes:
    """Adds a run only if the results differ from the last one's, so a job that is repeated adds nothing."""

    def run(changes: list[Change]) -> Run:
        return Run(time.isoformat(), snapshot.rows, snapshot.criterion, snapshot.weights, changes)

    earlier = read_history(folder)
    if earlier is None:
        history = History([run([])], list(snapshot.members), snapshot, key)
    elif earlier.latest.results == snapshot.results:
        # The causes move on, so that one which changed nothing is not blamed for the next change.
        is_unchanged = earlier.is_unchanged or key != earlier.last_key
        history = History(earlier.runs, earlier.first_members, snapshot, key, is_unchanged)
    else:
        changes = [
            *differences(earlier.latest, snapshot, table),
            *added_since_first_run(earlier.first_members, snapshot),
        ]
        history = History([*earlier.runs, run(changes)], earlier.first_members, snapshot, key)
    write_json(folder / FILE_NAME, {"version": VERSION, **asdict(history, dict_factory=_written)})
    return history.changes


def _written(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """Earlier runs stay exactly as the release that recorded them wrote them."""
    return {name: value for name, value in fields if value or name != "marked"}
