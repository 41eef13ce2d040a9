"""Refits to simulated data and to resampled groups or blocks, and a quick ranking of all subsets on them."""

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.fits import Trouble
from akaike.boundary.model import FittedModel
from akaike.boundary.replicates import Replicates, Shortcut, Units, as_copies
from akaike.design.matrix import Design
from akaike.design.subsets import Subsets
from akaike.kinds.correlated.covariance.dependence import Dependence
from akaike.kinds.correlated.fitting.fitter import Fitter
from akaike.kinds.correlated.fitting.profile import Models, maximum
from akaike.kinds.correlated.fitting.working import Moments, WorkingModel
from akaike.kinds.regression.fitting.linear.doubling import Doubling
from akaike.kinds.regression.fitting.linear.subsets import parameter_counts
from akaike.kinds.regression.fitting.solver import RUNAWAY
from akaike.kinds.regression.fitting.troubles import ALIASED_SHARE, without_aliased
from akaike.kinds.regression.quadratic import doubling_seconds

BLOCKS = {"time": "consecutive times", "space": "neighbouring points", "tree": "related species"}
FEWEST_UNITS, MOST_BLOCKS = 5, 20
LOOSE_TOLERANCE, LOOSE_POINTS = 0.1, 4
WELL_KNOWN = 0.05  # a standard error of theta that leaves no need to estimate it again
NEAR = 0.15  # in theta
REFITTED_SHARE, MANY = 0.3, 30  # the noise baseline refits its upper tail exactly, so many at a time


def units_of(dependence: Dependence) -> Units:
    """Whole groups if there are enough, and otherwise blocks that are far longer than a step within them."""
    places = dependence.places
    correlation, groups = places.correlation, places.group[places.of_row]
    choices = [(groups, correlation.group), *((g.codes, g.group) for g in dependence.groupings)]
    for codes, group in sorted(choices, key=lambda choice: choice[0].max()):
        is_whole = len(np.unique(groups * (codes.max() + 1) + codes)) == len(places.sizes)
        if is_whole and codes.max() + 1 >= FEWEST_UNITS:
            return Units(
                str(group), codes, group.columns[0] if len(group.columns) == 1 else "", may_split=False
            )
    count = int(np.clip(np.sqrt(places.sizes.max()).round(), FEWEST_UNITS, MOST_BLOCKS))
    return Units(BLOCKS[correlation.along], places.blocks_of_rows(count), may_split=False)


def fitter_for(fitter: Fitter, replicates: Replicates) -> Fitter:
    """A unit that is drawn again gets rows of its own, which are independent of those already there."""
    blueprint, dependence, sample = fitter.blueprint, fitter.dependence, replicates.sample
    if sample.weights is not None and sample.weights.max() > 1:
        rows, copies, sample = as_copies(sample.y, sample.weights)
        units = rows if replicates.units is None else replicates.units
        blueprint = blueprint.with_copies(rows, units, copies)
        dependence = Dependence(dependence.places.with_copies(rows, copies), blueprint)
    return type(fitter)(blueprint, dependence, sample)


def shortcut(fitter: Fitter, subsets: Subsets, whole: FittedModel) -> Shortcut | None:
    """Every subset by generalised least squares in the working model, at one theta or the best of three.

    For a simulated response that is the global model's own estimate. For resampled rows they lie between the
    data's global model and its smallest, since theta takes up what a dropped term explained.
    """
    blueprint, dependence = fitter.blueprint, fitter.dependence
    if any(term.part for term in subsets.terms):
        return None
    if dependence.is_latent and (not whole.included.all() or whole.fit.has(RUNAWAY | Trouble.ALIASED)[0]):
        return None
    own = whole.fit.parameters[:, fitter.theta]
    towards = fitter.fit(subsets.included(np.zeros(1, dtype=np.intp))).parameters[:, fitter.theta] - own
    anchors = own + towards * np.array([[0], [0.5], [1]]) if np.any(np.abs(towards) > NEAR) else own
    columns = without_aliased(fitter.batch(whole.included))[0].active[:, blueprint.slices.mean]
    is_well_known = np.all(whole.fit.information[0, fitter.theta, fitter.theta] > WELL_KNOWN**-2)
    k = (parameter_counts(subsets, blueprint) + dependence.random.start)[:, None]

    def logliks(replicates: Replicates) -> tuple[Floats, Ints]:
        origin = whole.fit.parameters if replicates.origin is None else replicates.origin
        working = fitter_for(fitter, replicates).working(origin)
        everyone = np.arange(working.count)
        if replicates.sample.weights is not None:
            moments = working.moments(np.broadcast_to(anchors, (working.count, *anchors.shape)), everyone)
        elif is_well_known:
            moments = working.unpacked(working.of_every_replicate(origin[:, fitter.theta]).swapaxes(0, 1))
        else:
            start = dependence.inside(origin[:, fitter.theta]).repeat(working.count, axis=0)
            models = Models(
                columns[everyone * 0], np.ones(start.shape, dtype=bool), everyone, LOOSE_TOLERANCE
            )
            moments = Moments(
                maximum(working, models, start, LOOSE_POINTS)[1][:, None], np.zeros((working.count, 1))
            )
        best, lost = _best_logliks(subsets, blueprint.mean, working, moments)
        return best, k - lost if lost.any() else k

    each = dependence.seconds * (1 + 3 * dependence.is_latent) + doubling_seconds(subsets, blueprint)
    return Shortcut(logliks, len(anchors) * each + REFITTED_SHARE * fitter.seconds(MANY), is_exact=False)


def _best_logliks(
    subsets: Subsets, design: Design, working: WorkingModel, moments: Moments
) -> tuple[Floats, Ints]:
    """Over the values of theta, with the columns lost to aliasing, as subsets by replicates."""
    best = np.full((len(subsets), working.count), -np.inf)
    for grams, log_determinant in zip(moments.grams.swapaxes(0, 1), moments.log_determinant.T, strict=True):
        size = np.maximum(grams.diagonal(0, 1, 2)[:, :-1].mean(axis=1), 1e-300)
        doubling = Doubling(subsets, design, grams / size[:, None, None], 10 * ALIASED_SHARE)
        residual, lost = doubling.residual_sums()
        best = np.fmax(best, working.loglik(residual * size, log_determinant, working.sizes))
    return best, lost
