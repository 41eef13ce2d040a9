"""Fits a batch: decides where each search begins, and when to try again."""

from dataclasses import replace

import numpy as np

from akaike.arrays import Bools, Floats, Ints, any_of
from akaike.boundary.fits import Fits, Trouble, flag, join_shards
from akaike.boundary.replicates import Sample
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import Aim, Batch, multiplied, observed_sample
from akaike.kinds.regression.fitting.linear.least_squares import fit_least_squares
from akaike.kinds.regression.fitting.routes import fit_from
from akaike.kinds.regression.fitting.starts import (
    cold_starts,
    edge_start,
    off_boundary,
    projected,
    with_deviations,
)
from akaike.kinds.regression.fitting.troubles import without_aliased

RUNAWAY = Trouble.SEPARATED | Trouble.PART_AT_LIMIT
SMALL_WORK = 1_000_000  # rows by columns squared, for each set of smooths


def batch_of(
    blueprint: Blueprint, included: Bools, sample: Sample | None = None, replicate: Ints | None = None
) -> Batch:
    """Models of the data or, given a sample, rough ones of its replicates."""
    replicate = np.zeros(len(included), dtype=np.intp) if replicate is None else replicate
    own = observed_sample(blueprint) if sample is None else multiplied(blueprint, sample)
    aim = Aim.RESULT if sample is None else Aim.LIKELIHOOD
    return Batch(blueprint, blueprint.active(included), own, replicate, aim)


def fit_batch(batch: Batch, guide: Fits | None = None) -> Fits:
    """`guide` is a fit to start from, for the whole batch or for each model, that holds all its terms."""
    batch, is_aliased = without_aliased(batch)
    groups = _by_smooths(batch)
    if len(groups) == 1:
        fits = _fit_alike(batch, guide)
    else:
        guides = [guide if guide is None or len(guide) == 1 else guide.take(group) for group in groups]
        parts = [_fit_alike(batch.take(group), own) for group, own in zip(groups, guides, strict=True)]
        fits = join_shards(parts).take(np.argsort(np.concatenate(groups)))
    return replace(fits, trouble=fits.trouble | flag(is_aliased, Trouble.ALIASED))


def plain_fit(batch: Batch) -> Fits:
    """Without the random effects and the penalised columns."""
    blueprint, active = batch.blueprint, batch.active.copy()
    active[:, blueprint.slices.mean] &= ~blueprint.mean.is_penalised
    active[:, blueprint.slices.random.start :] = False
    batch = replace(batch, active=active)
    return fit_least_squares(batch) if blueprint.has_closed_form else fit_from(batch, cold_starts(batch))


def _by_smooths(batch: Batch) -> list[Ints]:
    """Apart, models skip the smooths that they lack. Together, small ones share each step's overhead."""
    blueprint, firsts = batch.blueprint, np.unique(batch.blueprint.mean.term_of_penalty, return_index=True)[1]
    held = batch.active[:, blueprint.slices.smooth.start + firsts]
    if len(batch) * len(blueprint.matrices) * len(blueprint.mean) ** 2 < SMALL_WORK * 2 ** held.shape[1]:
        held = any_of(held)[:, None]
    kinds = held @ (1 << np.arange(held.shape[1]))
    return [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]


def _fit_alike(batch: Batch, guide: Fits | None) -> Fits:
    """For models that all have smooths, or all have none."""
    blueprint = batch.blueprint
    if blueprint.has_closed_form and not batch.has_latent:
        return fit_least_squares(batch)
    if guide is None or not (batch.is_rough or np.all(guide.is_sound & ~guide.has(RUNAWAY | Trouble.RIDGE))):
        return _fit_afresh(batch, [])
    start = _guided_start(batch, guide)
    if _has_many_optima(batch):
        return _fit_afresh(batch, [start])
    hint = guide.information if guide.information.size and not guide.trouble.any() else None
    # A sub-model can be separated only if the guide is, but its other parts can always run away.
    fits = fit_from(batch, [start], hint, may_run_away=blueprint.has_further_parts)
    if (doubtful := np.flatnonzero(~fits.is_sound | fits.has(Trouble.PART_AT_LIMIT))).size:
        fits = fits.improved(doubtful, _fit_afresh(batch.take(doubtful), []))
    return fits


def _has_many_optima(batch: Batch) -> bool:
    zero, is_inflated = batch.blueprint.zero, batch.blueprint.distribution.zero_part == "zero inflation"
    return is_inflated and zero is not None and bool(zero.terms) and not batch.is_rough


def _guided_start(batch: Batch, guide: Fits) -> Floats:
    parameters = guide.parameters[:, : batch.blueprint.slices.size]
    if guide.information.size and np.any((parameters != 0) & ~batch.active):
        return projected(batch, parameters, guide.information)
    return off_boundary(batch.blueprint, np.broadcast_to(parameters, batch.active.shape)) * batch.active


def _fit_afresh(batch: Batch, starts: list[Floats]) -> Fits:
    blueprint, inherited = batch.blueprint, np.zeros(len(batch), dtype=np.uint8)
    if batch.has_latent:
        plain = plain_fit(batch)
        starts = starts + with_deviations(batch, plain.parameters)
        if blueprint.distribution.zero_part == "zero inflation":
            starts += with_deviations(batch, cold_starts(batch)[1])[:1]
        # Penalised terms can neither stop a coefficient from running away nor cause it to.
        inherited |= plain.trouble & np.uint8(Trouble.SEPARATED | Trouble.EXACT)
    else:
        starts = starts + cold_starts(batch)
    fits = fit_from(batch, starts, may_run_away=not batch.has_latent or blueprint.has_further_parts)
    if _has_many_optima(batch):
        patterns = np.unique(batch.active[:, blueprint.slices.zero], axis=0, return_inverse=True)[1]
        for alike in (np.flatnonzero(patterns == pattern) for pattern in np.unique(patterns)):
            if (start := edge_start(batch.take(alike), fits.parameters[alike])) is not None:
                fits = fits.improved(alike, fit_from(batch.take(alike), [start]))
    return replace(fits, trouble=fits.trouble | inherited)
