"""A model cannot fit worse than one nested in it. One that seems to is restarted from that one."""

from itertools import combinations

import numpy as np

from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits
from akaike.boundary.space import ModelSpace
from akaike.design.subsets import Subsets
from akaike.formula.hierarchy import is_smooth
from akaike.parallel import pieces

SLACK = 1e-3


def with_restarts(candidates: Candidates, fits: Fits) -> Fits:
    """Takes the whole set, since nested models may lie in different shards."""
    if not candidates.subsets:
        return _restart_named(candidates, fits)
    space = candidates.spaces[0]
    return fits if space.has_one_optimum else _restart_subsets(space, candidates.subsets, fits)


def _restart_subsets(space: ModelSpace, subsets: Subsets, fits: Fits) -> Fits:
    everyone = np.arange(len(subsets))
    simpler = subsets.without_one_term(everyone)
    # A penalised fit maximises something else, so it may rightly fall short.
    is_plain = subsets.totals(np.array([is_smooth(term) for term in subsets.terms], dtype=int)) == 0
    tried = np.full(len(fits), -np.inf)
    while simpler.size:
        logliks = np.append(np.where(fits.is_sound & is_plain, fits.loglik, -np.inf), -np.inf)
        best = simpler[everyone, logliks[simpler].argmax(axis=1)]
        behind = np.flatnonzero(is_plain & (logliks[best] > np.maximum(logliks[:-1], tried) + SLACK))
        if not behind.size:
            break
        tried[behind] = logliks[best[behind]]
        for models in (behind[piece] for piece in pieces(len(behind), space.chunk_size)):
            if again := space.restart(subsets.included(models), space, fits.take(best[models])):
                fits = fits.improved(models, space.to_store(again))
    return fits


def _restart_named(candidates: Candidates, fits: Fits) -> Fits:
    spaces = candidates.spaces
    plain = [index for index, space in enumerate(spaces) if not any(map(is_smooth, space.terms))]
    for simpler, fuller in combinations(sorted(plain, key=lambda i: len(spaces[i].structure.fixed)), 2):
        logliks, space = np.where(fits.is_sound, fits.loglik, -np.inf), spaces[fuller]
        is_behind = logliks[simpler] > logliks[fuller] + SLACK and candidates.is_nested(simpler, fuller)
        nested = fits.take(np.array([simpler]))
        if is_behind and (again := space.restart(space.every_term, spaces[simpler], nested)):
            fits = fits.improved(np.array([fuller]), again)
    return fits
