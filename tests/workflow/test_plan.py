import os
import sys
from dataclasses import replace
from functools import partial

import pytest
from workflow_project import EVERY_STAGE, PLOTS, Project, plots

from akaike.config.load import load_config
from akaike.locations import WORKFLOW
from akaike.outputs.config_text import config_text
from akaike.workflow import software
from akaike.workflow.planning import resources
from akaike.workflow.planning.plan import Plan
from akaike.workflow.size import Size
from akaike.workflow.stages import STAGES

AFTER_RANKING = {"checks", "averaging", "resampling", "repairs", "report"}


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
        ({"resamples": 50}, {"ranking", *AFTER_RANKING}),
        ({"pdf": False}, {"report"}),
        ({"figures": {"formats": ["png"]}}, {"report"}),
        ({"table_rows": 3}, {"report"}),
        ({"confidence": 0.9}, {"averaging", "repairs", "report"}),
        ({"average_over": {"delta": 2}}, {"averaging", "repairs", "report"}),
        ({"standardise": "sd"}, {"averaging", "repairs", "report"}),
        ({"repairs": False}, {"checks", "repairs", "report"}),
        ({"seed": 2}, {"fit", "ranking", *AFTER_RANKING}),
        ({"predict": "new.csv"}, {"averaging", "report"}),
        ({"criterion": "BIC"}, {"fit", "ranking", *AFTER_RANKING}),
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


def test_a_joined_table_counts_by_content(tmp_path):
    project = Project(tmp_path, plots=PLOTS | {"join": "soils.csv"})
    assert "There is no file soils.csv" in planned(project).sources.problems[0]
    project.write("soils.csv", ["soil,ph", "clay,7", "sand,5"])
    assert list(planned(project).sources.hashes) == ["plots.csv", "soils.csv"]
    assert changed_stages(project, lambda: project.write("soils.csv", ["soil,ph", "clay,6"])) == EVERY_STAGE


def test_more_resamples_rerun_only_the_resampling(tmp_path):
    project = Project(tmp_path, plots=PLOTS | {"resamples": 20})
    change = partial(project.configure, plots=PLOTS | {"resamples": 50})
    assert changed_stages(project, change) == {"resampling", "repairs", "report"}


def test_a_named_criterion_or_c_hat_refits_nothing(tmp_path):
    project = Project(tmp_path, plots=PLOTS | {"criterion": "AIC"})
    for keys in ({"criterion": "QAIC"}, {"criterion": "QAIC", "c_hat": 2}):
        change = partial(project.configure, plots=PLOTS | keys)
        assert changed_stages(project, change) == {"ranking", *AFTER_RANKING}


def test_every_stage_has_its_rule_and_script_and_reaches_the_report():
    rules = "".join(path.read_text() for path in (WORKFLOW / "rules").glob("*.smk"))
    for name in STAGES:
        assert f'wiring.command("{name}")' in rules and (WORKFLOW / f"scripts/{name}.py").exists()
    assert {need for stage in STAGES.values() for need in stage.needs} == STAGES.keys() - {"report"}


def test_only_a_very_large_set_is_sharded():
    small = Size(1, 5000, 4, 8, fit_seconds=0.01, is_divisible=True)
    large = Size(1, 5000, 21, 2**20, fit_seconds=5000, is_divisible=True)
    assert (small.shards, resources.threads(small, "fit")) == (1, 1)
    assert large.shards > 1 and resources.threads(large, "fit") > 1
    assert replace(large, is_divisible=False).shards == 1
    assert resources.memory_mb(large, "ranking") > resources.memory_mb(small, "ranking")
    species = replace(small, analyses=50)
    assert resources.memory_mb(species, "report", 16) > 2 * resources.memory_mb(species, "report", 2)
    assert resources.minutes(large, "fit") > resources.minutes(small, "fit")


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
