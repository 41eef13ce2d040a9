"""A results folder of release 0.1.0, after two runs."""

import json
import shutil
from pathlib import Path

import pytest
from workflow_project import QUICK, Project, plots

# Each file's text, or null where only its name matters. It must never be regenerated.
FILES = json.loads(Path(__file__).with_name("results_0.1.0.json").read_text(encoding="utf-8"))
SITES = QUICK | {"by": "soil", "models": {"null": "y ~ 1", "wet": "y ~ wet"}}
PLACES = ("plots", "sites/analyses/clay", "sites/analyses/sand")


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path, plots=QUICK, sites=SITES)
    project.write("plots.csv", plots(48))
    for name, text in FILES.items():
        project.put(name, "of 0.1.0" if text is None else text)
    return project


def test_it_opens_with_its_whole_history_and_its_files_are_replaced(project):
    # As its last run had failed, it had moved the user's notes aside, and the user has since written more.
    project.put("plots/tables/notes.txt", "older")
    project.put("plots/tables/map.txt", "mine")
    shutil.move(project.results / "plots/tables", project.results / "plots/tables-out-of-date")
    project.put("plots/tables/notes.txt", "newer")
    (project.results / "sites/analyses/clay/.published.json").unlink()

    project.run()
    for place in PLACES:
        earlier = json.loads(FILES[f"{place}/history.json"])["runs"]
        assert len(earlier) == 2 and project.history(place)[:-1] == earlier
    assert any(row["message"].startswith("4 rows were added") for row in project.table("changes"))
    assert b"of 0.1.0" not in project.files("*.csv", "*.svg", "*.pdf", "*.npz").values()
    assert project.files("notes.txt", "map.txt") == {
        "plots/tables/notes.txt": b"newer",
        "plots/tables-out-of-date/notes.txt": b"older",
        "plots/tables/map.txt": b"mine",
    }
    assert not list(project.results.rglob("edited"))


def test_another_config_may_not_take_it_over(project):
    project.configure("other.yaml", plots=QUICK | {"models": {"a": "wren ~ wet"}})
    assert "a dataset of config.yaml" in project.run(config="other.yaml", expect=1)
