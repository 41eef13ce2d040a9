"""What a run should produce: for each dataset, a key for each stage.

A key is a hash of all that the stage depends on: settings, data content, code and library versions. It is
part of the name of the stage's output, so an output that exists is up to date, whatever the timestamps say
and whether or not `.snakemake/` has survived. Snakemake imports this module, so it loads no NumPy.
"""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from akaike.config.files import located
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.report.pango import has_pango
from akaike.storage.files import digest
from akaike.workflow import software
from akaike.workflow.results.folders import folder_names
from akaike.workflow.results.provenance import Provenance, read_provenance
from akaike.workflow.size import Size, read_size
from akaike.workflow.sources import Sources, content_hash, find_sources
from akaike.workflow.stages import STAGES


def stage_keys(settings: Settings, sources: Sources) -> dict[str, str]:
    claimed = {"folder", *(name for stage in STAGES.values() for name in stage.settings)}
    unclaimed = [item for item in vars(settings).items() if item[0] not in claimed]
    besides_settings = {
        "ingest": [
            repr(unclaimed),
            sources.data,
            sources.further,
            sources.problems,
            software.computing_key(),
        ],
        "new_rows": sources.predict,
        "fit": settings.criterion == "auto" and [settings.seed],  # `auto` may change the family
        "ranking": settings.resamples == 0,  # some kinds of model find c-hat by simulation
        "report": [os.environ.get("SOURCE_DATE_EPOCH"), software.drawing_key()],
    }
    keys: dict[str, str] = {}
    for name, stage in STAGES.items():
        own = repr([getattr(settings, setting) for setting in stage.settings])
        keys[name] = digest([keys[need] for need in stage.needs], own, besides_settings.get(name))
    return keys


class DatasetPlan:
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
            return Sources(problems=self._config_problems)
        return find_sources(self.settings, self._hash_of)

    @cached_property
    def keys(self) -> dict[str, str]:
        return stage_keys(self.settings, self.sources)

    @property
    def size_file(self) -> Path:
        return self.folder / "cache" / f"size.{self.keys['ingest']}.json"

    @property
    def size(self) -> Size:
        return read_size(self.size_file) or Size(self._megabytes)

    @cached_property
    def _megabytes(self) -> float:
        with suppress(OSError):
            return sum(located(name, self.settings).stat().st_size for name in self.sources.hashes) / 1e6
        return 0

    @cached_property
    def current(self) -> Provenance | None:
        """That of the published results, if they are those that the keys call for, and all intact."""
        found = read_provenance(self.folder)
        return found if found and found.key == self.keys["report"] and found.describes(self.folder) else None

    @property
    def has_work(self) -> bool:
        """Current results still lack their PDF if Pango was installed after them."""
        return self.current is None or (self.current.awaits_pango and has_pango())

    def look_again(self) -> None:
        """Forgets what was found in the results folder, but not what was planned."""
        vars(self).pop("current", None)


class Plan:
    def __init__(
        self, settings: Mapping[str, Settings | AkaikeError], results: Path, config: str | None
    ) -> None:
        self.results = results
        self.config_path = config  # as it was given
        self.config = config and config_name(config)
        hash_of = cache(content_hash)  # datasets often share a file
        self.datasets = {
            folder: DatasetPlan(name, settings[name], results / folder, hash_of)
            for name, folder in folder_names(settings, results).items()
        }


def config_name(config: str | Path) -> str:
    """As the results folder records it: from the working folder, so that a project can be moved."""
    try:
        return Path(os.path.relpath(config)).as_posix()
    except ValueError:  # it is on another of Windows' drives
        return Path(config).absolute().as_posix()
