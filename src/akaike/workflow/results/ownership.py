"""Which files are akaike's. Users keep their own beside them, and no run may lose one of those."""

import itertools
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from akaike.errors import AkaikeError, listed
from akaike.index.records import BANNER
from akaike.storage.files import file_hash, link_or_copy, read_json, write_file, write_json
from akaike.workflow.results import provenance

MANIFEST = ".published.json"  # the files that akaike put in a folder, and the SHA-256 of each
MARKED = ".out-of-date"  # there from when those files are marked until they are replaced
EDITED = "edited"
_MARKS = {"report.html": BANNER, "report.pdf": b"/Stamp"}  # of an out-of-date report
_PARTIAL = re.compile(r"\..+\.\d+\.partial")
_SIGNATURES = {
    "index.html": re.compile(rb'<meta name="generator" content="akaike">'),
    "status.json": re.compile(rb'\A\{\s*"version": \d+,\s*"config":'),
    provenance.FILE_NAME: re.compile(rb'\A\{\s*"key": "[0-9a-f]{16}"'),
}


def published_files(place: Path) -> dict[str, str | None]:
    """Release 0.1.0 listed names alone. If a copy has lost the hidden list, the provenance stands in."""
    found = read_json(place / MANIFEST)
    if not isinstance(found, list | dict):
        folder = place.parents[1] if place.parent.name == "analyses" else place
        found = _in_provenance(place, "") or _in_provenance(folder, f"analyses/{place.name}/")
    files = found if isinstance(found, dict) else dict.fromkeys(found)
    return {name: sha256 for name, sha256 in files.items() if _stays_inside(name)}


def _in_provenance(folder: Path, prefix: str) -> dict[str, str | None]:
    path = folder / provenance.FILE_NAME
    found = (_is_signed(path) and read_json(path)) or {}
    listed_there = found.get("files", [])
    files = listed_there if isinstance(listed_there, dict) else dict.fromkeys(listed_there)
    own = {name.removeprefix(prefix): sha256 for name, sha256 in files.items() if name.startswith(prefix)}
    return {name: sha256 for name, sha256 in own.items() if not name.startswith("analyses/")}


def _stays_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def aside(name: str) -> str:
    """Where a published file waits while it is out of date. Those that hold no result stay where they are."""
    first, *rest = PurePosixPath(name).parts
    if rest:
        return "/".join([f"{first}-out-of-date", *rest])
    return name.replace(".", "-out-of-date.") if name in _MARKS else name


def require_listings_free(results: Path) -> None:
    _refuse(path for name in ("index.html", "status.json") if _is_unsigned(path := results / name))


def require_room(places: Mapping[Path, Iterable[str]]) -> None:
    """Refuses to go on if a file that is to be published would replace one of the user's."""
    taken = []
    for place, names in places.items():
        ours = published_files(place)
        for name in names:
            is_elsewhere = aside(name) != name and (place / aside(name)).exists()
            is_ours = name in ours and not (is_elsewhere and _differs(place / name, ours[name]))
            if not is_ours and (place / name).exists():
                taken.append(place / name)
        if not ours and _is_unsigned(place / provenance.FILE_NAME):
            taken.append(place / provenance.FILE_NAME)
    _refuse(taken)


def _refuse(paths: Iterable[Path]) -> None:
    if names := [str(path) for path in paths]:
        them = "them" if len(names) > 1 else "it"
        raise AkaikeError(
            f"This run would replace {listed(names, 10)}, which akaike did not write. "
            f"Move {them} away, or keep the results in another folder."
        )


def _is_signed(path: Path) -> bool:
    return path.is_file() and bool(_SIGNATURES[path.name].search(path.read_bytes()))


def _is_unsigned(path: Path) -> bool:
    """An empty file has nothing to lose."""
    return path.exists() and path.stat().st_size > 0 and not _is_signed(path)


def _differs(path: Path, sha256: str | None) -> bool:
    return path.is_file() and file_hash(path) != sha256


def keep_edits(place: Path) -> list[Path]:
    """Copies to `edited/` each published file that has changed since, as it may hold the user's work."""
    copies = []
    for name, sha256 in published_files(place).items():
        moved = place / aside(name)
        path = moved if moved.exists() else place / name
        if sha256 and _differs(path, sha256):
            content = path.read_bytes()
            if content and not (name in _MARKS and _MARKS[name] in content):
                copies.append(_keep(content, place / EDITED / name))
    return copies


def _keep(content: bytes, wanted: Path) -> Path:
    numbered = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    copy = next(p for p in itertools.chain([wanted], numbered) if not p.exists() or p.read_bytes() == content)
    write_file(copy, content)
    return copy


def replace_files(place: Path, draft: Path, files: dict[str, str]) -> None:
    """Deletes what was published here before, and publishes `files`."""
    for name in published_files(place):
        moved = place / aside(name)
        (moved if moved.exists() else place / name).unlink(missing_ok=True)
    for path in [*place.glob(".*"), *place.glob("*/.*")]:
        if _PARTIAL.fullmatch(path.name):
            path.unlink()
    for name in ("tables", "figures"):
        _give_back(place / f"{name}-out-of-date", place / name, files)
    write_json(place / MANIFEST, files)
    (place / MARKED).unlink(missing_ok=True)
    for name in files:
        link_or_copy(draft / name, place / name)


def _give_back(moved: Path, usual: Path, files: dict[str, str]) -> None:
    """Release 0.1.0 moved the user's files aside with its own. They return only to a name that is free."""
    for path in moved.glob("*"):
        if not (usual / path.name).exists() and f"{usual.name}/{path.name}" not in files:
            usual.mkdir(exist_ok=True)
            path.rename(usual / path.name)
    with suppress(OSError):
        moved.rmdir()  # if it is empty
