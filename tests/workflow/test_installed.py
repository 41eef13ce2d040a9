import subprocess
import sys
import venv
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from workflow_project import HAS_PANGO, Project

from akaike.locations import WORKFLOW


def test_a_wheel_runs_the_examples_under_a_path_with_spaces(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=WORKFLOW, check=True, capture_output=True)
    environment = tmp_path / "my python"
    venv.create(environment, symlinks=True)
    [packages] = environment.glob("lib/python*/site-packages")
    ZipFile(next(tmp_path.glob("*.whl"))).extractall(packages)
    # The libraries are borrowed, so that the test needs no network.
    (packages / "libraries.pth").write_text(str(Path(np.__file__).parents[1]))
    project = Project(tmp_path / "my work")
    akaike = [environment / "bin/python", "-m", "akaike"]
    assert "bundled" in project.call(akaike[0], "-c", "from akaike.locations import *; print(WORKFLOW)")

    project.call(*akaike, "init", "first try")
    project.call(*akaike, "run", "config.yaml", cwd=project.folder / "first try")
    for example in ("grassland", "gradient", "penguins", "seedlings"):
        results = project.folder / "first try/results" / example
        assert (results / "report.html").read_bytes().lower().startswith(b"<!doctype html")
        assert not HAS_PANGO or (results / "report.pdf").read_bytes().startswith(b"%PDF")
