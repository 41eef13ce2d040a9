"""`provenance.json`: what a dataset's results were made from, and what they say in brief."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from akaike.workflow.files import write_json

FILE_NAME = "provenance.json"


@dataclass(frozen=True)
class Outcome:
    """One analysis. If it failed, it has only `problems`."""

    label: str  # empty unless the dataset has `responses` or `by`
    name: str  # the label as `labels` would show it
    folder: str  # below the dataset's
    problems: list[str] = field(default_factory=list)
    verdict: str = ""
    best: str = ""
    weight: float | None = None
    criterion: str = ""
    is_all_subsets: bool = False
    failed_checks: list[str] = field(default_factory=list)
    changed: str = ""  # when its results last changed
    support: dict[str, float] = field(default_factory=dict)  # terms' summed weights, or named models' weights
    above_noise: list[str] | None = None  # None without a noise baseline


@dataclass(frozen=True)
class Provenance:
    key: str
    edition: str
    created: str
    data: dict[str, str]  # each file's SHA-256
    versions: dict[str, str]
    code: str
    notices: list[str]
    outcomes: list[Outcome]
    files: list[str]

    def write(self, path: Path) -> None:
        write_json(path, asdict(self))


def read_provenance(path: Path) -> Provenance | None:
    """None if it is missing, or if another release wrote it otherwise."""
    try:
        found = json.loads(path.read_bytes())
        return Provenance(**{**found, "outcomes": [Outcome(**outcome) for outcome in found["outcomes"]]})
    except (OSError, ValueError, TypeError, KeyError):
        return None
