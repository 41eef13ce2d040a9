"""Comparisons between nested models."""

import numpy as np
import scipy

from akaike.arrays import Ints
from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits
from akaike.boundary.model import Dispersion
from akaike.formula.hierarchy import is_smooth
from akaike.ranking.criteria import Criterion
from akaike.ranking.records import LikelihoodRatio


def simpler_rows(candidates: Candidates, ranked: Ints) -> Ints:
    """For each ranked model that only adds to a better-ranked one (Arnold 2010), that model's row; else -1.

    In all subsets the simpler model lacks one term. Of several, it is the best.
    """
    count = len(ranked)
    if candidates.subsets:
        nested = candidates.subsets.without_one_term(ranked)
    else:
        rows = list(enumerate(ranked))
        nested = np.array(
            [[row if candidates.is_nested(s, f, or_random=True) else -1 for row, s in rows] for f in ranked]
        )
    best = np.where(nested < 0, count, nested).min(axis=1, initial=count)
    return np.where(best < np.arange(count), best, -1)


def likelihood_ratios(
    candidates: Candidates, fits: Fits, ranked: Ints, criterion: Criterion, dispersion: Dispersion | None
) -> tuple[LikelihoodRatio, ...]:
    """Between each named model and those nested directly in it."""
    if candidates.subsets:
        return ()
    plain = sorted(int(i) for i in ranked if not any(map(is_smooth, candidates.spaces[i].terms)))
    pairs = {(s, f) for s in plain for f in plain if candidates.is_nested(s, f) and fits.k[s] < fits.k[f]}
    direct = [(s, f) for s, f in sorted(pairs) if not any((s, m) in pairs and (m, f) in pairs for m in plain)]
    return tuple(_test(candidates, fits, *pair, criterion, dispersion) for pair in direct)


def _test(
    candidates: Candidates,
    fits: Fits,
    simpler: int,
    fuller: int,
    criterion: Criterion,
    dispersion: Dispersion | None,
) -> LikelihoodRatio:
    small, large = candidates.spaces[simpler], candidates.spaces[fuller]
    ratio = max(2 * float(fits.loglik[fuller] - fits.loglik[simpler]), 0.0)
    df = round(float(fits.k[fuller] - fits.k[simpler]))
    names = small.spec.name, large.spec.name
    if criterion.is_quasi and dispersion:
        statistic, denominator = ratio / (df * criterion.c_hat), dispersion.df
    elif replication := candidates.model(fits, fuller).replication(set(large.terms) - set(small.terms)):
        statistic, denominator = (
            float(np.expm1(ratio / replication.units) * replication.df / df),
            replication.df,
        )
    else:
        return LikelihoodRatio(*names, ratio, df, "chi-square", ratio, float(scipy.special.chdtrc(df, ratio)))
    return LikelihoodRatio(
        *names, ratio, df, "F", statistic, float(scipy.special.fdtrc(df, denominator, statistic))
    )
