"""No run loses a user's file or another study's results, and no damaged file passes for a result."""

import shutil

import pytest
from workflow_project import QUICK, SNAKEMAKE, Project, plots

from akaike.locations import WORKFLOW

OTHER_STUDY = QUICK | {"models": {"null": "wren ~ 1", "shade": "wren ~ shade"}}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"), plots=QUICK)
    project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path)


@pytest.mark.parametrize("name", ["index.html", "status.json"])
def test_a_listing_never_replaces_the_users_file(tmp_path, name):
    project = Project(tmp_path, plots=QUICK)
    project.put(name, '{"version": "mine"}')
    assert name in project.run(expect=1)
    snakemake = [*SNAKEMAKE, "-s", WORKFLOW / "Snakefile", "-c1", "--configfile", "config.yaml"]
    assert name in project.call(*snakemake, expect=1)
    assert project.files("*") == {name: b'{"version": "mine"}'}


def test_a_first_run_stops_at_the_users_files_and_names_them(tmp_path):
    project = Project(tmp_path, plots=QUICK)
    names = ["report.html", "config.yaml", "provenance.json", "tables/selection.csv", "tables/ranking.tex"]
    harmless = ["report.pdf", "cache/notes.txt", "tables/mine.csv"]
    mine = {name: project.put(f"plots/{name}", "mine") for name in names + harmless}
    said = project.run(expect=1)
    assert [name for name in mine if f"plots/{name}" in said] == names
    assert "Earlier report" not in said
    assert all(path.read_text() == "mine" for path in mine.values())

    for name in names:
        mine.pop(name).unlink()
    project.run()
    assert project.stages_run() == {"report"}
    assert all(path.read_text() == "mine" for path in mine.values())
    assert "changed no result" not in (project.results / "plots/report.html").read_text()


def test_files_written_after_a_failed_run_are_kept(project):
    notes = project.put("plots/tables/notes.txt", "older")
    (project.folder / "plots.csv").unlink()
    project.run(expect=1)
    notes.write_text("newer")
    table = project.put("plots/tables/selection.csv", "newer")
    project.write("plots.csv", plots())
    assert "tables/selection.csv" in project.run(expect=1)
    assert table.read_text() == "newer"
    table.unlink()
    project.run()
    assert notes.read_text() == "newer"
    assert not list(project.results.rglob("*out-of-date*"))


def test_damaged_and_edited_results_are_made_again_and_edits_are_kept(project):
    published = ("report.html", "index.html", "status.json", "selection.csv", "*.svg")
    before = project.files(*published)
    for name in ("index.html", "status.json", "plots/report.html"):
        project.put(name, "")
    edited = before["plots/tables/selection.csv"].replace(b"wet", b"dry")
    project.put("plots/tables/selection.csv", edited.decode())
    assert "edited/tables/selection.csv" in project.run()
    assert project.stages_run() == {"report"}
    assert project.files(*published) == before | {"plots/edited/tables/selection.csv": edited}


@pytest.mark.parametrize("name", ["index.html", "plots/provenance.json", "plots/tables/effects.csv"])
def test_any_one_file_cut_short_is_made_again(project, name):
    path = project.results / name
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    project.run()
    assert path.read_bytes() == whole


def test_a_damaged_cache_is_rebuilt(project):
    before = project.files()
    cached = {path.name.split(".")[0]: path for path in (project.results / "plots/cache").iterdir()}
    cached["size"].write_text("{")
    cached["fit"].write_bytes(b"")
    content = bytearray(cached["ranking"].read_bytes())
    content[len(content) // 2] ^= 1
    cached["ranking"].write_bytes(content)
    project.configure(plots=QUICK | {"title": "Plots"})
    project.run()
    assert {"ingest", "fit", "ranking"} <= project.stages_run()
    assert project.files() == before


def test_another_study_may_not_take_over_a_folder(project):
    before = project.files("*.*")
    project.configure("b.yaml", plots=OTHER_STUDY)
    said = project.run(config="b.yaml", expect=1)
    assert "config.yaml" in said and "another name" in said
    assert project.files("*.*") == before

    project.configure("lost.yaml", elsewhere=QUICK | {"data": "lost.csv"})
    project.run(config="lost.yaml", expect=1)
    assert "config.yaml" in project.run(config="b.yaml", expect=1)

    (project.folder / "config.yaml").unlink()
    project.run(config="b.yaml")
    assert len(project.history()) == 2


def test_a_config_may_be_renamed(project):
    shutil.move(project.folder / "config.yaml", project.folder / "first.yaml")
    project.configure(plots=OTHER_STUDY)
    project.run(config="first.yaml")
    assert project.stages_run() == set()
    assert "first.yaml" in project.run(expect=1)


def test_two_configs_may_hold_the_same_dataset(project):
    project.configure("all.yaml", plots=QUICK)
    project.write("plots.csv", plots(45))
    project.run(config="all.yaml")
    assert len(project.history()) == 2

    (project.folder / "north").mkdir()
    project.write("north/plots.csv", plots(seed=2))
    project.configure("north/all.yaml", plots=QUICK)
    assert "another name" in project.run(config="north/all.yaml", expect=1)


def test_a_dataset_keeps_its_folder_beside_a_namesake(project):
    project.configure(plots=QUICK, Plots=QUICK | {"data": "lost.csv"})
    project.run(expect=1)
    assert project.status()["plots"]["report"] == "plots/report.html"
    assert project.stages_run() == set()
