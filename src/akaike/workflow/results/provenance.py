"""`provenance.json`: what a dataset's results were made from, and what they say in brief."""

from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath

from akaike.index.records import Outcome
from akaike.storage.files import file_hash, read_json, write_json

FILE_NAME = "provenance.json"


@dataclass(frozen=True)
class Provenance:
    key: str
    created: str
    data: dict[str, str]  # each file's SHA-256
    versions: dict[str, str]
    code: str
    notices: list[str]
    outcomes: list[Outcome]
    files: dict[str, str]  # the SHA-256 of each published file
    awaits_pango: bool = False  # to write the PDF

    @property
    def files_by_place(self) -> dict[str, dict[str, str]]:
        """For the dataset's own folder, and for each analysis's."""
        places: dict[str, dict[str, str]] = {}
        for name, sha256 in self.files.items():
            parts = PurePosixPath(name).parts
            depth = 2 if parts[0] == "analyses" else 0
            places.setdefault("/".join(parts[:depth]) or ".", {})["/".join(parts[depth:])] = sha256
        return places

    def describes(self, folder: Path) -> bool:
        """Whether every file is there as it was written."""
        try:
            return all(file_hash(folder / name) == sha256 for name, sha256 in self.files.items())
        except OSError:
            return False

    def write(self, path: Path) -> None:
        write_json(path, asdict(self))


def read_provenance(folder: Path) -> Provenance | None:
    return read_record(folder / FILE_NAME)


def read_record(path: Path) -> Provenance | None:
    """None if it is missing or damaged, or if another release wrote it otherwise."""
    try:
        found = read_json(path)
        return Provenance(**{**found, "outcomes": [Outcome(**outcome) for outcome in found["outcomes"]]})
    except (TypeError, KeyError):
        return None
