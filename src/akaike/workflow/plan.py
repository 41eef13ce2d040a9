"""What a run should produce: for each dataset, a key for each stage.

A key is a hash of all that the stage depends on: settings, data content, code and library versions. It is
part of the name of the stage's output, so an output that exists is up to date, whatever the timestamps say
and whether or not `.snakemake/` has survived. Snakemake imports this module, so it loads no NumPy.
"""

import os
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from pathlib import Path

from akaike.config.files import MAX_DATA_BYTES, data_files, data_names, located, predict_file
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.storage.files import digest, file_hash, folder_names
from akaike.workflow import software
from akaike.workflow.estimates import Size, estimate_size
from akaike.workflow.job import Sources
from akaike.workflow.provenance import FILE_NAME, Provenance, read_provenance

# Any other setting belongs to ingest, so a new one can only rerun too much.
_AFTER_INGEST = {"name", "folder", "predict", "criterion", "seed", "resamples", "title", "labels"}


def _find_sources(settings: Settings, hash_of: Callable[[Path], str]) -> Sources:
    try:
        data = {name: hash_of(located(name, settings)) for name in data_names(settings)}
        new = predict_file(settings)
        return Sources(data, {str(settings.predict): hash_of(new)} if new else {})
    except AkaikeError as error:
        return Sources({}, {}, error.problems)
    except OSError as error:
        return Sources({}, {}, (f"{error.filename} cannot be read: {error.strerror}.",))


class Dataset:
    """Everything is found on first use, so that a cluster job hashes no other dataset's files."""

    def __init__(
        self, name: str, settings: Settings | AkaikeError, folder: Path, hash_of: Callable[[Path], str]
    ) -> None:
        self.name = name
        self.folder = folder
        self.settings = settings if isinstance(settings, Settings) else Settings(name, ())
        self._config_problems = () if isinstance(settings, Settings) else settings.problems
        self._hash_of = hash_of

    @cached_property
    def sources(self) -> Sources:
        if self._config_problems:
            return Sources({}, {}, self._config_problems)
        return _find_sources(self.settings, self._hash_of)

    @cached_property
    def size(self) -> Size:
        return Size() if self.sources.problems else estimate_size(self.settings, data_files(self.settings))

    @cached_property
    def keys(self) -> dict[str, str]:
        settings, sources = self.settings, self.sources
        reading = repr([item for item in vars(settings).items() if item[0] not in _AFTER_INGEST])
        ingest = digest(reading, sources.data, sources.problems, software.computing_key())
        criteria = digest(ingest, settings.criterion)
        keys = {
            "ingest": ingest,
            "new_rows": digest(ingest, sources.predict),
            "fit": ingest,
            "criteria": criteria,
            "diagnostics": digest(criteria, settings.seed),
            "average": digest(criteria, sources.predict),
            "resample": digest(criteria, settings.seed, settings.resamples),
        }
        wording = [settings.name, settings.title, settings.labels, os.environ.get("SOURCE_DATE_EPOCH")]
        return keys | dict.fromkeys(("report", "publish"), digest(keys, wording, software.drawing_key()))

    @cached_property
    def provenance(self) -> Provenance | None:
        return read_provenance(self.folder / FILE_NAME)

    @cached_property
    def is_current(self) -> bool:
        """Whether the published results are those that the keys call for, and all there."""
        found = self.provenance
        if not found or found.key != self.keys["report"]:
            return False
        return all(os.access(f"{self.folder}/{name}", os.F_OK) for name in found.files)

    @property
    def has_work(self) -> bool:
        """Current results still lack their PDF if Pango was installed after them."""
        if not (self.provenance and self.is_current):
            return True
        return "report.pdf" not in self.provenance.files and _has_pango()

    @cached_property
    def edition(self) -> str:
        """The report's key in file names. It is a new one whenever the published files must be replaced."""
        published = self.provenance.edition if self.provenance else ""
        return digest(self.keys["report"], published) if self.has_work else published

    def look_again(self) -> None:
        """Forgets what was found in the results folder, but not what was planned."""
        for name in ("provenance", "is_current"):
            vars(self).pop(name, None)


class Plan:
    def __init__(
        self, settings: Mapping[str, Settings | AkaikeError], results: Path, config: str | None
    ) -> None:
        self.results = results
        self.config = config and os.path.relpath(config)
        hash_of = cache(_content_hash)  # datasets often share a file
        self.datasets = {
            folder: Dataset(name, settings[name], results / folder, hash_of)
            for name, folder in folder_names(settings).items()
        }


def _content_hash(path: Path) -> str:
    """A file that ingest will refuse for its size is not read first."""
    return file_hash(path) if path.stat().st_size <= MAX_DATA_BYTES else "too large"


@cache
def _has_pango() -> bool:
    from ctypes.util import find_library

    return find_library("pangoft2-1.0") is not None
