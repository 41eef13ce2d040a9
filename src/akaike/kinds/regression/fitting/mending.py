"""A model cannot fit worse than one nested in it. One that seems to is restarted from that one."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits, Trouble
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.routes import fit_from
from akaike.kinds.regression.fitting.solver import batch_of
from akaike.kinds.regression.fitting.starts import nearest, off_boundary
from akaike.kinds.regression.fitting.troubles import flag, without_aliased

SLACK = 1e-3


def mended(candidates: Candidates, fits: Fits) -> Fits:
    """Takes the whole set, since nested models may lie in different shards."""
    if not candidates.subsets:
        return _mended_named(candidates, fits)
    if candidates.blueprints[0].is_glm:  # these have one optimum
        return fits
    everyone = np.arange(len(candidates))
    batch = batch_of(candidates.blueprints[0], candidates.subsets.included(everyone))
    return _mended_subsets(batch, fits, candidates.subsets.without_one_term(everyone))


def _mended_subsets(batch: Batch, fits: Fits, simpler: Ints) -> Fits:
    is_plain = ~batch.active[:, batch.blueprint.layout.smooth].any(axis=1)
    tried = np.full(len(fits), -np.inf)
    while simpler.size:
        logliks = np.append(np.where(fits.is_sound & is_plain, fits.loglik, -np.inf), -np.inf)
        best = simpler[np.arange(len(fits)), logliks[simpler].argmax(axis=1)]
        behind = np.flatnonzero(is_plain & (logliks[best] > np.maximum(logliks[:-1], tried) + SLACK))
        if not behind.size:
            break
        tried[behind] = logliks[best[behind]]
        fits = fits.improved(behind, _restarted(batch.take(behind), fits.parameters[best[behind]]))
    return fits


def _mended_named(candidates: Candidates, fits: Fits) -> Fits:
    blueprints = candidates.blueprints
    searched = [index for index, b in enumerate(blueprints) if not (b.is_least_squares or b.mean.splines)]
    for simpler, fuller in combinations(sorted(searched, key=lambda index: blueprints[index].layout.size), 2):
        logliks = np.where(fits.is_sound, fits.loglik, -np.inf)
        if logliks[simpler] > logliks[fuller] + SLACK and candidates.is_nested(simpler, fuller):
            batch = batch_of(blueprints[fuller], blueprints[fuller].every_term)
            start = _carried_over(blueprints[simpler], fits.parameters[[simpler]], without_aliased(batch)[0])
            fits = fits.improved(np.array([fuller]), _restarted(batch, start))
    return fits


def _restarted(batch: Batch, start: Floats) -> Fits:
    batch, is_aliased = without_aliased(batch)
    fits = fit_from(batch, [start * batch.active, off_boundary(batch.blueprint, start) * batch.active])
    return replace(fits, trouble=fits.trouble | flag(is_aliased, Trouble.ALIASED))


def _carried_over(source: Blueprint, parameters: Floats, batch: Batch) -> Floats:
    """A nested model's fit, in the parameters of a fuller one."""
    target, start = batch.blueprint, np.zeros(batch.active.shape)
    for part in ("mean", "zero"):
        predictor = parameters[:, getattr(source.layout, part)] @ getattr(source.fitted, part).T
        place = getattr(target.layout, part)
        start[:, place] = nearest(getattr(target.fitted, part), predictor, batch.active[:, place])
    start[:, target.layout.shape.start :] = parameters[:, source.layout.shape.start : source.layout.size]
    return start
