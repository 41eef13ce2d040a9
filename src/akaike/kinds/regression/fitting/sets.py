"""Fits a whole candidate set, in chunks that never depend on cores or shards."""

from dataclasses import replace
from typing import cast

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits, Trouble, bare_fits, join_shards
from akaike.design.subsets import Subsets
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import Sample, observed_sample
from akaike.kinds.regression.fitting.cost import fit_seconds
from akaike.kinds.regression.fitting.linear.doubling import Doubling
from akaike.kinds.regression.fitting.linear.least_squares import moments, profile_loglik
from akaike.kinds.regression.fitting.solver import batch_of, fit_batch
from akaike.kinds.regression.fitting.troubles import alias_floor, flag, without_aliased
from akaike.parallel import in_parallel, pieces

FEWEST_MODELS, MOST_MODELS = 64, 1024
MOST_CELLS = 1 << 21
CHUNK_SECONDS = 0.15
COLD_START = 4  # times the cost of a warm one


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
        fits = fit_batch(batch_of(blueprint, subsets.included(np.arange(chunk.start, chunk.stop))), guide)
        is_cheap_to_redo = blueprint.is_glm and not blueprint.mean.splines
        return replace(fits, information=fits.information[:, :0, :0]) if is_cheap_to_redo else fits

    seconds = len(subsets) * fit_seconds(blueprint, 0.5) / shards
    return join_shards([nothing, *in_parallel(fit_chunk, chunks, threads, seconds)])


def chunk_size(blueprint: Blueprint) -> int:
    """Small enough to bound the memory and to share out, and large enough to repay each step's overhead."""
    cells = blueprint.layout.size**2
    if blueprint.groupings or blueprint.mean.splines:
        cells = max(cells, len(blueprint.fitted))
    by_time = max(FEWEST_MODELS, int(CHUNK_SECONDS / fit_seconds(blueprint, 0.5)))
    return max(1, min(MOST_MODELS, MOST_CELLS // cells, by_time))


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


def _fit_named(candidates: Candidates, threads: int) -> Fits:
    batches = [batch_of(blueprint, blueprint.every_term) for blueprint in candidates.blueprints]
    seconds = COLD_START * sum(fit_seconds(blueprint, 1) for blueprint in candidates.blueprints)
    return join_shards(
        list(in_parallel(fit_batch, batches, threads if seconds > CHUNK_SECONDS else 1, seconds))
    )
