"""The versions of the libraries behind a result."""

import sys
from functools import cache
from importlib import metadata

COMPUTING = ("numpy", "scipy", "pandas", "statsmodels", "pyarrow", "python-calamine", "charset-normalizer")
_DRAWING = ("matplotlib", "jinja2", "weasyprint", "snakemake")


@cache
def versions() -> dict[str, str]:
    found = {"Python": ".".join(map(str, sys.version_info[:3]))}
    for name in ("akaike", *COMPUTING, *_DRAWING):
        try:
            found[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            continue  # a conda job's environment has neither Snakemake nor an installed akaike
    return found


def requirements_text() -> str:
    libraries = {name: version for name, version in versions().items() if name not in ("Python", "akaike")}
    return "".join(f"{name}=={version}\n" for name, version in libraries.items())
