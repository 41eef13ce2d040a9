"""The quick factorisations against the covariance matrix written out in full, and what rests on them."""

import numpy as np
import pandas as pd
import pytest
from kind_cases import compare, report_text
from scipy.signal import lfilter
from scipy.stats import multivariate_normal

from akaike.boundary.replicates import Replicates, Sample

SERIES = "corAR1(form = ~ time | site)"


def survey(seed=0, sites=6, length=12, phi=0.6):
    rng = np.random.default_rng(seed)
    site, time = np.divmod(np.arange(sites * length), length)
    noise, x, z = lfilter([1], [1, -phi], rng.standard_normal((3, sites, length))).reshape(3, -1)
    y = 0.5 * x + noise + 2 * rng.standard_normal(sites)[site] + rng.standard_normal(length)[time]
    frame = pd.DataFrame({"site": [f"s{s}" for s in site], "time": time, "x": x, "z": z, "y": y})
    return frame.assign(count=rng.poisson(np.exp(1 + 0.3 * y))).sample(frac=1, random_state=rng)


def global_model(frame, **settings):
    analysis = compare(frame, **settings)._analysis
    return analysis.settled.model(analysis.fits, len(analysis.settled) - 1)


def same(column):
    return pd.factorize(column)[0][:, None] == pd.factorize(column)[0]


def written_out(frame, model, decay):
    """From the estimates that the report shows."""
    found = {one.name: one.estimate for one in model.other_parameters()}
    nugget = found.get("nugget", 0)
    covariance = found["sigma"] ** 2 * ((1 - nugget) * decay(found) + nugget * np.eye(len(frame)))
    return covariance + sum(one.sd**2 * same(frame[one.group]) for one in model.variance_components())


def lags(frame):
    return np.abs(frame.time.to_numpy()[:, None] - frame.time.to_numpy())


@pytest.mark.parametrize(
    ("correlation", "random", "decay"),
    [
        (SERIES, " + (1 | site) + (1 | time)", lambda d, f: f["phi"] ** lags(d) * same(d.site)),
        ("corCAR1(~ time, nugget = TRUE)", " + (1 | site)", lambda d, f: f["phi"] ** lags(d)),
        ("corExp(~ time | site)", " + (1 | time)", lambda d, f: np.exp(-lags(d) / f["range"]) * same(d.site)),
        ("corGaus(~ time, nugget = TRUE)", "", lambda d, f: np.exp(-((lags(d) / f["range"]) ** 2))),
    ],
)
def test_likelihood_residuals_and_draws_follow_the_covariance(correlation, random, decay):
    frame = survey().iloc[6:]
    model = global_model(frame, all_subsets=f"y ~ x{random}", correlation=correlation)
    covariance = written_out(frame, model, lambda found: decay(frame, found))
    assert model.fit.loglik[0] == pytest.approx(
        multivariate_normal(model.fitted[0], covariance).logpdf(frame.y)
    )
    relative = covariance / model.departures.sigma**2
    whitened = model.covariance.whiten(np.linalg.cholesky(relative).T[:, None])[:, 0]
    assert whitened.T @ whitened == pytest.approx(np.eye(len(frame)), abs=1e-6)
    draws = model.dependence.draw(model.theta, np.random.default_rng(0), 20_000)
    assert np.cov(draws.T) == pytest.approx(relative, abs=0.06 * relative.max())


def test_predictions_in_a_group_are_the_best_linear_unbiased_ones():
    frame, settings = survey(), {"models": {"m": "y ~ x + (1 | site) + (1 | time)"}, "correlation": SERIES}
    model, result = global_model(frame, **settings), compare(frame, **settings)
    covariance = written_out(frame, model, lambda found: found["phi"] ** lags(frame) * same(frame.site))
    parts = {one.group: one.sd**2 * same(frame[one.group]) for one in model.variance_components()}
    score = np.linalg.solve(covariance, frame.y - model.fitted[0])
    assert list(result.predictions.fit_in_group) == pytest.approx(
        model.fitted[0] + sum(parts.values()) @ score
    )
    effects = result.best.random_effects.query("group == 'site'").set_index("level").loc[frame.site]
    assert list(effects.estimate) == pytest.approx(parts["site"] @ score)
    left = parts["site"] - parts["site"] @ np.linalg.solve(covariance, parts["site"])
    assert list(effects.sd) == pytest.approx(np.sqrt(left.diagonal()))


