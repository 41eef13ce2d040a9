"""The folder of a dataset or an analysis, whatever its name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from akaike.storage.files import digest

_OUR_FILES = {"index.html", "status.json", "index.log", "snakemake.log"}
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def folder_names(names: Collection[str], parent: Path) -> dict[str, str]:
    """A folder in `parent` for each name: the one that it has already, or else a new one.

    That is the name itself if it is plain, and otherwise its letters and a hash. A name that differs from
    another only in case is not plain, since many disks take the two for one.
    """
    existing = {_composed(path.name) for path in parent.glob("*/")}
    spellings = Counter(name.casefold() for name in {*map(_composed, names), *existing})
    folders = {}
    for name in names:
        letters = re.sub(r"\W+", "-", name)[:30].strip("-")
        hashed = f"{letters}-{digest(name)[:8]}".lstrip("-")
        is_free = spellings[name.casefold()] == 1 and not _WINDOWS_DEVICE.fullmatch(name)
        is_own = _is_plain(name) and hashed not in existing and (name in existing or is_free)
        folders[name] = name if is_own else hashed
    return folders


def _is_plain(name: str) -> bool:
    is_simple = re.fullmatch(r"\w([\w .-]*\w)?", name) and len(name.encode()) <= 120
    return bool(is_simple) and name.casefold() not in _OUR_FILES


def _composed(name: str) -> str:
    """Some of Apple's disks list an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)
