"""The command that starts a job's script."""

import json
import shutil
import socket
import sys
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from akaike.locations import PACKAGE, WORKFLOW
from akaike.storage.files import digest

_WITH_LENT_PACKAGE = (
    "import runpy, sys; sys.path.insert(0, sys.argv[1]); del sys.argv[:2]; runpy.run_path(sys.argv[0])"
)


class Commands:
    """Plain words, which any shell can run. Snakemake's `script:` fails on a space in Python's path."""

    def __init__(self, in_conda: bool, is_main_process: bool) -> None:
        self._in_conda = in_conda
        self._may_have_workers = is_main_process and hasattr(socket, "AF_UNIX")

    def words(self, script: str, job: object) -> list[str]:
        """The job is described in a file, since a config can be longer than a command may be."""
        description = Path(self._scratch.name, f"{digest(job)}.json")
        if not description.exists():
            description.write_text(json.dumps(job), encoding="ascii")
        return [*self._python, str(WORKFLOW / "scripts" / f"{script}.py"), str(description)]

    @cached_property
    def _scratch(self) -> "TemporaryDirectory[str]":
        """A cluster's node runs a Snakemake of its own, so this need not be shared."""
        return TemporaryDirectory(prefix="akaike-")

    @cached_property
    def _python(self) -> list[str]:
        if not self._in_conda:
            hand_over = ["-I", "-S", str(WORKFLOW / "scripts" / "hand_over.py")]
            return [sys.executable, *(hand_over if self._may_have_workers else ["-P"])]
        # The environment brings the libraries. A copy lends it this akaike and nothing else of ours.
        lent = Path(self._scratch.name, "lent")
        shutil.copytree(PACKAGE, lent / "akaike")
        if not WORKFLOW.is_relative_to(PACKAGE):
            for folder in ("scripts", "templates"):
                shutil.copytree(WORKFLOW / folder, lent / "akaike" / "bundled" / folder)
        return ["python", "-P", "-c", _WITH_LENT_PACKAGE, str(lent)]
