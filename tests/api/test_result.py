"""Finishing an analysis from the result of `akaike.compare`."""

import json
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from simulated_plots import NEW, PLOTS, compare

from akaike.errors import AkaikeError
from akaike.locations import WORKFLOW

FORMULA = "height ~ x * soil + z"


@pytest.fixture(scope="module")
def result():
    return compare(PLOTS.set_axis(PLOTS.index * 10), all_subsets=FORMULA, pdf=False)


@pytest.mark.parametrize("name", ["x + soil + x:soil", "soil:x + soil+x", "soil * x", "height ~ x * soil"])
def test_any_candidate_is_found_and_is_the_fit_of_statsmodels(result, name):
    model, fit = result.model(name), smf.ols("height ~ x * soil", PLOTS).fit()
    np.testing.assert_allclose(sorted(model.coefficients.estimate), sorted(fit.params))
    np.testing.assert_allclose(model.residuals, fit.resid, atol=1e-8)
    np.testing.assert_allclose(model.predict(NEW).fit, fit.predict(NEW))
    np.testing.assert_allclose(model.predict().fit, model.fitted)
    assert model.r2 == pytest.approx(fit.rsquared)
    assert list(model.residuals.index) == list(PLOTS.index * 10)
    assert model.random_effects.empty


def test_the_best_model_leads_the_ranking(result):
    assert (result.best.name, result.best.r2) == (
        result.selection.model[0],
        pytest.approx(result.selection.r2[0]),
    )
    assert list(result.model("1").coefficients.coefficient) == ["(Intercept)"]


@pytest.mark.parametrize("name", ["x:soil", "depth", "x + "])
def test_a_model_that_is_no_candidate_is_refused(result, name):
    with pytest.raises(AkaikeError, match="No candidate has just the terms"):
        result.model(name)


def test_named_models_go_by_name_or_by_terms():
    named = compare(models={"wet": "height ~ x", "mixed": "height ~ z + (1 | site)"})
    assert named.model("x").name == "wet"
    effects = named.model("mixed").random_effects
    assert (len(effects), set(effects.group)) == (PLOTS.site.nunique(), {"site"})
    with pytest.raises(AkaikeError, match="Did you mean 'wet'"):
        named.model("wett")


def test_the_verdict_is_text_and_a_notebook_shows_it_with_the_ranking(result):
    assert result.best.name in result.verdict and "<" not in result.verdict.replace("<0", "")
    assert "winner" in result._repr_html_() and result._repr_html_().count("<tr>") == 11


def test_polars_gives_what_pandas_does(result):
    other = compare(pl.from_pandas(PLOTS), all_subsets=FORMULA, predict=pl.from_pandas(NEW))
    pd.testing.assert_frame_equal(other.contrasts, result.contrasts)
    pd.testing.assert_frame_equal(other.predictions, result.predict(NEW))
    pd.testing.assert_frame_equal(other.predict(pl.from_pandas(NEW).to_arrow()), result.predict(NEW))


def test_a_report_has_the_tables_and_spares_the_users_files(result, tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(AkaikeError, match=r"config\.yaml"):
        result.report(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    (tmp_path / "config.yaml").rename(tmp_path / "notes.txt")
    page = result.report(tmp_path)
    assert {f"{name}.svg" for name in result.figures} == {
        path.name for path in (tmp_path / "figures").iterdir()
    }
    np.testing.assert_allclose(pd.read_csv(tmp_path / "tables/means.csv").estimate, result.means.estimate)
    rows, predictions = (pd.read_csv(tmp_path / f"tables/{name}.csv") for name in ("rows", "predictions"))
    np.testing.assert_allclose(rows.fitted + rows.residual, PLOTS.height)
    assert list(rows.line) == list(range(1, 145)) and list(predictions.soil) == list(PLOTS.soil)
    assert 'download="rows.csv" href="data:' not in page.read_text(encoding="utf-8")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_the_example_notebook_runs(tmp_path, monkeypatch):
    """Its cells are plain Python, so they need no kernel."""
    path = WORKFLOW / "docs" / "example.ipynb"
    cells = [
        "".join(cell["source"])
        for cell in json.loads(path.read_bytes())["cells"]
        if cell["cell_type"] == "code"
    ]
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in cells:
        exec(cell, names)
    assert re.search(r"effect of .* depends on", names["result"].verdict)
    assert (tmp_path / "seedlings/report.html").exists() and (tmp_path / "figure-2.pdf").exists()