def test_weights_and_a_dispersion_formula_scale_the_residuals():
    frame = survey().assign(w=lambda d: 1 + d.time % 3, half=lambda d: np.where(d.time < 6, "a", "b"))
    result = compare(frame, models={"m": "y ~ x"}, correlation=SERIES, weights="w", dispersion="~ half")
    found = result.best.coefficients.set_index("coefficient").estimate
    model = result._analysis.settled.model(result._analysis.fits, 0)
    scale = np.exp(found["dispersion: half[b]"] * (frame.half == "b").to_numpy()) / np.sqrt(
        frame.w.to_numpy()
    )
    shape = np.outer(scale, scale) * model.other_parameters()[-1].estimate ** lags(frame) * same(frame.site)
    residual = frame.y - model.fitted[0]
    variance = residual @ np.linalg.solve(shape, residual) / len(frame)
    assert model.fit.loglik[0] == pytest.approx(multivariate_normal(cov=variance * shape).logpdf(residual))
    assert model.fit.k[0] == 5


@pytest.mark.parametrize(("response", "family"), [("y", "gaussian"), ("count", "poisson")])
def test_a_bootstrap_sample_is_the_data_with_sites_repeated_or_left_out(response, family):
    frame, times = survey(), {"s0": 2, "s1": 0, "s2": 1, "s3": 3, "s4": 0, "s5": 1}
    settings = {"all_subsets": f"{response} ~ x + (1 | site)", "correlation": SERIES, "family": family}
    model = global_model(frame, **settings)
    (units,) = model.space.units()
    sample = Sample(model.space.response.y[None], frame.site.map(times).to_numpy(dtype=float)[None])
    refit = model.space.refit(
        model.included, np.zeros(1, dtype=int), Replicates(sample, units.codes), model.fit
    )
    copies = [frame[frame.site == s].assign(site=f"{s}-{j}") for s in times for j in range(times[s])]
    assert units.name == "site"
    assert refit.loglik == pytest.approx(global_model(pd.concat(copies), **settings).fit.loglik, abs=0.01)


def test_subsets_that_share_factorisations_match_single_fits():
    frame = survey().assign(u=lambda d: d.x * d.z, v=lambda d: d.z**2)
    every = compare(frame, all_subsets="y ~ x + z + u + v + (1 | site)", correlation=SERIES).selection
    models = {terms: f"y ~ {terms} + (1 | site)" for terms in every.terms}
    alone = compare(frame, models=models, correlation=SERIES).selection.set_index("model").loc[every.terms]
    assert list(every.loglik) == pytest.approx(list(alone.loglik), abs=1e-4)


def test_a_long_series_needs_no_matrix_and_is_resampled_in_blocks():
    model = global_model(
        survey(sites=1, length=30_000).assign(y=lambda d: d.z),
        all_subsets="y ~ x",
        correlation="corAR1(~ time)",
    )
    assert model.other_parameters()[-1].estimate == pytest.approx(0.6, abs=0.02)
    (units,) = model.space.units()
    assert np.all(np.diff(units.codes[np.argsort(model.space.table.columns["time"].values)]) >= 0)
    assert units.size == 20


def test_dependence_lowers_the_degrees_of_freedom_and_simulation_undoes_the_bias():
    model = global_model(
        survey(sites=1, length=40, phi=0.85).assign(y=lambda d: d.z),
        all_subsets="y ~ time",
        correlation="corAR1(~ time)",
    )
    assert model.replication(model.terms).df < 15
    assert model.estimates.restricted[0, 0] > model.theta[0, 0] + 0.05


def test_a_missed_cycle_fails_the_check_of_what_is_left():
    frame = survey(sites=2, length=80).assign(y=lambda d: d.z)
    for cycle, status in ((0, "pass"), (2, "fail")):
        data = frame.assign(y=frame.y + cycle * np.sin(frame.time))
        checks = compare(data, all_subsets="y ~ x", correlation=SERIES).checks.set_index("check")
        assert checks.status["correlation left"] == status


@pytest.mark.parametrize(
    ("correlation", "family", "words"),
    [
        (SERIES, "gaussian", "Residuals one unit of time apart have a correlation of 0."),
        (
            "corExp(~ time + z, nugget = TRUE)",
            "poisson",
            "Nearby points have similar effects, with a range of",
        ),
    ],
)
def test_the_report_gives_the_correlation_in_words(tmp_path, correlation, family, words):
    result = compare(survey(), all_subsets="count ~ x", correlation=correlation, family=family, resamples=20)
    text = report_text(result, tmp_path)
    assert words in text
    assert "Correlogram of the residuals" in text
    assert 0 < result.importance.noise_median[0] < result.importance.noise_95[0] < 1


def test_rare_independent_events_gain_nothing_from_the_error_in_laplaces_approximation():
    frame = survey(sites=5, length=30)
    for seed in range(4):
        frame["y"] = (np.random.default_rng(seed).random(150) < 0.1).astype(int)
        models = {"plain": "y ~ x", "series": {"formula": "y ~ x", "correlation": SERIES}}
        ranking = compare(frame, models=models, family="binomial").selection.set_index("model")
        assert -0.1 < ranking.loglik["series"] - ranking.loglik["plain"] < 4
