"""Identifies the code and the libraries behind a result."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from akaike.locations import PACKAGE, WORKFLOW
from akaike.storage.files import digest, file_hash

_COMPUTING = ("numpy", "scipy", "pandas", "statsmodels", "pyarrow", "python-calamine", "charset-normalizer")
_DRAWING = ("matplotlib", "jinja2", "weasyprint", "snakemake")
_DRAWING_CODE = ("report", "history", "index")


@cache
def versions() -> dict[str, str]:
    found = {"Python": ".".join(map(str, sys.version_info[:3]))}
    for name in ("akaike", *_COMPUTING, *_DRAWING):
        try:
            found[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            continue  # a conda job's environment has neither Snakemake nor an installed akaike
    return found


@cache
def computing_key() -> str:
    """Changes with anything that could change a number."""
    others = [f"{PACKAGE / folder}/" for folder in (*_DRAWING_CODE, "cli", "bundled")]
    code = [path for path in PACKAGE.rglob("*.py") if not str(path).startswith(tuple(others))]
    libraries = [versions().get(name) for name in ("Python", *_COMPUTING)]
    return digest(_hashes(code), _hashes((WORKFLOW / "scripts").glob("*.py")), libraries)


@cache
def drawing_key() -> str:
    """Changes with anything that could change only a report."""
    code = [path for folder in _DRAWING_CODE for path in (PACKAGE / folder).rglob("*.py")]
    return digest(_hashes(code), _hashes((WORKFLOW / "templates").rglob("[!.]*.*")), versions())


def _hashes(paths: Iterable[Path]) -> list[str]:
    return [file_hash(path) for path in sorted(paths) if path.is_file()]
