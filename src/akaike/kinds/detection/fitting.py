"""Maximises the likelihood, from further starts wherever the data leave room for another optimum."""

from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits, Trouble, best_of, flag
from akaike.kinds.detection.likelihood import Likelihood, Observations
from akaike.kinds.detection.limits import limits_reached
from akaike.solvers.information import times
from akaike.solvers.linalg import invert, solve
from akaike.solvers.newton import TOLERANCE, Optimum, maximise

ROUGH_TOLERANCE = 1e-4
FIRM_ERROR = 0.35  # with every standardised parameter known this well, the likelihood has one peak
SCATTERED_STARTS = 4
SCATTER = 1.0
FAR_OUT = 20.0
LAST_GAIN = 5e-4  # a step that gains less is under a thirtieth of a standard error, and lands on a firm peak
INFLUENTIAL = 2.0  # standard errors from zero
FEWEST_FOLLOWERS = 4  # for each guide that is fitted on their behalf


@dataclass(frozen=True)
class Batch:
    """Models, each on one replicate."""

    likelihood: Likelihood
    active: Bools
    data: Observations
    replicate: Ints

    def climb(
        self, models: Ints, starts: Floats, tolerance: float = TOLERANCE, is_exact: bool = True
    ) -> Optimum:
        """Parameters that are not active stay where they start."""
        replicate = self.replicate[models]
        with np.errstate(all="ignore"):
            return maximise(
                lambda parameters, at: self.likelihood.at(parameters, self.data, replicate[at]),
                starts,
                self.active[models],
                tolerance,
                is_exact,
            )

    def from_each(self, models: Ints, starts: Floats, tolerance: float = TOLERANCE) -> tuple[Ints, Optimum]:
        """Each model from every start, and the model that each result belongs to."""
        owner = np.repeat(models, len(starts))
        return owner, self.climb(owner, np.tile(starts, (len(models), 1)) * self.active[owner], tolerance)


def on_the_data(likelihood: Likelihood, active: Bools) -> Batch:
    return Batch(likelihood, active, likelihood.observed, np.zeros(len(active), dtype=np.intp))


def fit(likelihood: Likelihood, active: Bools, guide: Fits | None) -> Fits:
    batch, everyone = on_the_data(likelihood, active), np.arange(len(active))
    if guide is None:
        owner, found = batch.from_each(everyone, cold_starts(likelihood))
        best = found.take(best_of(owner, found.value, found.converged))
    else:
        best = batch.climb(everyone, _starts(likelihood, guide, active), LAST_GAIN, is_exact=False)
        if (doubtful := np.flatnonzero(~is_firm(best, active) | ~best.converged)).size:
            for rough, fine in zip(best, batch.climb(doubtful, best.parameters[doubtful]), strict=True):
                rough[doubtful] = fine
            best = _best(best, *batch.from_each(doubtful, cold_starts(likelihood)))
    limits = limits_reached(likelihood, best.parameters, best.information, active)
    # Far along a curved ridge, the search stalls before its gains vanish.
    is_far = np.isfinite(best.value) & (limits != 0) & (np.abs(best.parameters).max(axis=1) > FAR_OUT)
    fits = _fits(best._replace(converged=best.converged | is_far), active)
    return replace(fits, trouble=fits.trouble | limits * fits.is_sound)


def refit(batch: Batch, guides: Fits) -> Fits:
    """Roughly, and without looking for limits. A guide at a limit would hold its replicate there."""
    likelihood, everyone = batch.likelihood, np.arange(len(guides))
    cold, is_inside = cold_starts(likelihood)[:1], ~guides.has(~Trouble.ALIASED)
    starts = np.where(is_inside[:, None], guides.parameters[:, : likelihood.size], cold) * batch.active
    best = batch.climb(everyone, starts, ROUGH_TOLERANCE)
    if (failed := np.flatnonzero(~best.converged)).size:
        best = _best(best, *batch.from_each(failed, cold))
    return _fits(best, batch.active)


def cold_starts(likelihood: Likelihood, scattered: int = SCATTERED_STARTS) -> Floats:
    """Flat ones, and then pairs with opposite slopes. Seeded by name, so the terms' order is no matter."""
    parts = likelihood.parts.values()
    flat = np.array(
        [
            np.concatenate(
                [(levels.get(part.name, 0) - part.offset.mean()) * part.constant for part in parts]
            )
            for levels in likelihood.state.levels_to_start(likelihood.response.y)
        ]
    )
    seeds = (crc32(f"{part.name}: {name}".encode()) for part in parts for name in part.design.names)
    moves = SCATTER * np.array([np.random.default_rng(seed).normal(size=scattered // 2) for seed in seeds]).T
    return np.vstack([flat, flat[0] + moves, flat[0] - moves])


def is_firm(optimum: Optimum | Fits, active: Bools) -> Bools:
    with np.errstate(all="ignore"):
        covariance, log_determinant = invert(optimum.information, active)
    variances = covariance.diagonal(0, 1, 2) * active
    return np.asarray(np.isfinite(log_determinant) & (variances.max(axis=1) < FIRM_ERROR**2))


def _starts(likelihood: Likelihood, guide: Fits, active: Bools) -> Floats:
    """A guide is poor for models that drop its influential terms, so each such group gets its own."""
    size = likelihood.size
    held = guide.parameters[:, :size] != 0
    if len(guide) > 1 or guide.trouble[0] or len(active) < FEWEST_FOLLOWERS**2 or (active & ~held).any():
        return _guided(guide, active)
    variances = invert(guide.information[:, :size, :size], held)[0].diagonal(0, 1, 2)
    is_slight = held & (guide.parameters[:, :size] ** 2 < INFLUENTIAL**2 * variances)
    _, first, leader = np.unique(
        np.packbits(active | is_slight, axis=1), axis=0, return_index=True, return_inverse=True
    )
    if len(first) * FEWEST_FOLLOWERS > len(active):
        return _guided(guide, active)
    fuller = active[first] | is_slight
    guides = on_the_data(likelihood, fuller).climb(
        np.arange(len(first)), _guided(guide, fuller), ROUGH_TOLERANCE
    )
    return _guided(guides.take(leader), active)


def _guided(guide: Optimum | Fits, active: Bools) -> Floats:
    """Where the guide's quadratic approximation puts each model's maximum."""
    count, size = active.shape
    parameters = np.broadcast_to(guide.parameters[:, :size], active.shape)
    information = np.broadcast_to(guide.information[:, :size, :size], (count, size, size))
    shift, is_concave = solve(information, times(information, parameters * ~active), active)
    return np.asarray((parameters + np.where(is_concave[:, None], shift, 0)) * active)


def _best(first: Optimum, owner: Ints, others: Optimum) -> Optimum:
    both = Optimum._make(map(np.concatenate, zip(first, others, strict=True)))
    return both.take(best_of(np.append(np.arange(len(first.value)), owner), both.value, both.converged))


def _fits(best: Optimum, active: Bools) -> Fits:
    trouble = flag(~best.converged, Trouble.UNCONVERGED)
    k = active.sum(axis=1, dtype=float)
    return Fits(best.value, k, trouble, best.parameters, best.information, np.zeros((len(k), 0)))
