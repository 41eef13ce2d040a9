"""Past the listing limit, every sum still covers the whole set."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from simulated_plots import compare, keyed, normal_columns

ROWS, TERMS = 40, 17
DATA = normal_columns(ROWS, TERMS).assign(y=lambda d: 5 + 0.4 * d.x0 + normal_columns(ROWS, 1, seed=1).x0)
COLUMNS = np.column_stack([np.ones(ROWS), DATA.drop(columns="y")])


@pytest.fixture(scope="module")
def result():
    return compare(DATA, all_subsets="y ~ .", criterion="AIC")


def fit_all_of_size(size):
    """Each model's AIC, and its estimates and variances of the coefficients and of the first row's mean."""
    held = np.array([(0, *terms) for terms in combinations(range(1, TERMS + 1), size)])
    inverse = np.linalg.inv((COLUMNS.T @ COLUMNS)[held[:, :, None], held[:, None, :]])
    moments, first = (COLUMNS.T @ DATA.y.to_numpy())[held], COLUMNS[0][held]
    beta = np.einsum("mij,mj->mi", inverse, moments)
    squares = DATA.y @ DATA.y - (beta * moments).sum(axis=1)
    estimates, variances = np.zeros((2, len(held), TERMS + 2))
    np.put_along_axis(estimates, held, beta, axis=1)
    np.put_along_axis(variances, held, inverse.diagonal(0, 1, 2), axis=1)
    estimates[:, -1] = (beta * first).sum(axis=1)
    variances[:, -1] = np.einsum("mi,mij,mj->m", first, inverse, first)
    return ROWS * np.log(squares) + 2 * size, estimates, variances * squares[:, None] / (ROWS - size - 1)


@pytest.fixture(scope="module")
def brute_force():
    scores, estimates, variances = map(
        np.concatenate, zip(*map(fit_all_of_size, range(TERMS + 1)), strict=True)
    )
    weights = np.exp((scores.min() - scores) / 2)
    return weights / weights.sum(), estimates, variances


def averaged(weights, estimates, variances):
    mean = np.average(estimates, weights=weights)
    return mean, np.average(variances + (estimates - mean) ** 2, weights=weights) ** 0.5


def test_the_best_models_are_listed(result, brute_force):
    np.testing.assert_allclose(result.selection.weight, np.sort(brute_force[0])[::-1][:65_536])


def test_summed_weights_and_coefficients(result, brute_force):
    weights, estimates, variances = brute_force
    importance, coefficients = keyed(result.importance).iloc[:, :2], keyed(result.coefficients).iloc[:, :4]
    for j, name in enumerate(DATA.columns[:TERMS], start=1):
        holding = weights * (variances[:, j] > 0)
        full, conditional = (averaged(w, estimates[:, j], variances[:, j]) for w in (weights, holding))
        assert list(importance.loc[name]) == pytest.approx([holding.sum(), 2 ** (TERMS - 1)])
        assert list(coefficients.loc[name]) == pytest.approx([*full, *conditional])


def test_predictions(result, brute_force):
    weights, estimates, variances = brute_force
    row, df = result.predict(DATA[:1]).iloc[0], ROWS - (variances[:, :-1] > 0).sum(axis=1)
    assert (row.fit, row.se) == pytest.approx(averaged(weights, estimates[:, -1], variances[:, -1]))
    below = [
        weights @ stats.t.cdf(limit, df, estimates[:, -1], variances[:, -1] ** 0.5)
        for limit in (row.lower, row.upper)
    ]
    assert below == pytest.approx([0.025, 0.975], abs=0.001)
