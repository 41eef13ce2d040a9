"""What must hold for every family in the registry, with each of its links and zero parts."""

import numpy as np
import pytest
from scipy import stats

from akaike.families.distribution import distribution_of
from akaike.families.links import LINKS
from akaike.families.registry import FAMILIES

MEAN, TRIALS, SHAPE, LOG_ODDS = 0.4, 9.0, -0.6, -0.8
DISTRIBUTIONS = [
    distribution_of(family, link, zero_part)
    for family in FAMILIES.values()
    for link in family.links
    for zero_part in ("", "hurdle", "zero inflation")
    if not zero_part or (family.is_count != family.lacks_zero and (family.is_count or zero_part == "hurdle"))
]
every_distribution = pytest.mark.parametrize("distribution", DISTRIBUTIONS, ids=lambda d: d.label)


def arguments(distribution, count):
    """Trials, linear predictor and auxiliary for that many like rows."""
    family = distribution.family
    shape = [-1.5, 1.0, SHAPE] if family.name == "ordbeta" else [SHAPE] * len(family.shapes)
    auxiliary = shape + [LOG_ODDS] * bool(distribution.zero_part)
    trials = np.full(count, TRIALS) if family.takes_trials else None
    return trials, distribution.link.apply(np.full((1, count), MEAN)), [np.full((1, 1), s) for s in auxiliary]


def log_density(distribution, y):
    return distribution.log_density(y, *arguments(distribution, len(y)))[0]


def masses(distribution):
    """Points that cover the response's range, and the probability of each."""
    family = distribution.family
    if family.kind == "discrete":
        y = np.arange(family.lacks_zero, TRIALS + 1 if family.takes_trials else 80.0)
        return y, np.exp(log_density(distribution, y))
    steps = np.geomspace(1e-30, 0.5, 10_000), np.geomspace(0.5, 80, 4000)[1:]
    edges = np.concatenate([-steps[1][::-1], -steps[0][::-1], *steps])
    if family.outside(np.array([2.0]))[0]:
        edges = np.concatenate([steps[0], 1 - np.geomspace(0.5, 1e-15, 10_000)[1:]])
    y, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    atoms = [distribution.likelihood(np.array([0, 1])) != "continuous", family.name == "ordbeta"]
    y, widths = np.append(y[y != 0], [0, 1]), np.append(widths[y != 0], atoms)
    inside = ~family.outside(y) | ((y == 0) & bool(distribution.zero_part))
    return y[inside], widths[inside] * np.exp(log_density(distribution, y[inside]))


@every_distribution
def test_the_density_totals_one_and_has_the_stated_moments(distribution):
    y, mass = masses(distribution)
    trials, eta, auxiliary = arguments(distribution, len(y))
    mean = distribution.mean(eta, auxiliary)[0, 0] * (1 if trials is None else TRIALS)
    pearson = distribution.pearson(y, trials, eta, auxiliary)[0]
    assert [mass.sum(), mass @ y, mass @ pearson**2] == pytest.approx([1, mean, 1], rel=1e-4)


@every_distribution
def test_derivatives_match_differences(distribution):
    trials, eta, auxiliary = arguments(distribution, 200)
    y, step = distribution.simulate(np.random.default_rng(0), eta, trials, auxiliary)[0], 1e-5
    below, at, above = (
        distribution.derivatives(y, trials, eta + move, auxiliary) for move in (-step, 0, step)
    )
    np.testing.assert_allclose(at.score, (above.value - below.value) / (2 * step), rtol=1e-6, atol=1e-7)
    np.testing.assert_allclose(at.weight, (below.score - above.score) / (2 * step), rtol=1e-6, atol=1e-7)


@every_distribution
def test_simulations_follow_the_density(distribution):
    trials, eta, auxiliary = arguments(distribution, 20_000)
    draws = np.sort(distribution.simulate(np.random.default_rng(0), eta, trials, auxiliary)[0])
    y, mass = masses(distribution)
    order = np.argsort(y)
    shares = np.searchsorted(draws, y[order], side="right") / len(draws)
    np.testing.assert_allclose(shares, np.cumsum(mass[order]), atol=0.015)


SCIPY = {
    "gaussian": lambda sigma: stats.norm(MEAN, sigma),
    "lognormal": lambda sigma: stats.lognorm(sigma, scale=MEAN),
    "gamma": lambda shape: stats.gamma(shape, scale=MEAN / shape),
    "beta": lambda phi: stats.beta(MEAN * phi, (1 - MEAN) * phi),
    "poisson": lambda: stats.poisson(MEAN),
    "negbin": lambda theta: stats.nbinom(theta, theta / (theta + MEAN)),
    "negbin1": lambda phi: stats.nbinom(MEAN / phi, 1 / (1 + phi)),
    "binomial": lambda: stats.binom(TRIALS, MEAN),
    "betabinomial": lambda phi: stats.betabinom(TRIALS, MEAN * phi, (1 - MEAN) * phi),
}


@pytest.mark.parametrize("name", SCIPY)
def test_the_reported_shape_gives_the_same_density_in_scipy(name):
    distribution = distribution_of(FAMILIES[name], None)
    shape = distribution.family.natural(arguments(distribution, 1)[2])
    theirs = SCIPY[name](*(value.item() for value in shape))
    is_discrete = distribution.family.kind == "discrete"
    y = np.arange(TRIALS + 1) if is_discrete else np.linspace(0.01, 0.99, 9)
    np.testing.assert_allclose(
        log_density(distribution, y), (theirs.logpmf if is_discrete else theirs.logpdf)(y)
    )


