"""A monitoring season, run by run."""

import hashlib
import json
import os
import shutil

from pypdf import PdfReader
from workflow_project import EVERY_STAGE, HAS_PANGO, PLOTS, QUICK, Project, plots


def facts(project, *kinds):
    return {(row["kind"], row["subject"]): row for row in project.table("changes") if row["kind"] in kinds}


def assert_weights_are_true(project, earlier):
    now = {row["model"]: row["weight"] for row in project.table("selection")}
    was = {row["model"]: row["weight"] for row in earlier}
    shifts = facts(project, "weight")
    assert shifts
    for (_, model), row in shifts.items():
        assert (row["before"], row["after"]) == (was[model], now[model])


def test_a_season(tmp_path):
    other = PLOTS | {"data": "other.csv"}
    project = Project(tmp_path / "field work", plots=PLOTS, other=other)
    data, report = project.folder / "plots.csv", project.results / "plots/report.html"
    project.write("other.csv", plots(seed=2))
    said = project.run()
    assert project.stages_run() == project.stages_run("other") == EVERY_STAGE
    assert said.splitlines()[-1].endswith("results/other/report.html")
    assert project.table("changes") == []

    data.touch()
    project.run()
    assert project.stages_run() == set()

    earlier = project.table("selection")
    lines = plots() + plots(6, seed=3, soils=["peat"])[1:]
    project.write("plots.csv", lines)
    project.run()
    assert (project.stages_run(), project.stages_run("other")) == (EVERY_STAGE, set())
    found = facts(project, "cause", "rows", "level")
    assert set(found) == {("cause", "data"), ("rows", "added"), ("level", "soil")}
    assert found["rows", "added"]["message"].startswith("6 rows were added")
    assert found["level", "soil"]["after"] == "peat"
    assert "6 rows were added" in report.read_text()
    assert_weights_are_true(project, earlier)

    earlier = project.table("selection")
    lines[9] = "4.5" + lines[9][lines[9].index(",") :]
    project.write("plots.csv", lines)
    os.utime(data, (1, 1))
    project.run()
    assert project.stages_run() == EVERY_STAGE
    assert [row["message"] for row in facts(project, "rows").values()] == [
        "1 row was edited (plots.csv, line 10)."
    ]
    assert_weights_are_true(project, earlier)

    before = project.files("*.csv", "report.html", "report.pdf", "history.json")
    data.unlink()
    said = project.run(expect=1)
    assert "There is no file plots.csv" in said and "out of date" in said
    assert [entry["state"] for entry in project.status().values()] == ["failed", "ok"]
    assert "Out of date" in report.read_text() and "There is no file plots.csv" in report.read_text()
    assert "Out of date" not in (project.results / "other/report.html").read_text()
    assert "out of date" in (project.results / "index.html").read_text()
    if HAS_PANGO:
        assert all(
            "OUT OF DATE" in page.extract_text() for page in PdfReader(report.with_suffix(".pdf")).pages
        )
    assert not (project.results / "plots/tables").exists()
    kept = project.results / "plots/tables-out-of-date/selection.csv"
    assert kept.read_bytes() == before["plots/tables/selection.csv"]

    project.write("plots.csv", [*lines, "12?,1,1,clay,0,0,0"])
    assert "12?" in project.run(expect=1)
    assert report.read_text().count('id="out-of-date"') == 1 and "12?" in report.read_text()

    project.write("plots.csv", lines)
    project.run()
    assert project.stages_run() == {"report"}
    assert project.files("*.csv", "report.html", "report.pdf", "history.json") == before

    changed = PLOTS | {"models": PLOTS["models"] | {"wet": "y ~ wet + I(wet^2)", "soil": "y ~ soil"}}
    project.configure(plots=changed, other=other)
    project.run()
    assert (project.stages_run(), project.stages_run("other")) == (EVERY_STAGE, set())
    assert set(facts(project, "cause", "rows", "candidate")) == {
        ("cause", "config"),
        *(("candidate", subject) for subject in ("wet", "soil", "count", "since the first run")),
    }

    project.configure(plots=changed | {"criterion": "BIC"}, other=other)
    project.run()
    assert project.stages_run() == EVERY_STAGE - {"ingest"}
    assert facts(project, "criterion")["criterion", "criterion"]["after"] == "BIC"

    history = project.history()
    assert len(history) == 5
    shutil.rmtree(project.folder / ".snakemake")
    project.configure(plots=changed | {"criterion": "BIC", "title": "Wet plots"}, other=other)
    project.run()
    assert project.stages_run() == {"report"}
    assert "Wet plots" in report.read_text()
    assert project.history() == history


def test_the_history_outlives_the_outputs(tmp_path):
    project = Project(tmp_path)
    project.run()
    project.write("plots.csv", plots(45))
    project.run()
    before = project.files("*.csv", "history.json")

    project.run("--forceall")
    assert project.stages_run() == EVERY_STAGE
    project.run("--delete-all-output")
    assert not (project.results / "plots/report.html").exists()
    project.run()
    assert project.files("*.csv", "history.json") == before
    assert len(project.history()) == 2


def test_new_rows_to_predict_refit_nothing(tmp_path):
    project = Project(tmp_path, plots=PLOTS | {"predict": "new.csv"})
    project.write("new.csv", plots(3))
    project.run()
    project.write("new.csv", plots(5))
    project.run()
    assert project.stages_run() == {"new_rows", "averaging", "report"}
    assert len(project.table("predictions")) == 5


def test_a_deleted_result_is_made_again_and_a_broken_config_outdates_it(tmp_path):
    project = Project(tmp_path)
    project.run()
    (project.results / "plots/config.yaml").unlink()
    project.run()
    assert project.stages_run() == {"report"}

    project.write("config.yaml", ["datasets: [unclosed"])
    assert "config.yaml" in project.run(expect=1)
    assert project.status()["plots"]["state"] == "failed"
    assert "Out of date" in (project.results / "plots/report.html").read_text()


def test_only_our_own_files_are_ever_removed(tmp_path):
    project = Project(tmp_path, plots=PLOTS | {"data": "later.csv", "resamples": 20})
    mine = project.results / "plots/figures/map.svg"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    project.run(expect=1)
    assert mine.exists()
    project.write("later.csv", plots())
    project.run()
    assert project.table("sample_size")

    (tmp_path / "later.csv").unlink()
    project.run(expect=1)
    project.configure(plots=PLOTS)
    project.run()
    assert mine.read_text() == "mine"
    assert not list(project.results.rglob("sample_size.*"))


def test_a_joined_table_is_in_the_provenance_and_the_changes(tmp_path):
    project = Project(tmp_path, plots=QUICK | {"join": "soils.csv", "models": {"a": "y ~ 1", "b": "y ~ ph"}})
    for ph in (5, 9):
        project.write("soils.csv", ["soil,ph", "clay,7", f"sand,{ph}"])
        project.run()
    assert facts(project, "cause")["cause", "data"]["message"] == "The data changed: soils.csv."
    recorded = json.loads((project.results / "plots/provenance.json").read_text())["data"]
    assert recorded["soils.csv"] == hashlib.sha256((tmp_path / "soils.csv").read_bytes()).hexdigest()
