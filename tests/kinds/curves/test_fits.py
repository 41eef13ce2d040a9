"""Curves reach their best fit with no starting values, in any units and any family."""

import numpy as np
import pandas as pd
import pytest
import scipy
from kind_cases import compare

from akaike.formula.reader import FormulaReader
from akaike.frame.variables import evaluate
from akaike.kinds.curves.calculus import derivative, linear_parameters
from akaike.kinds.curves.catalogue import CATALOGUE

TRUTHS = {
    "von_bertalanffy": (80, 0.3, -0.5),
    "gompertz": (80, 0.6, 3),
    "logistic": (80, 0.9, 4),
    "ricker": (40, 0.3),
    "beverton_holt": (40, 0.5),
    "power": (12, 0.6),
    "michaelis_menten": (80, 2),
    "holling2": (30, 0.012),
    "holling3": (9, 0.012),
    "exponential": (90, -0.3),
    "gaussian_peak": (70, 6, 2),
    "breakpoint": (4, 30, 0.5, 9),
}
X = np.linspace(0.3, 10, 40)


def at(formula, x, values):
    return evaluate(FormulaReader().expression(formula, bound=[*values, "x"]), {"x": x, **values})


def catalogue_mean(name, *values):
    return at(CATALOGUE[name].mean, X, dict(zip(CATALOGUE[name].meanings, values, strict=True)))


def fit(x, y, family="gaussian", **keys):
    model = {"formula": "y ~ x"} | keys
    return compare(pd.DataFrame({"x": x, "y": y}), models={"m": model}, family=family, criterion="AIC")


def normal_loglik(residuals):
    return -len(residuals) / 2 * np.log(2 * np.pi * np.e * np.mean(residuals**2))


@pytest.mark.parametrize("name", CATALOGUE)
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (1e-5, 1e6), (1e5, 1e-4)])
def test_the_catalogue_matches_least_squares_from_near_the_truth(name, x_unit, y_unit):
    y = catalogue_mean(name, *TRUTHS[name]) + np.random.default_rng(1).normal(0, 3, len(X))
    starts = np.outer(np.linspace(0.8, 1.2, 9 if name == "breakpoint" else 1), TRUTHS[name])
    fits = (scipy.optimize.least_squares(lambda p: y - catalogue_mean(name, *p), start) for start in starts)
    best = min(fits, key=lambda found: found.cost)
    (row,) = fit(X * x_unit, y * y_unit, curve=name).selection.itertuples()
    assert row.loglik == pytest.approx(normal_loglik(best.fun * y_unit), abs=1e-3)
    assert (row.k, row.status) == (len(TRUTHS[name]) + 1, "ok")


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("a*exp(-b*x) + c*exp(-d*x)", {"a": 9e3, "b": 3, "c": 900, "d": 0.2}),
        ("a + b*sin(2*pi*x/c + d)", {"a": 5, "b": 2, "c": 1.3, "d": 1}),
        ("a*exp(-((x - b)/c)^2) + d*exp(-((x - e)/f)^2)", {"a": 4, "b": 2, "c": 1, "d": 2, "e": 7, "f": 0.6}),
        ("ifelse(x < a, b, c)", {"a": 6.1, "b": 1e-6, "c": 3e-6}),
    ],
)
def test_formulas_of_ones_own_recover_their_parameters(formula, truth):
    mean = at(formula, X, truth)
    y = mean + np.random.default_rng(2).normal(0, 0.003 * mean.std(), len(X))
    result = fit(X, y, formula=f"y ~ {formula}", parameters=list(truth))
    assert result.selection.loglik[0] >= normal_loglik(y - mean)
    assert result.selection.k[0] == len(truth) + 1
    if "sin" in formula:  # and not one of its faster aliases
        assert result.models.set_index("coefficient").estimate["c"] == pytest.approx(1.3, rel=0.01)


@pytest.mark.parametrize(
    "family", ["lognormal", "gamma", "poisson", "negbin", "negbin1", "tweedie", "compois", "truncated_negbin"]
)
def test_an_exponential_is_the_regression_with_a_log_link(family):
    y = 1 + np.random.default_rng(3).negative_binomial(4, 4 / (4 + 5 * np.exp(0.25 * X)))
    results = fit(X, y, family, curve="exponential"), fit(X, y, family)
    assert results[0].selection.loglik[0] == pytest.approx(results[1].selection.loglik[0], abs=1e-4)
    curve, line = (result.predictions for result in results)
    assert list(curve.fit) == pytest.approx(list(line.fit), rel=1e-3)
    assert list(curve.se) == pytest.approx(list(line.se), rel=0.15)


def test_counts_may_be_zero_where_the_curve_is():
    x = np.repeat([0.0, 2, 5, 10, 20, 40], 4)
    y = np.random.default_rng(4).poisson(20 * x / (6 + x))
    with_origin, without = (
        fit(x, y, "poisson", curve="holling2"),
        fit(x[4:], y[4:], "poisson", curve="holling2"),
    )
    assert with_origin.selection.loglik[0] == pytest.approx(without.selection.loglik[0])
    assert with_origin.predictions.fit.iloc[0] == 0


