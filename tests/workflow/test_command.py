"""What `akaike run` accepts, refuses and shows."""

import re
import sys
import sysconfig

import pytest
from workflow_project import PLOTS, QUICK, Project, plots

from akaike.cli.flags import Flags
from akaike.config.load import load_config
from akaike.workflow.planning import plan
from akaike.workflow.planning.commands import Commands
from akaike.workflow.size import read_size


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--configfile", "b.yaml"], "--configfile"),
        (["--configfiles=b.yaml", "-n"], "--configfile"),
        (["--config", "shards=2", "family=poisson"], "`family`"),
        (["-C", "shard=2"], "`shard`"),
        (["-s", "Snakefile"], "own Snakefile"),
    ],
)
def test_flags_that_would_change_nothing_are_refused(tmp_path, flags, named):
    project = Project(tmp_path)
    assert named in project.run(*flags, expect=1)
    assert not project.results.exists()


def test_a_run_keeps_to_the_cores_that_it_was_allotted(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert Flags([]).command()[-1] == "1" and "--cores=1" in Flags(["-F"]).command()
    assert Flags(["-c", "5"]).command()[-1] == "5" and "--cores=5" in Flags(["-F", "-c", "5"]).command()


def wide_project(folder, terms, **keys):
    names = [f"x{term}" for term in range(terms)]
    dataset = {"data": "plots.csv", "family": "poisson", "all_subsets": "y ~ " + " + ".join(names)}
    project = Project(folder, plots=dataset | keys)
    rows = ([row % 5, *(pow(row + 2, term + 3, 1009) for term in range(terms))] for row in range(900))
    project.write("plots.csv", [",".join(["y", *names]), *(",".join(map(str, row)) for row in rows)])
    return project


@pytest.mark.parametrize(("terms", "keys"), [(25, {}), (3, {"family": "negbin", "criterion": "QAIC"})])
def test_ingest_refuses_what_cannot_be_ranked(tmp_path, terms, keys):
    project = wide_project(tmp_path, terms, **keys)
    assert "FAILED" in project.run(expect=1)
    assert project.stages_run() == {"ingest"}


def test_ingest_sizes_the_later_jobs(tmp_path):
    project = wide_project(tmp_path, 20, family="tweedie")
    project.run("--until", "ingest", expect=1)
    size = read_size(next(project.results.glob("plots/cache/size.*")))
    assert (size.rows, size.candidates) == (900, 2**20) and size.shards > 1
    assert project.run("--dry-run").count("rule fit:") == size.shards


def test_a_log_shows_progress_and_ends_with_the_verdict(tmp_path):
    lines = Project(tmp_path, plots=QUICK).run().splitlines()
    pattern = r"\[\d+:\d\d \d+/\d+\] plots, (\w+)"
    shown = [match[1] for line in lines if (match := re.fullmatch(pattern, line))]
    assert shown[:3] == ["ingest", "fit", "ranking"] and "report" in shown
    assert lines[-1].endswith("report.html") and "\r" not in "".join(lines)


def test_labels_apply_to_the_changes_and_the_index_and_change_no_result(tmp_path):
    dataset = {key: QUICK[key] for key in ("data", "resamples", "pdf")} | {"all_subsets": "y ~ wet + shade"}
    project, report = Project(tmp_path, plots=dataset), tmp_path / "results/plots/report.html"
    project.run()
    project.write("plots.csv", plots(60))
    project.run()
    assert "changed no result" not in report.read_text()
    assert not (project.results / "plots/report.pdf").exists()

    project.configure(plots=dataset | {"labels": {"wet": "Moisture (%)"}})
    project.run()
    assert "changed no result" in report.read_text() and len(project.history()) == 2
    assert any("The effect of Moisture (%) went" in row["message"] for row in project.table("changes"))
    assert "Moisture (%)" in (project.results / "index.html").read_text()
    assert project.status()["plots"]["best"].startswith("wet")


# Pango fails to load in the scripts that NO_PANGO names, as on a machine that lacks it.
WITHOUT_PANGO = """
import os, sys
def refuse(event, arguments):
    if event == "ctypes.dlopen" and "pango" in str(arguments[0]):
        if os.path.basename(sys.argv[0]) in os.environ["NO_PANGO"].split():
            raise OSError("no Pango")
sys.addaudithook(refuse)
"""


@pytest.mark.skipif(not plan.has_pango(), reason="needs Pango")
@pytest.mark.parametrize(("lacking", "adds_pdf"), [("report.py", False), ("report.py publish.py", True)])
def test_a_missing_pdf_is_made_only_if_pango_has_since_arrived(tmp_path, lacking, adds_pdf):
    project = Project(tmp_path, plots=PLOTS)
    project.give_each_job_a_process()
    assert "Pango" in project.run(env=project.with_start_up(WITHOUT_PANGO) | {"NO_PANGO": lacking})
    project.run()
    assert project.stages_run() == ({"report"} if adds_pdf else set())
    assert (project.results / "plots/report.pdf").exists() == adds_pdf


def test_without_a_pdf_nothing_asks_for_pango(tmp_path, monkeypatch):
    project = Project(tmp_path, plots=QUICK)
    lacking = {"NO_PANGO": "worker.py report.py publish.py"}
    assert "Pango" not in project.run(env=project.with_start_up(WITHOUT_PANGO) | lacking)
    monkeypatch.setattr(plan, "has_pango", None)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", project.environment["SOURCE_DATE_EPOCH"])
    planned = plan.Plan(load_config(tmp_path / "config.yaml"), project.results, None)
    assert not planned.datasets["plots"].has_work


def test_a_conda_job_borrows_this_akaike(tmp_path):
    project, commands = Project(tmp_path), Commands(in_conda=True, is_main_process=True)
    python, *words = commands.words("index", {"results": "results", "config": None, "names": {}})
    assert python == "python"
    # The libraries without their .pth files, through which an installed akaike could be found.
    libraries = {"PYTHONPATH": sysconfig.get_path("purelib")}
    project.call(sys.executable, "-S", *words, env=project.environment | libraries)
    assert "0 datasets" in (project.results / "index.html").read_text()
