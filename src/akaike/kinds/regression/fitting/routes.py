"""Takes a batch from its starts to its fits, by the likelihood that its models need.

Laplace's approximation is imported where it is used, since it loads scipy.sparse and few runs need it.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits, Trouble, best_of, flag
from akaike.kinds.regression.fitting import single_precision
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.direct import DirectLikelihood
from akaike.kinds.regression.fitting.troubles import boundaries, separation
from akaike.solvers.newton import Optimum, maximise

if TYPE_CHECKING:
    from akaike.kinds.regression.fitting.laplace.likelihood import LaplaceLikelihood


def fit_from(
    batch: Batch, starts: Sequence[Floats], hint: Floats | None = None, may_run_away: bool = True
) -> Fits:
    """The best that each model reaches from its starts. `hint` approximates their information."""
    blueprint, slices = batch.blueprint, batch.blueprint.slices
    owner, stacked = np.tile(np.arange(len(batch)), len(starts)), np.concatenate(starts)
    k, edf = batch.active.sum(axis=1, dtype=float), np.zeros((len(batch), 0))
    if batch.active[:, slices.smooth].any():
        optimum, edf, mean_df = _maximise_penalised(batch, stacked, owner, hint)
        k = mean_df + batch.active[:, slices.zero.start : slices.smooth.start].sum(axis=1)
    else:
        tries = batch.take(owner)
        if single_precision.suits(tries):
            optimum = single_precision.maximise_quickly(tries, stacked)
        else:
            optimum = _maximise(tries, stacked, tries.active, hint)
        if len(starts) > 1:
            optimum = optimum.take(best_of(owner, optimum.value, optimum.converged))
    trouble = flag(~optimum.converged, Trouble.UNCONVERGED) | boundaries(blueprint, optimum.parameters)
    if may_run_away and not batch.is_rough:
        trouble |= separation(batch, optimum.parameters)
    return Fits(optimum.value + batch.constant(), k, trouble, optimum.parameters, optimum.information, edf)


def _maximise(batch: Batch, start: Floats, free: Bools, hint: Floats | None = None) -> Optimum:
    if not batch.active[:, batch.blueprint.slices.random].any():
        return maximise(DirectLikelihood(batch), start, free, batch.tolerance)
    return integrated_likelihood(batch).maximise(start, free, hint)


def integrated_likelihood(batch: Batch) -> "LaplaceLikelihood":
    from akaike.kinds.regression.fitting.laplace.likelihood import LaplaceLikelihood
    from akaike.kinds.regression.fitting.laplace.quadrature import QuadratureLikelihood

    is_exact = batch.blueprint.integrates_exactly(batch.is_rough)
    return (QuadratureLikelihood if is_exact else LaplaceLikelihood)(batch)


def _maximise_penalised(
    batch: Batch, starts: Floats, owner: Ints, hint: Floats | None
) -> tuple[Optimum, Floats, Floats]:
    """REML fixes the curves; the likelihood is then that of the model with those curves as an offset."""
    from akaike.kinds.regression.fitting.laplace.smoothing import choose_smoothness

    blueprint, slices = batch.blueprint, batch.blueprint.slices
    smoothed, edf, mean_df = choose_smoothness(batch, starts, owner, hint)
    free = np.zeros_like(batch.active)
    scale = slice(slices.shape.start, slices.dispersion.stop)
    free[:, scale] = batch.active[:, scale] & blueprint.family.is_scaled
    if blueprint.groupings:
        free[:, : slices.smooth.start] = batch.active[:, : slices.smooth.start]
        free[:, slices.mean] &= ~blueprint.mean.is_penalised
    final = _maximise(batch, smoothed.parameters, free)
    converged = final.converged & smoothed.converged
    return Optimum(final.parameters, final.value, smoothed.information, converged), edf, mean_df
