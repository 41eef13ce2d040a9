"""Models that only add to a better one, and gain next to nothing by it (Arnold 2010).

The additions must be weak together, and each alone: when it is added to the simpler model, and when it is
dropped from the fuller one.
"""

import numpy as np
import scipy

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.model import FittedModel
from akaike.design.subsets import Subsets
from akaike.formula.hierarchy import needs
from akaike.ranking.likelihood_ratios import Tester

WEAK_P = 0.25
LEADING = 128  # subsets; past them, only the models with one term fewer are searched


def simpler_rows(tester: Tester, ranked: Ints) -> Ints:
    """For each ranked model that is uninformative, the row of the best model that shows it; else -1."""
    subsets = tester.candidates.subsets
    return _among_subsets(tester, subsets, ranked) if subsets else _among_named(tester, ranked)


def _is_weak(tester: Tester, gain: Floats, df: Floats) -> Bools:
    """`gain` is in log-likelihood."""
    df = np.maximum(np.round(df, 1), 1)
    tenths = np.arange(10, 10 * min(df.max(initial=1), 200) + 1) / 10
    is_whole = bool(np.all(df == np.floor(df)))
    limits = scipy.special.chdtri(points := tenths[::10] if is_whole else tenths, WEAK_P)
    return np.asarray(2 * gain / tester.criterion.c_hat < np.interp(df, points, limits))


def _among_subsets(tester: Tester, subsets: Subsets, ranked: Ints) -> Ints:
    count, loglik, k = len(ranked), tester.fits.loglik[ranked], tester.fits.k[ranked]
    without = subsets.without_one_term(ranked)
    rows, terms = np.nonzero(without >= 0)
    lower = without[rows, terms]
    is_weak = _is_weak(tester, loglik[rows] - loglik[lower], k[rows] - k[lower])
    without[rows[~is_weak], terms[~is_weak]] = -1
    best = np.where(without < 0, count, without).min(axis=1, initial=count)

    top = min(count, LEADING)
    held = subsets.included(ranked[:top]).astype(float)
    costs, gains = np.zeros((2, count, len(subsets.terms)), dtype=bool)
    costs[rows[~is_weak], terms[~is_weak]] = gains[lower[~is_weak], terms[~is_weak]] = True
    # A simpler model that is not even listed is far worse.
    is_barred = ((1 - held) @ held.T + costs[:top] @ (1 - held).T + held @ gains[:top].T) > 0
    is_barred |= ~_is_weak(tester, loglik[:top, None] - loglik[:top], k[:top, None] - k[:top])
    best[:top] = np.where(is_barred, count, np.arange(top)).min(axis=1)
    return np.where(best < np.arange(count), best, -1)


def _among_named(tester: Tester, ranked: Ints) -> Ints:
    candidates, fits = tester.candidates, tester.fits
    simpler = np.full(len(ranked), -1)
    for row, index in enumerate(ranked):
        for better, other in enumerate(ranked[:row]):
            if candidates.is_nested(other, index, or_random=True) and _adds_little(
                tester, candidates.model(fits, other), candidates.model(fits, index)
            ):
                simpler[row] = better
                break
    return simpler


def _adds_little(tester: Tester, simpler: FittedModel, fuller: FittedModel) -> bool:
    def is_weak(small: FittedModel | None, large: FittedModel | None) -> bool:
        if small is None or large is None:
            return False
        return bool(_is_weak(tester, large.fit.loglik - small.fit.loglik, large.fit.k - small.fit.k)[0])

    added = [term for term in fuller.terms if term not in simpler.terms]
    if not is_weak(simpler, fuller):
        return False
    if _is_weak(tester, fuller.fit.loglik - simpler.fit.loglik, np.ones(1))[0]:
        return True  # no part of so small a gain could be strong
    first = [term for term in added if not any(needs(term, other) for other in added)]
    last = [term for term in added if not any(needs(other, term) for other in added)]
    return all(is_weak(simpler, tester.holding(simpler, (*simpler.terms, t))) for t in first) and all(
        is_weak(tester.holding(fuller, [other for other in fuller.terms if other != t]), fuller) for t in last
    )
