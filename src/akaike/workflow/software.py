"""Identifies the code and the libraries behind a result."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from akaike.locations import PACKAGE, WORKFLOW
from akaike.outputs.versions import COMPUTING, versions
from akaike.storage.files import digest, file_hash

_DRAWING_CODE = ("report", "drawing", "outputs", "history", "index")


@cache
def computing_key() -> str:
    """Changes with anything that could change a number."""
    others = (*_DRAWING_CODE, "cli", "bundled")
    code = [path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] not in others]
    libraries = [versions().get(name) for name in ("Python", *COMPUTING)]
    return digest(_hashes(code), _hashes((WORKFLOW / "scripts").glob("*.py")), libraries)


@cache
def drawing_key() -> str:
    """Changes with anything that could change only a report."""
    code = [path for folder in _DRAWING_CODE for path in (PACKAGE / folder).rglob("*.py")]
    return digest(_hashes(code), _hashes((WORKFLOW / "templates").rglob("[!.]*.*")), versions())


def _hashes(paths: Iterable[Path]) -> list[str]:
    return [file_hash(path) for path in sorted(paths) if path.is_file()]
