"""Smooths by a factor or a number, cycles, surfaces and tensor products, as fitted."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from simulated_plots import NEW, PLOTS, compare, refusal

import akaike
from akaike.kinds.regression.fitting.laplace.likelihood import LaplaceLikelihood
from akaike.kinds.regression.fitting.laplace.reml_newton import RemlNewton
from akaike.kinds.regression.fitting.solver import batch_of

ANSWERS = json.loads((Path(__file__).parent / "answers.json").read_text(encoding="utf-8"))
KNOTS = {"depth": [0, 10]}
NUMBERS = ["k", "loglik"]


def fitted(formula, data=PLOTS, **keywords):
    return compare(data, models={"only": formula}, criterion="AIC", **keywords)


def numbers(*arguments, **keywords):
    return fitted(*arguments, **keywords).selection[NUMBERS].to_numpy()


@pytest.mark.parametrize("formula", ANSWERS)
def test_they_agree_with_mgcv(formula):
    theirs = ANSWERS[formula]
    result = fitted(formula, family=theirs["family"], knots=KNOTS)
    row, predicted = result.selection.iloc[0], result.predict(NEW)
    assert row.status == "ok"
    assert row.loglik == pytest.approx(theirs["loglik"], abs=0.01)
    assert row.k == pytest.approx(theirs["k"], abs=0.05)
    np.testing.assert_allclose((predicted.fit - theirs["fit"]) / theirs["se"], 0, atol=0.01)
    np.testing.assert_allclose(predicted.se, theirs["se"], rtol=0.01)


@pytest.mark.parametrize(
    ("response", "keywords"),
    [
        ("mass_curved", {"family": "gamma"}),
        ("cover_curved", {"family": "beta"}),
        ("catch_curved", {"family": "tweedie"}),
        ("patchy_curved", {"family": "negbin", "hurdle": "~ z"}),
        ("height_curved", {"dispersion": "~ grazed", "weights": "effort"}),
    ],
)
def test_a_tensor_fits_in_other_families_and_beats_the_plane_within_it(response, keywords):
    models = {"tensor": f"{response} ~ te(depth, x)", "plane": f"{response} ~ depth * x"}
    selection = compare(models=models, criterion="AIC", **keywords).selection.set_index("model")
    assert set(selection.status) == {"ok"}
    assert selection.loglik["tensor"] > selection.loglik["plane"] + 1
    assert selection.k["plane"] < selection.k["tensor"] < selection.k["plane"] + 12


def test_with_random_effects_a_flat_tensor_is_the_mixed_model_of_its_lines():
    rng = np.random.default_rng(0)
    grid = pd.MultiIndex.from_product([range(6), range(5), range(5)], names=["site", "x", "z"]).to_frame(
        False
    )
    noise = rng.normal(size=(6, 25))
    noise -= noise.mean(axis=0)  # which leaves the surface nothing to bend for
    data = grid.assign(y=grid.x * grid.z + rng.normal(size=6)[grid.site] + noise.ravel())
    tensor, lines = (numbers(f"y ~ {fixed} + (1 | site)", data) for fixed in ("te(x, z)", "x * z"))
    np.testing.assert_allclose(tensor, lines, atol=0.01)


def test_a_tensor_is_the_same_in_any_units_and_order_of_rows():
    moved = PLOTS.assign(x=PLOTS.x * 1e4 + 5e6, depth=PLOTS.depth / 1e3).iloc[::-1]
    formula = "height_curved ~ soil + te(depth, x) + s(z, by = soil, bs = 'cr', k = 4)"
    np.testing.assert_allclose(numbers(formula, moved), numbers(formula), atol=2e-3)


def test_a_number_beside_its_own_varying_slope_changes_nothing():
    alone, beside = (
        fitted(f"height_curved ~ {z} + s(depth, by = effort)").selection for z in ("1", "effort")
    )
    assert beside.status[0] == "ok"
    np.testing.assert_allclose(beside.loglik, alone.loglik, atol=1e-3)


def test_levels_may_be_numbers():
    coded = PLOTS.assign(grazed=(PLOTS.grazed == "yes") + 2020)
    result = fitted("height_curved ~ s(depth, by = factor(grazed))", coded)
    np.testing.assert_allclose(result.selection[NUMBERS], numbers("height_curved ~ s(depth, by = grazed)"))
    assert np.isfinite(result.effects.estimate).all()


def cycle(name, values):
    x = np.resize(values, 400)
    return pd.DataFrame({name: x, "y": np.sin(6 * x / x.max()) + np.random.default_rng(0).normal(size=400)})


@pytest.mark.parametrize(
    ("name", "values", "ends"),
    [
        ("Month", range(3, 12), [0.5, 12.5]),
        ("m", range(1, 13), [0.5, 12.5]),
        ("hour", range(1, 13), [0, 24]),
        ("time", range(24), [0, 24]),
        ("day_of_year", range(20, 340), [0.5, 365.5]),
        ("doy", range(1, 367), [0.5, 366.5]),
    ],
)
def test_the_calendar_has_its_natural_period(name, values, ends):
    data, formula = cycle(name, values), f"y ~ s({name}, bs = 'cc', k = 6)"
    result = fitted(formula, data)
    np.testing.assert_allclose(result.selection[NUMBERS], numbers(formula, data, knots={name: ends}))
    first, last = result.predict(pd.DataFrame({name: ends})).fit
    assert first == pytest.approx(last)


@pytest.mark.parametrize(
    ("name", "values"),
    [("aspect", range(0, 360, 10)), ("aspect", range(1, 361)), ("day", range(1, 32)), ("month", range(30))],
)
def test_any_other_cycle_is_asked_about(name, values):
    assert f"knots: {{{name}:" in refusal(cycle(name, values), models={"m": f"y ~ s({name}, bs = 'cc')"})


@pytest.mark.parametrize(
    ("formula", "keywords", "words"),
    [
        ("s(depth, bs = 'cc')", {"knots": {"depth": [0, 5]}}, "enclose"),
        ("s(depth, bs = 'cc')", {"knots": {"depth": [10, 0]}}, "the smaller first"),
        ("s(depth, bs = 'cc')", {"knots": {"dept": [0, 10]}}, "dept"),
        ("s(depth, I(2 * depth))", {}, "along one line"),
        ("s(trials, by = factor(trials > 5))", {}, "at least 3 distinct values of trials, and has 2 where"),
        ("s(depth, by = factor(z))", {}, "the limit is 30"),
        ("te(depth, soil)", {}, "soil"),
    ],
)
def test_refusals_give_the_cause(formula, keywords, words):
    assert words in refusal(models={"m": f"height ~ {formula}"}, **keywords)


def test_the_closed_form_of_remls_curvature_is_exact_for_normal_errors():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.random((200, 3)), columns=[*"xzw"])
    data["y"] = np.sin(5 * data.x * data.z) + np.cos(6 * data.w) + rng.normal(0, 0.3, 200)
    result = akaike.compare(data, models={"m": "y ~ te(x, z) + s(w)"}, resamples=0)
    model = result._analysis.candidates.model(result._analysis.fits, 0)
    batch, first = batch_of(model.blueprint, model.included), model.blueprint.slices.mean.stop
    likelihood, owner = LaplaceLikelihood(batch, integrates_mean=True), np.zeros(9, dtype=int)

    def evaluate(outer, tries, eta):
        at = likelihood.evaluate(np.pad(outer, [(0, 0), (first, 0)]), owner[tries], eta)
        return at._replace(gradient=at.gradient[:, first:])

    outer = model.fit.parameters[:, first:] + 0.3 + 1e-3 * np.vstack([np.zeros(4), np.eye(4), -np.eye(4)])
    at = RemlNewton(likelihood, evaluate, owner)(outer, np.arange(9))
    differenced = (at.gradient[5:] - at.gradient[1:5]) / 2e-3
    np.testing.assert_allclose(at.information[0], differenced, rtol=1e-4, atol=1e-4)


def test_the_better_optimum_is_found_when_only_one_curve_is_straight_there():
    """Started there, mgcv has these values, and a REML score 0.06 better than with both curves bent."""
    rng = np.random.RandomState(22)
    data = pd.DataFrame({"x": rng.rand(120), "z": rng.rand(120)})
    data["y"] = np.sin(6 * data.x) + 0.3 * np.sin(12 * data.z) + rng.normal(0, 0.6, 120)
    best = akaike.compare(data, models={"m": "y ~ s(x) + s(z)"}, resamples=0).selection.iloc[0]
    assert [best.k, best.loglik] == pytest.approx([8.3911, -128.2009], abs=1e-3)
