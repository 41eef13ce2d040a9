"""Fits a whole candidate set, in chunks that never depend on cores or shards."""

from dataclasses import replace
from itertools import combinations
from typing import cast

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.design.blueprint import Blueprint
from akaike.design.candidates import Candidates
from akaike.design.subsets import Subsets
from akaike.fitting.batch import Batch, Sample, observed_sample
from akaike.fitting.linear.doubling import Doubling
from akaike.fitting.linear.least_squares import moments, profile_loglik
from akaike.fitting.records import Fits, Trouble, bare_fits, join_shards
from akaike.fitting.routes import fit_from
from akaike.fitting.solver import batch_of, fit_batch
from akaike.fitting.starts import nearest, off_boundary
from akaike.fitting.troubles import alias_floor, flag, without_aliased
from akaike.parallel import in_parallel, pieces

MOST_MODELS = 1024
MOST_CELLS = 1 << 21
NESTING_SLACK = 1e-3
FEWEST_ROWS_TO_SHARE = 5000  # smaller fits hold the interpreter's lock nearly all the time


def fit_candidates(candidates: Candidates, shard: int = 0, shards: int = 1, threads: int = 1) -> Fits:
    """One shard's models. Joined in order, the shards give every candidate."""
    subsets, blueprint = candidates.subsets, candidates.blueprints[0]
    nothing = bare_fits(np.zeros(0), np.zeros(0), np.zeros(0, dtype=np.uint8))
    if subsets is None:
        return nothing if shard else _fit_named(candidates, threads)
    if blueprint.is_least_squares:
        return nothing if shard else _fit_by_doubling(subsets, blueprint)
    chunks = pieces(len(subsets), chunk_size(blueprint))
    chunks = chunks[len(chunks) * shard // shards : len(chunks) * (shard + 1) // shards]
    guide = pilot_fit(blueprint) if chunks else None

    def fit_chunk(chunk: slice) -> Fits:
        indices = np.arange(chunk.start, chunk.stop)
        batch = batch_of(blueprint, subsets.included(indices))
        fits = fit_batch(batch, guide)
        if not blueprint.is_glm:
            return _mend_subsets(batch, fits, subsets.without_one_term(indices))
        return fits if blueprint.mean.splines else replace(fits, information=fits.information[:, :0, :0])

    return join_shards([nothing, *in_parallel(fit_chunk, chunks, threads)])


def chunk_size(blueprint: Blueprint) -> int:
    cells = blueprint.layout.size**2
    if blueprint.groupings or blueprint.mean.splines:
        cells = max(cells, len(blueprint.fitted))
    # With many rows a few models already keep a core busy, and smaller chunks share out better.
    by_rows = max(128, 16 * MOST_CELLS // len(blueprint.fitted))
    return max(1, min(MOST_MODELS, MOST_CELLS // cells, by_rows))


def pilot_fit(blueprint: Blueprint) -> Fits | None:
    """The model with every unpenalised term, from which the subsets start."""
    if blueprint.mean.splines:
        return None
    batch = batch_of(blueprint, blueprint.every_term)
    # A sub-model may use a column that the full model had to drop.
    return None if without_aliased(batch)[1].any() else fit_batch(batch)


def subset_logliks(subsets: Subsets, blueprint: Blueprint, sample: Sample) -> tuple[Floats, Ints, Ints]:
    """For least squares: the kernel, the trouble and the columns lost, as subsets by replicates."""
    grams = moments(blueprint, sample).grams
    residual, aliased = Doubling(subsets, blueprint.mean, grams, alias_floor(blueprint.mean)).residual_sums()
    return *profile_loglik(residual, grams[:, -1, -1], sample.sizes), aliased


def parameter_counts(subsets: Subsets, blueprint: Blueprint) -> Ints:
    """Each subset's k, before any aliasing."""
    widths = blueprint.mean.widths
    return subsets.totals(widths) + np.int16(blueprint.layout.size - widths.sum())


def _fit_by_doubling(subsets: Subsets, blueprint: Blueprint) -> Fits:
    loglik, trouble, lost = subset_logliks(subsets, blueprint, observed_sample(blueprint))
    loglik += batch_of(blueprint, blueprint.every_term).constant()
    k = np.asarray(parameter_counts(subsets, blueprint) - lost[:, 0], np.float32)  # exact, in half the memory
    return bare_fits(loglik[:, 0], cast(Floats, k), trouble[:, 0] | flag(lost[:, 0] > 0, Trouble.ALIASED))


def _mend_subsets(batch: Batch, fits: Fits, simpler: Ints) -> Fits:
    """Restarts each model that fits worse than one nested in it from that one, until none does."""
    batch, is_aliased = without_aliased(batch)
    is_plain = ~batch.active[:, batch.blueprint.layout.smooth].any(axis=1)
    tried = np.full(len(fits), -np.inf)
    while simpler.size:
        logliks = np.append(np.where(fits.is_sound & is_plain, fits.loglik, -np.inf), -np.inf)
        best = simpler[np.arange(len(fits)), logliks[simpler].argmax(axis=1)]
        behind = np.flatnonzero(is_plain & (logliks[best] > np.maximum(logliks[:-1], tried) + NESTING_SLACK))
        if not behind.size:
            break
        tried[behind] = logliks[best[behind]]
        start = fits.parameters[best[behind]] * batch.active[behind]
        fits = fits.improved(behind, _restart(batch.take(behind), start))
    return replace(fits, trouble=fits.trouble | flag(is_aliased, Trouble.ALIASED))


def _restart(batch: Batch, start: Floats) -> Fits:
    return fit_from(batch, [start, off_boundary(batch.blueprint, start) * batch.active])


def _fit_named(candidates: Candidates, threads: int) -> Fits:
    batches = [batch_of(blueprint, blueprint.every_term) for blueprint in candidates.blueprints]
    fits = in_parallel(fit_batch, batches, threads if candidates.n > FEWEST_ROWS_TO_SHARE else 1)
    searched = [i for i, b in enumerate(candidates.blueprints) if not (b.is_least_squares or b.mean.splines)]
    searched.sort(key=lambda index: batches[index].blueprint.layout.size)
    for simpler, fuller in combinations(searched, 2):
        small, large = fits[simpler], fits[fuller]
        is_behind = not large.is_sound[0] or small.loglik[0] > large.loglik[0] + NESTING_SLACK
        if is_behind and small.is_sound[0] and candidates.is_nested(simpler, fuller):
            batch, is_aliased = without_aliased(batches[fuller])
            again = _restart(batch, _carried_over(batches[simpler].blueprint, small.parameters, batch))
            again = replace(again, trouble=again.trouble | flag(is_aliased, Trouble.ALIASED))
            fits[fuller] = large.improved(np.zeros(1, dtype=np.intp), again)
    return join_shards(fits)


def _carried_over(source: Blueprint, parameters: Floats, batch: Batch) -> Floats:
    """A nested model's fit, in the parameters of a fuller one."""
    target, start = batch.blueprint, np.zeros(batch.active.shape)
    for part in ("mean", "zero"):
        predictor = parameters[:, getattr(source.layout, part)] @ getattr(source.fitted, part).T
        place = getattr(target.layout, part)
        start[:, place] = nearest(getattr(target.fitted, part), predictor, batch.active[:, place])
    start[:, target.layout.shape.start :] = parameters[:, source.layout.shape.start :]
    return start
