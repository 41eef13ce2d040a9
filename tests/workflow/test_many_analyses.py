import json

import pytest
from workflow_project import Project, plots

BIRDS = {"data": "plots.csv", "family": "poisson", "all_subsets": "response ~ wet + shade", "resamples": 0}


def test_species_are_analysed_together_and_fail_alone(tmp_path):
    alone = BIRDS | {"all_subsets": "wren ~ wet + shade"}
    project = Project(tmp_path, birds=BIRDS | {"responses": ["wren", "dodo", "robin"]}, alone=alone)
    said = project.run()
    assert "2 of 3 analyses" in said and "birds, dodo: " in said
    assert len(list((tmp_path / "logs/birds").glob("fit.*"))) == 1
    assert project.table("selection", "birds/analyses/wren") == project.table("selection", "alone")

    rows = {row["analysis"]: row for row in project.table("analyses", "birds")}
    assert [row["state"] for row in rows.values()] == ["ok", "failed", "ok"]
    assert "wet" in rows["wren"]["best"] and "shade" in rows["robin"]["best"] and rows["dodo"]["reason"]
    assert [row["analysis"] for row in project.table("selection", "birds")] == ["wren"] * 4 + ["robin"] * 4
    index = (project.results / "index.html").read_text()
    assert 'href="birds/analyses/robin/report.html"' in index and "data:image/svg+xml" in index

    header, *lines = (line.split(",") for line in plots())
    project.write("plots.csv", map(",".join, [header, *([*cells[:5], "0", "0"] for cells in lines)]))
    assert "robin" in project.run(expect=1)
    analyses = project.status()["birds"]["analyses"]
    assert [entry["state"] for entry in analyses.values()] == ["ok", "failed", "failed"]
    assert "Out of date" in (project.results / analyses["robin"]["report"]).read_text()
    assert len(project.history("birds/analyses/wren")) == 1
    project.run(expect=1)


@pytest.mark.parametrize("name", ["../<script>{x} it's $HOME"])
def test_names_stay_text_and_choose_no_path(tmp_path, name):
    dataset = {
        "data": "{odd} <file>.csv",
        "by": "soil",
        "models": {"=a": "y ~ wet", "b": "y ~ 1"},
        "resamples": 0,
    }
    project = Project(tmp_path / "project", **{name: dataset})
    project.write(dataset["data"], plots(soils=["../../<b>", "=1+1"]))
    project.run()
    assert [path.name for path in tmp_path.iterdir()] == ["project"]
    entry = project.status()[name]
    assert "../../<b>" in json.dumps(entry["analyses"])
    for page in ("index.html", entry["report"]):
        text = (project.results / page).read_text()
        assert "../&lt;script&gt;{x}" in text and "../../&lt;b&gt;" in text
    assert "'=a" in {row["best"] for row in project.table("analyses", entry["report"].split("/")[0])}
