"""A user's folder, for tests that go through the real commands."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import yaml

from akaike.report.pdf import has_renderer

HAS_PANGO = has_renderer()
AKAIKE = [sys.executable, "-m", "akaike"]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
EVERY_STAGE = {"ingest", "fit", "ranking", "checks", "averaging", "resampling", "repairs", "report"}
PLOTS = {
    "data": "plots.csv",
    "models": {"null": "y ~ 1", "wet": "y ~ wet", "both": "y ~ wet + soil"},
    "resamples": 0,
}
QUICK = PLOTS | {"pdf": False}


def plots(rows=40, seed=1, soils=("clay", "sand")):
    """The lines of a small table, header first."""
    random = np.random.default_rng(seed)
    lines = ["y,wet,shade,soil,wren,robin,dodo"]
    for row in range(rows):
        wet, shade, noise = random.normal(size=3)
        wren, robin = random.poisson(np.exp([1 + 0.6 * wet, 1 - 0.6 * shade]))
        lines.append(f"{wet + noise:.3f},{wet:.3f},{shade:.3f},{soils[row % len(soils)]},{wren},{robin},0")
    return lines


class Project:
    def __init__(self, folder, **datasets):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.results = folder / "results"
        self.environment = {**os.environ, "SOURCE_DATE_EPOCH": "1700000000"}
        self.write("plots.csv", plots())
        self.configure(**datasets or {"plots": PLOTS})

    def write(self, name, lines):
        (self.folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")

    def put(self, name, text):
        """A file in the results folder."""
        path = self.results / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def copy(self, folder):
        copy = Project(folder)
        shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        return copy

    def with_start_up(self, code):
        """An environment in which every Python runs this code first."""
        (self.folder / "site").mkdir()
        self.write("site/sitecustomize.py", [code])
        paths = [str(self.folder / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]
        return self.environment | {"PYTHONPATH": os.pathsep.join(paths)}

    def give_each_job_a_process(self):
        """As on a cluster. Workers need a socket, whose path cannot be this long."""
        (self.folder / ("t" * 120)).mkdir()
        self.environment["TMPDIR"] = str(self.folder / ("t" * 120))

    def configure(self, file="config.yaml", /, **datasets):
        self.write(file, [yaml.safe_dump({"datasets": datasets}, sort_keys=False)])

    def call(self, *command, expect=0, **options):
        options = {"env": self.environment, "cwd": self.folder, "timeout": 900, **options}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        said = done.stdout + done.stderr
        assert done.returncode == expect, said
        return said

    def run(self, *flags, config="config.yaml", **options):
        (self.folder / "logs/snakemake.log").unlink(missing_ok=True)
        said = self.call(*AKAIKE, "run", config, *flags, **options)
        assert "Traceback" not in said
        return said

    def start(self, *flags, **options):
        command = [*AKAIKE, "run", "config.yaml", *flags]
        return subprocess.Popen(
            command, cwd=self.folder, env=self.environment, stdout=subprocess.DEVNULL, **options
        )

    def stages_run(self, dataset="plots"):
        log = self.folder / "logs/snakemake.log"
        return stages_in(log.read_text(), dataset) if log.exists() else set()

    def status(self):
        return json.loads((self.results / "status.json").read_text())["datasets"]

    def history(self, place="plots"):
        return json.loads((self.results / place / "history.json").read_text())["runs"]

    def table(self, name, place="plots"):
        with (self.results / place / "tables" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def files(self, *patterns):
        paths = [path for pattern in patterns or ["*.csv"] for path in self.results.rglob(pattern)]
        assert paths
        return {str(path.relative_to(self.results)): path.read_bytes() for path in paths}


def stages_in(output, dataset="plots"):
    return set(re.findall(rf"log: \S*logs/{dataset}/(\w+)\.", output)) - {"publish"}
