"""Runs the examples of docs/scheduling.md as cron and systemd would."""

import configparser
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from workflow_project import Project

from akaike.locations import WORKFLOW


def examples(language, project):
    text = (WORKFLOW / "docs/scheduling.md").read_text(encoding="utf-8")
    text = text.replace("/srv/birds", str(project.folder))
    text = text.replace(
        "/opt/akaike/.venv/bin/akaike", shlex.quote(str(Path(sys.executable).with_name("akaike")))
    )
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_cron_is_silent_unless_something_broke(tmp_path):
    project = Project(tmp_path)
    [table] = examples("cron", project)
    command = table.splitlines()[-1].split(maxsplit=5)[5]
    assert "%" not in command  # cron would read it as a line break
    as_cron = {"env": {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}, "cwd": "/"}
    assert project.call("/bin/sh", "-c", command, **as_cron) == ""
    assert project.status()["plots"]["state"] == "ok"
    (tmp_path / "plots.csv").unlink()
    assert "plots: FAILED" in project.call("/bin/sh", "-c", command, **as_cron)


def test_the_systemd_service_runs(tmp_path):
    project = Project(tmp_path)
    unit = configparser.ConfigParser()
    unit.read_string(examples("ini", project)[0])
    service = unit["Service"]
    project.call(
        *shlex.split(service["ExecStart"]), cwd=service["WorkingDirectory"], env={"PATH": "/usr/bin:/bin"}
    )
    assert project.status()["plots"]["state"] == "ok"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_accepts_the_units(tmp_path):
    project = Project(tmp_path)
    names = ["birds.service", "birds.timer"]
    for name, text in zip(names, examples("ini", project), strict=True):
        project.write(name, [text])
    assert "birds" not in project.call("systemd-analyze", "verify", *(tmp_path / name for name in names))