@pytest.mark.parametrize("name", ["poisson", "binomial"])
def test_overdispersed_draws_have_c_hat_times_the_variance(name):
    distribution = distribution_of(FAMILIES[name], None)
    trials, eta, auxiliary = arguments(distribution, 100_000)
    y = distribution.simulate(np.random.default_rng(0), eta, trials, auxiliary, c_hat=2.5)[0]
    pearson = distribution.pearson(y, trials, eta, auxiliary)
    assert [pearson.mean(), pearson.var()] == pytest.approx([0, 2.5], abs=0.08)


@pytest.mark.parametrize("link", LINKS.values(), ids=list(LINKS))
def test_a_link_inverts_and_knows_its_slope(link):
    mean = np.linspace(0.01, 0.99, 9)
    eta = link.apply(mean)
    np.testing.assert_allclose(link.inverse(eta), mean)
    difference = (link.inverse(eta + 1e-6) - link.inverse(eta - 1e-6)) / 2e-6
    np.testing.assert_allclose(link.slope(eta, mean), difference, rtol=1e-5)


@pytest.mark.parametrize("name", ["poisson", "negbin", "negbin1"])
@np.errstate(over="ignore")
def test_above_a_hurdle_a_vanishing_mean_leaves_counts_of_one(name):
    distribution = distribution_of(FAMILIES[name], None, "hurdle")
    auxiliary = [np.zeros(1)] * (len(distribution.family.shapes) + 1)
    np.testing.assert_allclose(distribution.mean(np.array([-40.0, -900.0]), auxiliary), 0.5)


@pytest.mark.parametrize("phi", [0.02, 0.3, 1, 4, 300])
@pytest.mark.parametrize("mean", [1e-4, 0.7, 3.0, 12.4, 90, 2000])
@np.errstate(all="ignore")
def test_compois_has_the_mean_that_it_is_given(mean, phi):
    distribution, y = distribution_of(FAMILIES["compois"], None), np.arange(20_000.0)
    eta, shape = np.log([[mean]]), [np.log([[phi]])]
    mass = np.exp(distribution.log_density(y, None, eta, shape))[0]
    variance = distribution.moments(eta, None, shape)[1].item()
    assert [mass.sum(), mass @ y, mass @ (y - mean) ** 2] == pytest.approx([1, mean, variance], rel=1e-8)


@pytest.mark.parametrize("family", [f for f in FAMILIES.values() if f.shapes], ids=lambda f: f.name)
def test_a_dispersion_formula_is_linear_in_the_log_of_the_reported_dispersion(family):
    shape = [np.zeros(2)] * (len(family.shapes) - 1) + [np.array([0.5, 1.5])]
    logs = np.log(family.with_log_dispersion().natural(shape)[-1])
    np.testing.assert_allclose(logs, family.log_dispersion_ratio * shape[-1], atol=0.004)


@pytest.mark.parametrize("name", ["negbin", "negbin1"])
def test_large_counts_keep_their_density(name):
    distribution, y, mean = distribution_of(FAMILIES[name], None), np.array([0, 9000, 11_000, 2e5]), 3e4
    shape = [np.full((1, 1), 0.5 if name == "negbin" else 5)]
    (own,) = distribution.family.natural(shape)
    size = own if name == "negbin" else mean / own
    found = distribution.log_density(y, None, np.log([[mean]]), shape)
    np.testing.assert_allclose(found, stats.nbinom.logpmf(y, size, size / (size + mean)), rtol=1e-9)


@pytest.mark.parametrize("phi", [0.2, 3, 300, 1e9])
@np.errstate(all="ignore")
def test_compois_gives_many_rows_what_it_gives_each_alone(phi):
    family, t, shape = FAMILIES["compois"], np.linspace(3, 7, 100)[None], [np.log([[phi]])]
    y = np.round(np.exp(t[0]) * 1.2)
    alone = family.kernel(y[:, None], None, t.T, shape)
    for together, own in zip(family.kernel(y, None, t, shape), alone, strict=True):
        np.testing.assert_allclose(together, own.T, rtol=1e-6, atol=1e-7)


@np.errstate(all="ignore")
def test_compois_draws_each_row_from_its_own_distribution():
    family, mean = FAMILIES["compois"], np.tile([400.0, 0.2, 3.0, 3.0, 60, 900], (20_000, 1))
    shape = [np.log([[0.5, 1, 0.1, 3, 2, 500]])]
    draws = family.simulate(np.random.default_rng(0), mean, None, shape)
    np.testing.assert_allclose(draws.mean(axis=0), mean[0], rtol=0.04)
    np.testing.assert_allclose(draws.var(axis=0), family.variance(mean[:1], None, shape)[0], rtol=0.05)


@np.errstate(all="ignore")
def test_compois_lets_a_search_retreat_from_an_absurd_mean():
    t = np.array([[1, 90, 800, np.nan]])
    value = FAMILIES["compois"].kernel(np.ones(4), None, t, [np.zeros((1, 1))]).value
    assert np.isnan(value).tolist() == [[False, True, True, True]]
