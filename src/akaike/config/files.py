"""Finds the files that a config names, and reads them."""

# pathlib raises on a name that is too long, and its glob takes no absolute pattern.
# ruff: noqa: PTH112, PTH113, PTH207

import glob
import os
from pathlib import Path

from akaike.config.kinds import kind_of
from akaike.config.settings import Settings
from akaike.errors import AkaikeError, suggestion

MAX_FILES = 10_000
MAX_DATA_BYTES = 2_000_000_000
_EXCEL_LOCK = "~$"
_SAMPLE = 1_000  # bytes, in which several NULs show that a file is not text


def data_names(settings: Settings) -> list[str]:
    """Each data file once, spelled as in the config: in the order listed, and sorted within a glob."""
    names: dict[str, str] = {}
    for pattern in settings.data:
        for name in _matches(pattern, settings):
            names.setdefault(os.path.realpath(located(name, settings)), name)
    if len(names) > MAX_FILES:
        raise AkaikeError(f"`data` matches {len(names):,} files, and the limit is {MAX_FILES:,}. Narrow it.")
    return list(names.values())


def predict_file(settings: Settings) -> Path | None:
    if settings.predict is None:
        return None
    path = located(settings.predict, settings)
    if not os.path.isfile(path):
        raise AkaikeError(_not_found(path, settings.predict))
    return path


def further_names(settings: Settings) -> list[str]:
    """The files beside the data that the fits depend on, such as a tree, spelled as in the config."""
    of_models = (m.options[k] for m in settings.models for k in kind_of(m).file_keys if k in m.options)
    return list(dict.fromkeys([*_joined_names(settings), *of_models, *filter(None, [settings.tree])]))


def _joined_names(settings: Settings) -> list[str]:
    return [entry["data"] for entry in settings.join if entry["data"] not in settings.tables]


def located(name: str, settings: Settings) -> Path:
    return Path(settings.folder, _with_home(name))


def read_bytes(path: Path, name: str, most: int) -> bytes:
    try:
        if not path.is_file():
            raise AkaikeError(_not_found(path, name))
        if (size := path.stat().st_size) > most:
            raise AkaikeError(f"{name} holds {size / 1e6:,.1f} MB, and the limit is {most / 1e6:,.0f} MB.")
        return path.read_bytes()
    except OSError as error:
        raise AkaikeError(f"{name} cannot be read: {error.strerror}.") from None


def as_utf8(data: bytes, name: str, encoding: str | None = None) -> tuple[bytes, str]:
    """A text file's content in UTF-8, perhaps after a BOM, and the encoding that it had."""
    if encoding is None and data.isascii() and 0 not in data[:_SAMPLE]:  # saves an import and a copy
        return data, "utf_8"
    from charset_normalizer import from_bytes

    choices = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(data, cp_isolation=choices, threshold=10, preemptive_behaviour=False)
    # Its own favourite can be Windows-1252 for valid UTF-8.
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is not None:
        data = data if match.encoding == "utf_8" else str(match).encode(errors="replace")
    if match is None or data.count(0, 0, _SAMPLE) > 4:
        raise AkaikeError(f"{name} is not text in {encoding or 'a usual encoding'}. Save it as UTF-8.")
    return data, match.encoding


def _with_home(name: str) -> str:
    return f"{Path.home()}{name[1:]}" if name.startswith("~/") else name


def _matches(pattern: str, settings: Settings) -> list[str]:
    path = located(pattern, settings)
    if os.path.isfile(path):
        return [pattern]
    names = glob.glob(_with_home(pattern), root_dir=settings.folder, recursive=True)
    others = [located(name, settings) for name in (settings.predict, *_joined_names(settings)) if name]
    paths = {name: located(name, settings) for name in sorted(names)}
    names = [
        name
        for name, found in paths.items()
        if found.is_file() and found not in others and not found.name.startswith(_EXCEL_LOCK)
    ]
    if not names:
        raise AkaikeError(_not_found(path, pattern))
    return names


def _not_found(path: Path, name: str) -> str:
    if os.path.isdir(path):
        return f"{name} is a folder. Name a file, or several with a glob such as {name.rstrip('/')}/*.csv."
    others = glob.glob("*.*", root_dir=path.parent)
    advice = f" {suggestion(path.name, sorted(others))}" if others else ""
    return f"There is no file {name}. Paths in a config are relative to the config file.{advice}"
