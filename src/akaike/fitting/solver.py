"""Fits a batch by whichever route its models need."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.design.blueprint import Blueprint
from akaike.fitting import shortcut
from akaike.fitting.batch import Batch, Sample, observed_sample
from akaike.fitting.direct import DirectLikelihood
from akaike.fitting.least_squares import fit_least_squares
from akaike.fitting.newton import Optimum, maximise
from akaike.fitting.records import Fits, Trouble, best_of, join_shards
from akaike.fitting.starts import cold_starts, off_boundary, projected, with_spreads
from akaike.fitting.troubles import boundaries, flag, separation, without_aliased

RUNAWAY = Trouble.SEPARATED | Trouble.ZERO_PART_AT_LIMIT
SHARED_WORK = 1_000_000


def batch_of(
    blueprint: Blueprint, included: Bools, sample: Sample | None = None, replicate: Ints | None = None
) -> Batch:
    replicate = np.zeros(len(included), dtype=np.intp) if replicate is None else replicate
    return Batch(blueprint, blueprint.active(included), sample or observed_sample(blueprint), replicate)


def fit_batch(batch: Batch, guide: Fits | None = None, is_thorough: bool = True) -> Fits:
    """`guide` is a fit to start from, for the whole batch or for each model, that holds all its terms.

    A thorough fit also tries fresh starts where the likelihood may have several optima, and names separation.
    """
    batch, is_aliased = without_aliased(batch)
    held = batch.active[:, batch.blueprint.layout.smooth]
    # Apart, models skip the columns of the smooths that they lack. Together, small ones share each step's overhead.
    is_small = (
        len(batch) * len(batch.blueprint.fitted) * len(batch.blueprint.mean) ** 2
        < SHARED_WORK * 2 ** held.shape[1]
    )
    smooths, kinds = np.unique(
        held.any(axis=1, keepdims=True) if is_small else held, axis=0, return_inverse=True
    )
    if len(smooths) < 2:
        fits = _fit_alike(batch, guide, is_thorough)
    else:
        groups = [np.flatnonzero(kinds == kind) for kind in range(len(smooths))]
        parts = [_fit_alike(batch.take(group), _part(guide, group), is_thorough) for group in groups]
        fits = join_shards(parts).take(np.argsort(np.concatenate(groups)))
    return replace(fits, trouble=fits.trouble | flag(is_aliased, Trouble.ALIASED))


def _part(guide: Fits | None, models: Ints) -> Fits | None:
    return guide if guide is None or len(guide) == 1 else guide.take(models)


def _fit_alike(batch: Batch, guide: Fits | None, is_thorough: bool) -> Fits:
    """For models that all have smooths, or all have none."""
    blueprint = batch.blueprint
    has_smooths = bool(batch.active[:, blueprint.layout.smooth].any())
    if blueprint.distribution.is_linear and not blueprint.groupings and not has_smooths:
        return fit_least_squares(batch)
    if guide is None or (is_thorough and (not guide.is_sound.all() or guide.has(RUNAWAY).any())):
        return _fit_afresh(batch, [], is_thorough)
    start = _guided_start(batch, guide)
    if is_thorough and blueprint.distribution.zero_part == "zero inflation" and blueprint.zero.terms:
        return _fit_afresh(batch, [start], is_thorough)
    is_hint = guide.information.size and not has_smooths and not guide.has(~Trouble.ALIASED).any()
    # A sub-model can be separated only if the guide is, but its zero part can always vanish.
    fits = fit_from(
        batch, [start], guide.information if is_hint else None, is_thorough and bool(len(blueprint.zero))
    )
    is_doubtful = ~fits.is_sound | (is_thorough & fits.has(Trouble.ZERO_PART_AT_LIMIT))
    if (failed := np.flatnonzero(is_doubtful)).size:
        fits = fits.improved(failed, _fit_afresh(batch.take(failed), [], is_thorough))
    return fits


def _guided_start(batch: Batch, guide: Fits) -> Floats:
    size = batch.blueprint.layout.size
    parameters = guide.parameters[:, :size]
    if guide.information.size and np.any((parameters != 0) & ~batch.active):
        return projected(batch, parameters, guide.information)
    return off_boundary(batch.blueprint, np.broadcast_to(parameters, batch.active.shape)) * batch.active


def _fit_afresh(batch: Batch, starts: list[Floats], is_thorough: bool) -> Fits:
    blueprint, layout = batch.blueprint, batch.blueprint.layout
    if not batch.active[:, layout.random.start :].any():
        return fit_from(batch, starts + cold_starts(batch), finds_separation=is_thorough)
    active = batch.active.copy()
    active[:, layout.mean] &= ~blueprint.mean.is_penalised
    active[:, layout.random.start :] = False
    plain_batch = replace(batch, active=active)
    if blueprint.distribution.is_linear:
        plain = fit_least_squares(plain_batch)
    else:
        plain = fit_from(plain_batch, cold_starts(plain_batch))
    starts = starts + with_spreads(batch, plain.parameters)
    if blueprint.distribution.zero_part == "zero inflation":
        starts += with_spreads(batch, cold_starts(plain_batch)[1])[:1]
    fits = fit_from(batch, starts, finds_separation=len(blueprint.zero) > 0)
    # Penalised terms cannot stop a coefficient from running away, nor cause it to.
    inherited = plain.trouble & np.uint8(Trouble.SEPARATED | Trouble.EXACT)
    return replace(fits, trouble=fits.trouble | inherited)


def fit_from(
    batch: Batch, starts: Sequence[Floats], hint: Floats | None = None, finds_separation: bool = True
) -> Fits:
    """The best that each model reaches from its starts. `hint` approximates their information."""
    blueprint, layout = batch.blueprint, batch.blueprint.layout
    owner, stacked = np.tile(np.arange(len(batch)), len(starts)), np.concatenate(starts)
    k, edf = batch.active.sum(axis=1, dtype=float), np.zeros((len(batch), 0))
    if batch.active[:, layout.smooth].any():
        optimum, edf, mean_df = _fit_penalised(batch, stacked, owner)
        k = mean_df + batch.active[:, layout.zero.start : layout.smooth.start].sum(axis=1)
    else:
        tries = batch.take(owner)
        optimum = _climb(tries, stacked, tries.active, hint)
        if len(starts) > 1:
            best = best_of(owner, optimum.value, optimum.converged)
            optimum = Optimum(*(part[best] for part in optimum))
    trouble = flag(~optimum.converged, Trouble.UNCONVERGED) | boundaries(blueprint, optimum.parameters)
    if finds_separation:
        trouble |= separation(batch, optimum.parameters)
    return Fits(optimum.value + batch.constant(), k, trouble, optimum.parameters, optimum.information, edf)


def _climb(batch: Batch, start: Floats, free: Bools, hint: Floats | None = None) -> Optimum:
    if not batch.active[:, batch.blueprint.layout.random].any():
        if free is batch.active and shortcut.suits(batch):
            return shortcut.maximise_quickly(batch, start)
        return maximise(DirectLikelihood(batch), start, free)
    from akaike.fitting.laplace import LaplaceLikelihood  # loads scipy.sparse, which few runs need
    from akaike.fitting.quasi_newton import QuasiNewton

    size = batch.blueprint.layout.size
    return QuasiNewton(
        LaplaceLikelihood(batch), free, None if hint is None else hint[:, :size, :size]
    ).maximise(start)


def _fit_penalised(batch: Batch, starts: Floats, owner: Ints) -> tuple[Optimum, Floats, Floats]:
    """REML fixes the curves; the likelihood is then that of the same model with those curves as an offset."""
    from akaike.fitting.smoothing import choose_smoothness

    blueprint, layout = batch.blueprint, batch.blueprint.layout
    smoothed, edf, mean_df = choose_smoothness(batch, starts, owner)
    free = np.zeros_like(batch.active)
    free[:, layout.shape] = blueprint.family.is_scaled
    if blueprint.groupings:
        free[:, : layout.smooth.start] = batch.active[:, : layout.smooth.start]
        free[:, layout.mean] &= ~blueprint.mean.is_penalised
    final = _climb(batch, smoothed.parameters, free)
    return (
        Optimum(final.parameters, final.value, smoothed.information, final.converged & smoothed.converged),
        edf,
        mean_df,
    )
