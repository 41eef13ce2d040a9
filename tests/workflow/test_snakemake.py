"""The workflow without the `akaike` command, and the promise of identical results."""

import os
import shutil

import pytest
from workflow_project import EVERY_STAGE, PLOTS, SNAKEMAKE, Project, plots, stages_in

from akaike.locations import WORKFLOW

SUBSETS = {"data": "plots.csv", "family": "negbin", "all_subsets": "wren ~ wet * shade + soil"}


def test_plain_snakemake(tmp_path):
    def snakemake(expect=0):
        flags = ["-s", WORKFLOW / "Snakefile", "--cores", "2", "--configfile", "config.yaml"]
        return project.call(*SNAKEMAKE, *flags, expect=expect)

    project = Project(tmp_path)
    assert stages_in(snakemake()) == EVERY_STAGE
    assert "Nothing to be done" in snakemake()

    project.configure(plots=PLOTS, lost=PLOTS | {"data": "lost.csv"})
    assert "There is no file lost.csv" in snakemake(expect=1)
    assert [entry["state"] for entry in project.status().values()] == ["ok", "failed"]
    project.configure(plots=PLOTS)
    assert stages_in(snakemake()) == set()
    assert list(project.status()) == ["plots"]

    shutil.rmtree(tmp_path / ".snakemake")
    project.write("plots.csv", plots(41))
    os.utime(tmp_path / "plots.csv", (1, 1))
    assert stages_in(snakemake()) == EVERY_STAGE
    assert project.table("selection")[0]["n"] == "41"

    project.write("config.yaml", ["dataset: {}"])
    assert "Did you mean 'datasets'?" in snakemake(expect=1)


def test_as_a_module(tmp_path):
    project = Project(tmp_path)
    parent = f"""
module akaike:
    snakefile: {str(WORKFLOW / "Snakefile")!r}
    config: {{"config_file": "config.yaml"}}
    pathvars:
        results="models",
        logs="models-logs",

use rule * from akaike as akaike_*

rule summary:
    default_target: True
    input: rules.akaike_all.input, table="models/plots/tables/selection.csv"
    output: "best.csv"
    shell: "head -2 {{input.table}} > {{output}}"
"""
    project.write("Snakefile", [parent])
    project.call(*SNAKEMAKE, "--cores", "2")
    assert "wet" in (tmp_path / "best.csv").read_text()
    assert (tmp_path / "models/index.html").exists() and not project.results.exists()

    (tmp_path / "plots.csv").unlink()
    project.call(*SNAKEMAKE, "--cores", "2", expect=1)
    assert "Out of date" in (tmp_path / "models/plots/report.html").read_text()


def test_results_depend_on_neither_cores_nor_shards_nor_place(tmp_path):
    one, many = Project(tmp_path / "one", plots=SUBSETS), Project(tmp_path / "many", plots=SUBSETS)
    one.run("--cores", "1")
    threads = [f"{stage}=3" for stage in EVERY_STAGE]
    many.run("--cores", "3", "--config", "shards=3", "--set-threads", *threads)
    published = ("*.csv", "*.html", "*.pdf", "*.svg", "history.json", "provenance.json")
    assert one.files(*published) == many.files(*published)


def test_shards_resume_and_the_results_folder_repeats_the_analysis(tmp_path):
    project = Project(tmp_path / "first", plots=SUBSETS | {"resamples": 0})
    project.run("--config", "shards=3", "--until", "fit", expect=1)
    assert project.status()["plots"]["state"] == "unfinished"
    next(project.results.rglob("fit.*.2of3.npz")).unlink()
    project.run("--config", "shards=3")
    assert (project.folder / "logs/snakemake.log").read_text().count("rule fit:") == 1

    again = Project(tmp_path / "again")
    shutil.copy(project.results / "plots/config.yaml", again.folder)
    again.run()
    assert again.files() == project.files()


@pytest.mark.skipif(not (shutil.which("conda") and os.environ.get("AKAIKE_TEST_CONDA")), reason="needs conda")
def test_in_a_conda_environment(tmp_path):
    project = Project(tmp_path)
    project.run("--sdm", "conda", timeout=3000)
    assert "snakemake" not in (project.results / "plots/requirements.txt").read_text()
    assert (project.results / "plots/report.pdf").exists()
