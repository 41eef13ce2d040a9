import os
import sys
from dataclasses import replace

import pytest
from workflow_project import EVERY_STAGE, PLOTS, Project, plots

from akaike.config.load import load_config
from akaike.outputs.config_text import config_text
from akaike.workflow import software
from akaike.workflow.planning.plan import Plan

AFTER_RANKING = {"checks", "averaging", "resampling", "report"}


def planned(project):
    return Plan(load_config(project.folder / "config.yaml"), project.results, None).datasets["plots"]


def changed_stages(project, change):
    before = planned(project).keys
    change()
    return {stage for stage in EVERY_STAGE if planned(project).keys[stage] != before[stage]}


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ({"title": "Plots"}, {"report"}),
        ({"labels": {"y": "Yield"}}, {"report"}),
        ({"resamples": 50}, {"resampling", "report"}),
        ({"seed": 2}, {"checks", "resampling", "report"}),
        ({"predict": "new.csv"}, {"averaging", "report"}),
        ({"criterion": "BIC"}, {"ranking", *AFTER_RANKING}),
        ({"family": "gamma"}, EVERY_STAGE),
        ({"levels": {"soil": ["sand", "clay"]}}, EVERY_STAGE),
        ({"models": {"null": "y ~ wet", "wet": "y ~ 1", "both": "y ~ wet + soil"}}, EVERY_STAGE),
    ],
)
def test_a_setting_changes_only_the_stages_that_read_it(tmp_path, change, stages):
    project = Project(tmp_path)
    project.write("new.csv", plots(3))
    assert changed_stages(project, lambda: project.configure(plots=PLOTS | change)) == stages


def test_data_counts_by_content_and_other_datasets_not_at_all(tmp_path):
    project = Project(tmp_path, plots=PLOTS | {"data": "plots*.csv"})
    assert not changed_stages(project, lambda: os.utime(tmp_path / "plots.csv", (1, 1)))
    assert not changed_stages(
        project, lambda: project.configure(plots=PLOTS | {"data": "plots*.csv"}, b=PLOTS)
    )
    assert changed_stages(project, lambda: project.write("plots-2.csv", plots(5))) == EVERY_STAGE


@pytest.mark.parametrize(("file", "stages"), [("fitting/x.py", EVERY_STAGE), ("report/x.py", {"report"})])
def test_library_code_is_in_the_keys(tmp_path, monkeypatch, file, stages):
    source = tmp_path / "package" / file
    source.parent.mkdir(parents=True)
    monkeypatch.setattr(software, "PACKAGE", tmp_path / "package")
    for name in ("computing_key", "drawing_key"):
        monkeypatch.setattr(software, name, getattr(software, name).__wrapped__)
    source.write_text("x = 1")
    assert changed_stages(Project(tmp_path), lambda: source.write_text("x = 2")) == stages


def test_only_a_very_large_set_is_sharded(tmp_path):
    def size(terms):
        formula = "wren ~ " + " + ".join(f"x{term}" for term in range(terms))
        project = Project(tmp_path, plots={"data": "plots.csv", "family": "poisson", "all_subsets": formula})
        project.write("plots.csv", plots(5000))
        return planned(project).size

    small, large = size(3), size(22)
    assert (small.shards, small.threads("fit")) == (1, 1)
    assert large.shards > 1 and large.threads("fit") > 1
    assert large.memory_mb("ranking") > small.memory_mb("ranking")
    species = replace(small, analyses=50)
    assert species.memory_mb("report", threads=16) > 2 * species.memory_mb("report", threads=2)
    assert large.minutes("fit") > small.minutes("fit")


@pytest.mark.parametrize(
    "dataset",
    [
        PLOTS | {"title": "no: {{ x }}", "levels": {"soil": ["NO", "1.10"]}, "missing": [], "seed": 7},
        {
            "data": ["a.csv", "b*.csv"],
            "all_subsets": "response ~ a + b",
            "responses": ["x", "y"],
            "keep": ["a"],
        }
        | {"family": "negbin", "hurdle": "~ 1", "exclusive": [["a", "b"]], "max_terms": 0, "by": "site"},
        {"data": "a.csv", "family": "poisson", "zero_inflation": "~ 1", "link": "log"}
        | {"models": {"2024": "y ~ a", "b": {"formula": "y ~ a", "family": "negbin", "hurdle": "~ a"}}},
    ],
)
def test_the_saved_config_gives_the_same_settings(tmp_path, dataset):
    Project(tmp_path, plots=dataset)
    settings = load_config(tmp_path / "config.yaml")["plots"]
    (tmp_path / "saved.yaml").write_text(config_text(settings), encoding="utf-8")
    assert load_config(tmp_path / "saved.yaml")["plots"] == settings


def test_planning_loads_no_scientific_library(tmp_path):
    code = (
        "import sys, akaike.cli.run; print({'numpy', 'pandas', 'matplotlib', 'snakemake'} & set(sys.modules))"
    )
    assert Project(tmp_path).call(sys.executable, "-c", code).strip() == "set()"
