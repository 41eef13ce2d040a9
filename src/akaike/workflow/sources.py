"""The files that a dataset reads, known by their content."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from akaike.config.files import MAX_DATA_BYTES, data_names, further_names, located, predict_file, read_bytes
from akaike.config.settings import Settings
from akaike.errors import AkaikeError, listed
from akaike.storage.files import file_hash


@dataclass(frozen=True)
class Sources:
    """The SHA-256 of each file, by its name as the config spells it."""

    data: dict[str, str] = field(default_factory=dict)
    further: dict[str, str] = field(default_factory=dict)  # such as trees and joined tables
    predict: dict[str, str] = field(default_factory=dict)
    problems: tuple[str, ...] = ()  # why the dataset cannot be run; its ingest job fails with these

    @property
    def hashes(self) -> dict[str, str]:
        return self.data | self.further | self.predict


def content_hash(path: Path) -> str:
    """A file that ingest will refuse for its size is not read first."""
    return file_hash(path) if path.stat().st_size <= MAX_DATA_BYTES else "too large"


def find_sources(settings: Settings, hash_of: Callable[[Path], str] = content_hash) -> Sources:
    def hashes(names: list[str]) -> dict[str, str]:
        for name in names:
            if not located(name, settings).is_file():
                read_bytes(located(name, settings), name, 0)  # to raise the usual message
        return {name: hash_of(located(name, settings)) for name in names}

    try:
        data, further = hashes(data_names(settings)), hashes(further_names(settings))
        return Sources(data, further, hashes([str(settings.predict)] if predict_file(settings) else []))
    except AkaikeError as error:
        return Sources(problems=error.problems)
    except OSError as error:
        return Sources(problems=(f"{error.filename} cannot be read: {error.strerror}.",))


def changed_during_run(planned: dict[str, str], found: dict[str, str]) -> str:
    """The problem, if there is one."""
    names = [name for name in planned | found if planned.get(name) != found.get(name)]
    return f"{listed(names)} changed during the run. Run again once it is saved." if names else ""
