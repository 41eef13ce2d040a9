"""Follows the tutorial as a reader would, and holds it to what it quotes."""

import html
import re
import shlex
import shutil
import sys

import yaml
from manual_pages import DOCS, blocks
from workflow_project import AKAIKE, Project

SHEETS = ("counts.csv", "ponds.csv")


def words(text):
    return " ".join(text.split())


def report_text(project):
    page = (project.results / "newts/report.html").read_text(encoding="utf-8")
    return words(html.unescape(re.sub(r"<[^>]*>", "", page)))


def test_the_tutorial_does_what_it_says(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "config.yaml").unlink()
    for name in SHEETS:
        shutil.copy(DOCS / "tutorial" / name, tmp_path)
    keys, commands, misquoted = {"pdf": False}, [], []
    shown = "\n".join((tmp_path / name).read_text() for name in SHEETS)
    for language, text in blocks(DOCS / "tutorial.md"):
        if language == "yaml":
            edit = yaml.safe_load(text)
            keys |= edit["datasets"]["newts"] if "datasets" in edit else edit
            project.configure(newts=keys)
        elif language == "sh":
            program, command, *rest = shlex.split(text)
            assert program == "akaike"
            shown = project.call(*AKAIKE, command, *rest)
            if command == "init":
                shown += (tmp_path / "config.yaml").read_text(encoding="utf-8")
            commands.append(command)
        else:
            source = report_text(project) if language == "quote" else words(shown)
            misquoted += [part for part in map(words, text.split("[…]")) if part not in source]
    assert commands == ["init", "check", "run", "run"]
    assert misquoted == []


def test_the_sheets_are_those_that_their_script_simulates(tmp_path):
    Project(tmp_path).call(sys.executable, shutil.copy(DOCS / "tutorial/simulate.py", tmp_path))
    for name in SHEETS:
        assert (tmp_path / name).read_text() == (DOCS / "tutorial" / name).read_text()
