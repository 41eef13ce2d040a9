"""`provenance.json`: what a dataset's results were made from, and what they say in brief."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from akaike.index.records import Outcome as Outcome
from akaike.storage.files import write_json

FILE_NAME = "provenance.json"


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