def test_a_named_curve_has_no_pole_between_the_origin_and_the_data():
    y = 10 + 0.5 / X + np.random.default_rng(5).normal(0, 0.3, len(X))
    (row,) = fit(X, y, curve="beverton_holt").selection.itertuples()
    assert row.loglik == pytest.approx(normal_loglik(y - y.mean()), abs=1e-3)
    assert "do not determine" in row.status


def test_k_follows_the_parameters_that_can_be_told_apart():
    y = 3 * X + np.random.default_rng(6).normal(size=len(X))
    result = fit(X, y, formula="y ~ a * b * x + c", parameters=["a", "b", "c"])
    assert (result.selection.k[0], result.selection.status[0]) == (3, "some parameters cannot be told apart")
    assert list(result.coefficients.conditional.isna()) == [True, True, False]
    assert list(result.predictions.se) == pytest.approx(list(fit(X, y).predictions.se))


@pytest.mark.parametrize(
    "formula",
    [
        "a * log(b + x, 3) / sqrt(a * x) - x^b",
        "plogis(a - b * x) + tan(a / 9) * cos(b * x) + log1p(a) * log10(b) * log2(a * x)",
        "pmax(a, b * x, 2) + abs(x - a) + ifelse(x > 3, -a^2, exp(b)) + asin(b / 2) + qlogis(b)",
    ],
)
def test_derivatives_match_differences(formula):
    mean, values = FormulaReader().expression(formula, bound="abx"), {"a": 2.71, "b": 0.63}
    for name, value in values.items():
        above, below = (at(formula, X, values | {name: value + step}) for step in (1e-6, -1e-6))
        slope = evaluate(derivative(mean, name), {"x": X, **values})
        assert slope == pytest.approx((above - below) / 2e-6, rel=1e-5, abs=1e-7)


def test_only_parameters_that_are_linear_together_are_profiled_out():
    mean = FormulaReader().expression("a + b * (1 - c * exp(-d * x)) + e * (x > e)", bound="abcdex")
    assert linear_parameters(mean, "abcde") == ["a", "b"]


@pytest.mark.parametrize("family", ["gaussian", "lognormal", "poisson"])
def test_weights_mean_what_they_do_in_a_regression(family):
    rng = np.random.default_rng(7)
    data = pd.DataFrame({"x": X, "y": 1 + rng.poisson(5 * np.exp(0.2 * X)), "w": rng.integers(1, 9, len(X))})
    formula = "y ~ a + b * x" if family == "gaussian" else "y ~ exp(a + b * x)"
    curve, line = (
        compare(data, models={"m": model}, family=family, weights="w", criterion="AIC")
        for model in ({"formula": formula, "parameters": ["a", "b"]}, "y ~ x")
    )
    assert curve.selection.loglik[0] == pytest.approx(line.selection.loglik[0], abs=1e-5)
    assert curve.selection.r2[0] == pytest.approx(line.selection.r2[0], abs=1e-4)
    assert list(curve.coefficients.full_se) == pytest.approx(list(line.coefficients.full_se), rel=1e-3)
    assert list(curve.predictions.fit) == pytest.approx(list(line.predictions.fit), rel=1e-4)


@pytest.mark.parametrize("family", ["binomial", "betabinomial", "beta", "ordbeta"])
def test_a_logistic_chance_is_the_regression_with_a_logit_link(family):
    rng, chance = np.random.default_rng(8), scipy.special.expit(0.6 * X - 3)
    shares = rng.beta(8 * chance, 8 * (1 - chance))
    data = pd.DataFrame({"x": X, "wins": rng.binomial(20, shares), "share": shares})
    response = {"beta": "share", "ordbeta": "I(wins / 20)"}.get(family, "cbind(wins, 20 - wins)")
    models = {
        "curve": {"formula": f"{response} ~ plogis(a + b * x)", "parameters": ["a", "b"]},
        "line": f"{response} ~ x",
    }
    assert np.ptp(compare(data, models=models, family=family, criterion="AIC").selection.loglik) < 1e-4


def test_a_best_fit_whose_mean_touches_zero_is_reached():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 40)
    y = rng.poisson(4 * np.maximum(x - 5, 0) + 0.05)

    def mean(p):
        return at(
            CATALOGUE["breakpoint"].mean, x, dict(zip(CATALOGUE["breakpoint"].meanings, p, strict=True))
        )

    best = scipy.optimize.minimize(
        lambda p: -scipy.stats.poisson.logpmf(y, mean(p).clip(1e-12)).sum(),
        [5, 0.1, 0, 4],
        method="SLSQP",
        constraints={"type": "ineq", "fun": mean},
    )
    assert best.success
    assert fit(x, y, "poisson", curve="breakpoint").selection.loglik[0] > -best.fun - 0.01


@pytest.mark.parametrize("seed", range(6))
def test_a_curve_that_flattens_fits_as_well_as_the_flat_model(seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"x": rng.uniform(1, 9, 48), "y": rng.gamma(20, 1, 48)})
    data = data.assign(soil=list("abc") * 16, grazed=["no", "yes"] * 24)
    curve = {"formula": "y ~ x", "curve": "michaelis_menten", "parameters": {"top": "~ soil * grazed"}}
    table = compare(data, family="gamma", models={"curve": curve, "flat": "y ~ soil * grazed"}).selection
    loglik = table.set_index("model").loglik
    assert loglik["curve"] > loglik["flat"] - 1e-3
