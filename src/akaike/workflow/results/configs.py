"""Which config each dataset's folder belongs to, so that one study never takes over another's history."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from akaike.config.load import load_config
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.outputs.config_text import config_text
from akaike.storage.files import read_json, write_json
from akaike.workflow.results import provenance
from akaike.workflow.results.status import last_run

_FILE_NAME = ".configs.json"


def _owners(results: Path) -> dict[str, str | None]:
    """By dataset. The status covers a folder of release 0.1.0."""
    config, names = last_run(results)
    recorded = read_json(results / _FILE_NAME)
    return dict.fromkeys(names, config) | (recorded if isinstance(recorded, dict) else {})


def claim(results: Path, config: str | None, names: Iterable[str]) -> None:
    write_json(results / _FILE_NAME, _owners(results) | dict.fromkeys(names, config))


def taken_by_others(results: Path, config: str | None, datasets: dict[Path, Settings]) -> dict[Path, str]:
    """Each folder that has a history from another config, which still has a rival dataset of that name."""
    owners = _owners(results)
    return {
        folder: owner
        for folder, settings in datasets.items()
        if (owner := owners.get(settings.name)) and owner != config and _has_history(folder)
        if _has_rival(Path(owner), settings) and not (config and Path(owner).samefile(config))
    }


def is_same_study(folder: Path, settings: Settings, hashes: dict[str, str]) -> bool:
    """Whether the results came from these very settings and data, as when a config is renamed."""
    try:
        same_data = read_json(folder / provenance.FILE_NAME)["data"] == hashes
        return same_data and (folder / "config.yaml").read_bytes() == config_text(settings).encode()
    except (OSError, TypeError, KeyError):
        return False


def _has_history(folder: Path) -> bool:
    return (folder / "history.json").exists() or any(folder.glob("analyses/*/history.json"))


def _has_rival(config: Path, ours: Settings) -> bool:
    try:
        theirs = load_config(config).get(ours.name)
    except AkaikeError:
        return config.exists()
    if not isinstance(theirs, Settings):
        return theirs is not None
    return replace(theirs, folder=ours.folder) != ours or not Path(theirs.folder).samefile(ours.folder)
