"""Quadrature, predictions over and within the groups, and the checks of mixed models."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logsumexp
from scipy.stats import multivariate_normal, norm
from simulated_plots import PLOTS, analyse, compare, keyed, refusal

from akaike.boundary.replicates import Replicates, Sample
from akaike.kinds.regression.fitting.laplace.likelihood import LaplaceLikelihood
from akaike.kinds.regression.fitting.laplace.quadrature import QuadratureLikelihood
from akaike.kinds.regression.fitting.solver import batch_of
from akaike.parallel import numerics


def sparse_binary():
    rng = np.random.default_rng(3)
    data = pd.DataFrame({"bird": np.arange(400) // 2, "year": np.arange(400) % 5, "x": rng.normal(size=400)})
    return data.assign(y=rng.binomial(1, expit(data.x - 1 + rng.normal(0, 3, 200)[data.bird])))


def site_counts(draw):
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"site": np.arange(240) // 8, "x": rng.normal(size=240)})
    return data.assign(y=draw(rng, np.exp(2 + 0.2 * data.x + rng.normal(0, 0.3, 30)[data.site]), data.site))


def test_sparse_binary_data_get_the_exact_likelihood_and_the_report_says_so(tmp_path):
    data = sparse_binary()
    result = compare(data, all_subsets="y ~ x + (1 | bird)", family="binomial", repairs=False, pdf=False)
    model = analyse(data, models={"m": "y ~ x + (1 | bird)"}, family="binomial").settled.spaces[0]
    model = model.fit_model(model.every_term)
    grid = np.linspace(-8, 8, 801)[:, None]
    eta = model.fixed_eta + model.variance_components()[0].sd * grid
    by_bird = (data.y.to_numpy() * eta - np.logaddexp(0, eta)).reshape(len(grid), -1, 2).sum(axis=2)
    exact = logsumexp(by_bird + norm.logpdf(grid) + np.log(0.02), axis=0).sum()
    assert result.selection.loglik[0] == pytest.approx(exact, abs=0.005)
    assert result.predict().fit.mean() == pytest.approx(data.y.mean(), rel=0.08)
    result.report(tmp_path)
    assert "Gauss–Hermite quadrature" in (tmp_path / "report.html").read_text(encoding="utf-8")  # noqa: RUF001


@pytest.mark.parametrize(
    "keywords",
    [
        {"all_subsets": "y ~ x + (1 | bird)", "integration": "laplace"},
        {"all_subsets": "y ~ x + (1 | bird) + (1 | year)"},
    ],
)
def test_a_large_error_that_quadrature_does_not_remove_fails_a_check(keywords):
    checks = keyed(compare(sparse_binary(), family="binomial", repairs=False, **keywords).checks)
    assert checks.status["integration"] == "fail"


def test_the_integration_is_settled_when_the_global_model_is_not_the_widest():
    rng, site = np.random.default_rng(2), np.arange(200) % 20
    data = pd.DataFrame({"site": site, "x": rng.normal(size=200)})
    data["y"] = rng.poisson(np.exp(1.5 + rng.normal(0, 0.5, 20)[site]))
    formula = "y ~ x + (1 | site)"
    models = {"plain": formula, "wide": {"formula": formula, "zero_inflation": "~ x"}}
    assert list(compare(data, models=models, family="poisson").selection.model) == ["plain", "wide"]


def test_quadrature_is_refused_for_other_random_terms():
    formula = "count_grouped ~ x + (x | site)"
    assert "one random intercept" in refusal(all_subsets=formula, family="poisson", integration="quadrature")


@pytest.mark.parametrize("nodes", [1, 3, 31])
def test_the_gradient_is_exact_however_few_the_nodes(nodes):
    keywords = {"family": "negbin", "dispersion": "~ z", "zero_inflation": "~ 1", "weights": "effort"}
    space = analyse(models={"m": "patchy_grouped ~ x + (1 | site)"}, **keywords).candidates.spaces[0]
    size = space.blueprint.slices.size
    points = np.linspace(-0.5, 1.5, size) + 1e-4 * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])
    likelihood = QuadratureLikelihood(batch_of(space.blueprint, space.every_term))
    likelihood.nodes, likelihood._is_settled = nodes, True
    at = likelihood.evaluate(points, np.zeros(len(points), int), np.full((len(points), len(PLOTS)), np.nan))
    differences = (at.value[1 : size + 1] - at.value[size + 1 :]) / 2e-4
    np.testing.assert_allclose(at.gradient[0], differences, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("years", [4, 20])  # a border that is inverted at once, and one that is factorised
def test_crossed_slopes_have_the_likelihood_and_gradient_of_their_dense_covariance(years):
    rng, rows = np.random.default_rng(years), np.arange(150)
    data = pd.DataFrame({"site": rows % 29, "year": rows % years, "x": rng.normal(size=150)})
    data["y"] = rng.normal(size=150)
    space = analyse(data, models={"m": "y ~ x + (x | site) + (x | year)"}).candidates.spaces[0]
    blueprint, batch = space.blueprint, batch_of(space.blueprint, space.every_term)

    def dense(parameters):
        covariance = np.exp(2 * parameters[0, blueprint.slices.shape]) * np.eye(150)
        for grouping, (root,) in zip(
            blueprint.groupings, blueprint.covariance_factors(parameters), strict=True
        ):
            loadings = grouping.matrix @ root
            covariance += loadings @ loadings.T * (grouping.codes[:, None] == grouping.codes)
        return multivariate_normal.logpdf(
            data.y, blueprint.eta(parameters, blueprint.matrices)[0], covariance
        )

    point = np.linspace(-0.3, 1.8, blueprint.slices.size)[None]
    at = LaplaceLikelihood(batch).evaluate(point, np.zeros(1, int), np.full((1, 150), np.nan))
    differences = [(dense(point + step) - dense(point - step)) / 2e-5 for step in 1e-5 * np.eye(point.size)]
    assert (at.value + batch.constant())[0] == pytest.approx(dense(point))
    np.testing.assert_allclose(at.gradient[0], differences, atol=1e-5)


@pytest.mark.parametrize("rows", [2, 10])
def test_a_rough_refit_ranks_as_quadrature_does(rows):
    rng, bird = np.random.default_rng(rows), np.arange(1000) // rows
    data = pd.DataFrame({"bird": bird, "x": rng.normal(size=1000), "z": rng.normal(size=500)[bird]})
    data["y"] = rng.binomial(1, expit(0.2 * data.x + 0.3 * data.z + rng.normal(0, 2, 500)[bird]))
    analysis = analyse(
        data, all_subsets="y ~ x + z + (1 | bird)", family="binomial", integration="quadrature"
    )
    (space,), fits, models = analysis.settled.spaces, analysis.fits, np.arange(4)
    replicates = Replicates(Sample(space.response.y[None]))
    with numerics():
        rough = space.refit(analysis.settled.subsets.included(models), 0 * models, replicates, fits)
    np.testing.assert_allclose(rough.loglik - rough.loglik[0], fits.loglik - fits.loglik[0], atol=0.06)


def test_a_patchy_species_is_predicted_on_the_scale_of_its_counts():
    data = site_counts(lambda rng, mean, site: rng.poisson(mean) * (site % 2))
    result = compare(data, all_subsets="y ~ x + (1 | site)", family="poisson", repairs=False)
    assert result.predict().fit.mean() == pytest.approx(data.y.mean(), rel=0.05)
    assert keyed(result.checks).status["random-effect distribution"] == "fail"


def test_underdispersion_is_found_beside_random_effects():
    def status(draw):
        result = compare(
            site_counts(draw), models={"m": "y ~ x + (1 | site)"}, family="poisson", repairs=False
        )
        return keyed(result.checks).status["dispersion"]

    assert status(lambda rng, mean, _: np.round(mean + rng.normal(size=240))) != "pass"
    assert status(lambda rng, mean, _: rng.poisson(mean)) == "pass"


def test_an_effect_for_each_row_leaves_the_residual_checks_quiet():
    data = site_counts(lambda rng, mean, _: rng.poisson(mean * rng.lognormal(-1, 0.8, 240)))
    models = {"m": "y ~ x + (1 | site) + (1 | row)"}
    checks = keyed(compare(data.assign(row=data.index), models=models, family="poisson").checks)
    assert "fail" not in set(checks.status)


@pytest.mark.parametrize("random", ["(1 | site)", "(x | site) + (1 | year)", "(1 | site/year)"])
def test_gaussian_groups_follow_hendersons_equations(random):
    space = analyse(models={"m": f"height_grouped ~ x + {random}"}).candidates.spaces[0]
    model, blueprint = space.fit_model(space.every_term), space.blueprint
    factors = blueprint.covariance_factors(model.fit.parameters)
    blocks = [
        (np.eye(g.count)[g.codes][:, :, None] * (g.matrix @ factor[0])[:, None]).reshape(len(PLOTS), -1)
        for g, factor in zip(blueprint.groupings, factors, strict=True)
    ]
    columns, sigma = np.hstack([blueprint.matrices.mean, *blocks]), model.other_parameters()[0].estimate
    inverse = np.linalg.inv(columns.T @ columns / sigma**2 + np.diag(np.arange(columns.shape[1]) >= 2))
    found = space.predict(
        space.quantities[1], space.estimates(model.included, model.fit), space.rows(space.table)
    )
    expected = columns @ inverse @ columns.T
    np.testing.assert_allclose(found.estimate[0], expected @ PLOTS.height_grouped / sigma**2, atol=1e-3)
    np.testing.assert_allclose(found.variance[0], expected.diagonal(), rtol=0.03)


def test_new_rows_are_predicted_within_the_groups_that_they_name():
    result = compare(models={"m": "count_grouped ~ x + (1 | site)"}, family="poisson", criterion="AICc")
    effects = result.best.random_effects.set_index("level").estimate
    new = pd.DataFrame({"x": 0.0, "site": [effects.idxmin(), effects.idxmax(), "elsewhere"]})
    low, high, unknown = result.predict(new).fit_in_group
    assert np.log(high / low) == pytest.approx(effects.max() - effects.min(), abs=0.05)
    assert np.isnan(unknown)
    assert result.predict().fit_in_group.mean() == pytest.approx(PLOTS.count_grouped.mean(), rel=0.005)


def test_held_out_rows_do_not_inform_their_own_prediction():
    def expected(data):
        keywords = {"models": {"m": "count_grouped ~ x + (1 | site)"}, "family": "poisson"}
        return analyse(data, **keywords).candidates.spaces[0].held_out(np.array([[1, 0.3, 2]]), held)

    held = np.flatnonzero(PLOTS.site == "s01")
    changed = PLOTS.assign(count_grouped=PLOTS.count_grouped + 50 * (PLOTS.site == "s01"))
    np.testing.assert_allclose(expected(changed), expected(PLOTS))


def test_information_that_was_not_stored_is_worked_out_again(monkeypatch):
    keywords = {"all_subsets": "clumped_grouped ~ x + z + (1 | site)", "family": "negbin"}
    stored = compare(**keywords).coefficients
    monkeypatch.setattr("akaike.kinds.regression.space.MOST_STORED_CELLS", 0)
    assert not analyse(**keywords).fits.information.size
    np.testing.assert_allclose(compare(**keywords).coefficients.full_se, stored.full_se, rtol=1e-3)
