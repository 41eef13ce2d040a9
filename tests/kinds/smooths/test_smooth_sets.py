"""Smooths among other candidates: subsets, the global model, checks and the report."""

import numpy as np
import pandas as pd
import pytest
from simulated_plots import PLOTS, analyse, compare, keyed

from akaike.design.subsets import Subsets
from akaike.formula.hierarchy import isolates_interaction
from akaike.formula.reader import FormulaReader
from akaike.formula.smooths import mapped_columns
from akaike.formula.spec import Constraints


def terms(text):
    return FormulaReader().terms(text)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("s(x, by = f) + f", ["f", "f + s(x, by = f)"]),
        ("f + s(x) + s(x, by = f)", ["f", "s(x)", "f + s(x)", "f + s(x) + s(x, by = f)"]),
        ("ti(x, z) + s(x) + s(z)", ["s(x)", "s(z)", "s(x) + s(z)", "s(x) + s(z) + ti(x, z)"]),
        ("x + s(x) + ti(x, z)", ["x", "s(x)", "s(x) + ti(x, z)"]),
        ("x + s(z) + te(x, z) + s(z, x)", ["x", "s(z)", "x + s(z)", "te(x, z)", "s(z, x)"]),
        ("x * z + te(x, z)", ["x", "z", "x + z", "x + z + x:z", "te(x, z)"]),
    ],
)
def test_subsets_keep_to_marginality(formula, expected):
    subsets = Subsets(terms(formula), Constraints(), 100)
    assert sorted(subsets.labels(np.arange(len(subsets)))) == sorted(["1", *expected])


def test_each_subset_is_the_named_model_of_its_terms():
    formula = "height_curved ~ grazed + s(depth) + s(depth, by = grazed, k = 5) + x + te(x, z, k = 4)"
    subsets = compare(all_subsets=formula, criterion="AIC").selection.set_index("model")
    assert set(subsets.status) == {"ok"}
    named = compare(models={label: f"height_curved ~ {label}" for label in subsets.index}, criterion="AIC")
    named = named.selection.set_index("model").loc[subsets.index]
    np.testing.assert_allclose(named[["k", "loglik"]], subsets[["k", "loglik"]], atol=0.01)


def test_the_global_model_takes_the_broadest_smooths():
    sides = ["s(depth) + x", "te(depth, x)", "soil + s(z)", "soil + s(z, by = soil)"]
    whole = analyse(models={side: f"height_curved ~ {side}" for side in sides}).ranking.global_spec
    assert set(map(str, whole.terms)) == {"te(depth, x)", "soil", "s(z)", "s(z, by = soil)"}


def test_a_cycle_that_comes_out_flat_is_not_counted_twice():
    data = pd.DataFrame({"month": np.repeat(np.arange(1, 13), 2), "y": np.resize([1.0, 2.0], 24)})
    selection = compare(data, all_subsets="y ~ s(month, bs = 'cc')").selection.set_index("model")
    assert selection.weight["1"] == 1


def test_an_interaction_is_isolated_only_beside_its_margins():
    tensor, by, *margins = terms("te(x, z) + s(x, by = f) + s(x) + s(z)")
    assert all(isolates_interaction(term, margins) for term in (tensor, by))
    assert not any(isolates_interaction(term, terms("x + s(z) + f")) for term in (tensor, by))


def test_maps_are_known_by_their_axes():
    assert mapped_columns(terms("s(utm_X, utm_Y) + te(year, N, E) + s(rain, heat)")) == [
        "utm_X",
        "utm_Y",
        "E",
        "N",
    ]


def test_a_tensor_that_is_too_small_fails_the_check_of_its_basis():
    data = PLOTS.assign(y=np.sin(2 * PLOTS.depth) * PLOTS.effort + 0.2 * PLOTS.z)
    check = keyed(compare(data, models={"m": "y ~ te(depth, effort)"}).checks).loc["basis size"]
    assert check.status == "fail"
    assert "te(depth, effort, k = 8)" in check.message


def test_the_report_names_the_bases_and_maps_only_the_sampled_area(tmp_path):
    rng = np.random.default_rng(0)
    along, across = rng.uniform(0, 1000, 120), rng.uniform(0, 200, 120)
    data = pd.DataFrame({"easting": 654_000 + along, "northing": 5_432_000 + along + across})
    data = data.assign(
        month=np.resize(np.arange(1, 13), 120), count=rng.poisson(np.exp(1 + np.sin(along / 200)))
    )
    models = {"map": "count ~ s(easting, northing)", "season": "count ~ s(month, bs = 'cc')"}
    result = compare(data, models=models, family="poisson", repairs=False, pdf=False)
    result.report(tmp_path)
    page = " ".join((tmp_path / "report.html").read_text(encoding="utf-8").split())
    assert "thin plate and cyclic cubic regression splines" in page
    assert "The cycle of month ran from 0.5 to 12.5" in page
    axes = result.figures["surface-1-1"].axes[0]
    assert max(*axes.get_xlim(), *axes.get_ylim()) < 2000
    drawn = np.vstack([path.vertices for path in axes.collections[0].get_paths()])
    assert np.abs(drawn[:, 1] - drawn[:, 0]).max() < 400


def test_a_smooth_counts_for_more_in_a_test_than_in_the_criterion():
    spaces = analyse(
        models={"bent": "height_curved ~ s(depth)", "line": "height_curved ~ depth"}
    ).candidates.spaces
    bent, line = (space.fit_model(space.every_term) for space in spaces)
    assert 0.3 < bent.test_df - bent.fit.k[0] < 1.5
    assert line.test_df == 3
