"""The whole selection, repeated on replicates of the data."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits, join_shards
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation.model import FittedModel
from akaike.kinds.regression.fitting.batch import Sample
from akaike.kinds.regression.fitting.linear.doubling import Doubling
from akaike.kinds.regression.fitting.sets import chunk_size, parameter_counts, subset_logliks
from akaike.kinds.regression.fitting.solver import batch_of, fit_batch
from akaike.kinds.regression.fitting.troubles import alias_floor
from akaike.parallel import in_parallel, pieces
from akaike.ranking.rank import criterion_of
from akaike.ranking.records import Ranking
from akaike.resampling.records import Effort
from akaike.solvers.linalg import masked, pseudo_inverse

Result = TypeVar("Result")
MOST_CELLS = 1 << 19
MOST_REPLICATES = 250
PIECE_SECONDS = 0.5
MOST_COPIED = 25  # replicates that share one copied data set; more would need more copies of each group


@dataclass(frozen=True)
class Replicates:
    """Where `units` is given, a row weight above 1 means that many separate copies of its unit."""

    sample: Sample
    units: Ints | None = None
    origin: Floats | None = None  # the global parameters that simulated responses came from

    def laid_over(self, blueprint: Blueprint) -> tuple[Blueprint, Sample]:
        weights = self.sample.weights
        if self.units is None or weights is None or not blueprint.groupings:
            return blueprint, self.sample
        most = weights.max(axis=0).astype(np.intp)
        rows = np.repeat(np.arange(len(most)), most)
        copies = np.arange(len(rows)) - np.repeat(np.cumsum(most) - most, most)
        sample = Sample(self.sample.y[:, rows], (weights[:, rows] > copies).astype(float))
        return blueprint.with_copies(rows, self.units, copies), sample


@dataclass(frozen=True)
class Reselection:
    """The criterion and c-hat stay as they were for the real data."""

    candidates: Candidates
    fits: Fits
    ranking: Ranking
    whole: FittedModel  # the global model
    seed: int
    threads: int
    progress: Callable[[str, int, int], None] | None

    def rng(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *stream])

    def in_pieces(
        self,
        name: str,
        work: Callable[[int, slice], Result],
        jobs: int,
        effort: Effort,
        most: int = MOST_REPLICATES,
    ) -> list[list[Result]]:
        """Runs `work` on each piece of each job's replicates."""
        by_memory = MOST_CELLS // max(self.candidates.n, len(self.candidates))
        by_time = effort.replicates * jobs * PIECE_SECONDS / max(effort.seconds, PIECE_SECONDS)
        parts = pieces(effort.replicates, min(most, by_memory, math.ceil(by_time)))
        tasks, results = [(job, part) for job in range(jobs) for part in parts], []
        for result in in_parallel(lambda task: work(*task), tasks, self.threads, effort.seconds):
            results.append(result)
            if self.progress:
                self.progress(name, len(results), len(tasks))
        return [results[job * len(parts) : (job + 1) * len(parts)] for job in range(jobs)]

    def scores(self, replicates: Replicates, effort: Effort) -> Floats:
        """Candidates by replicates, infinite where a model is not ranked."""
        subsets, criterion, sizes = (
            self.candidates.subsets,
            criterion_of(self.ranking),
            replicates.sample.sizes,
        )
        blueprint = self.candidates.blueprints[0]
        if subsets and (blueprint.is_least_squares or effort.method == "quadratic"):
            if blueprint.is_least_squares:
                loglik, trouble, lost = subset_logliks(subsets, blueprint, replicates.sample)
                loglik[trouble != 0] = -np.inf
            else:
                loglik, lost = self._quadratic_logliks(replicates)
            k = parameter_counts(subsets, blueprint)[:, None]
            loglik *= -2 / criterion.c_hat
            loglik += criterion.penalty(k - lost if lost.any() else k, sizes if np.ptp(sizes) else sizes[0])
            return loglik
        count = len(replicates.sample)
        index, replicate = np.divmod(np.arange(len(self.candidates) * count), count)
        scores = self.exact_scores(index, replicate, replicates).reshape(-1, count)
        scores[list(self.candidates.duplicates)] = np.inf
        return scores

    def exact_scores(self, index: Ints, replicate: Ints, replicates: Replicates) -> Floats:
        fits, sizes = self.refit(index, replicate, replicates), replicates.sample.sizes[replicate]
        return criterion_of(self.ranking).score(fits.loglik, fits.k, sizes, fits.is_sound)

    def refit(self, index: Ints, replicate: Ints, replicates: Replicates) -> Fits:
        """Each of these candidates on its replicate. Named models must come in rising order."""
        subsets, parts = self.candidates.subsets, []
        for own in (
            [np.arange(len(index))] if subsets else [np.flatnonzero(index == i) for i in np.unique(index)]
        ):
            blueprint, included = self.candidates.model(int(index[own[0]]))
            included = subsets.included(index) if subsets else included.repeat(len(own), axis=0)
            parts.append(refit(blueprint, included, replicate[own], replicates, self.fits.take(index[own])))
        return join_shards(parts)

    def refit_whole(self, replicates: Replicates) -> Fits:
        count = len(replicates.sample)
        fit = (
            self.whole.fit
            if replicates.origin is None
            else replace(self.whole.fit, parameters=replicates.origin)
        )
        included, guides = self.whole.included.repeat(count, axis=0), fit.take(np.zeros(count, dtype=np.intp))
        return refit(
            self.whole.blueprint, included, np.arange(count), replicates, guides, keeps_information=True
        )

    def _quadratic_logliks(self, replicates: Replicates) -> tuple[Floats, Ints]:
        """Fits the global model exactly, and takes each subset's loss from the curvature there."""
        assert self.candidates.subsets is not None
        blueprint, fits = self.whole.blueprint, self.refit_whole(replicates)
        mean, rest = blueprint.layout.mean, slice(blueprint.layout.mean.stop, None)
        information = masked(np.nan_to_num(fits.information), fits.parameters != 0)
        shared = information[:, mean, rest]
        profile = information[:, mean, mean] - shared @ pseudo_inverse(information[:, rest, rest]) @ shared.mT
        coefficients = fits.parameters[:, mean]
        profile *= (coefficients != 0)[:, None]  # an aliased column has none
        bordered = np.concatenate(
            [np.broadcast_to(np.eye(mean.stop), profile.shape), coefficients[:, :, None]], axis=2
        )
        floor = alias_floor(blueprint.mean) / blueprint.mean.unit**2
        doubling = Doubling(self.candidates.subsets, blueprint.mean, bordered.mT @ profile @ bordered, floor)
        wald, aliased = doubling.residual_sums()
        wald, sizes = np.maximum(wald, 0, out=wald), replicates.sample.sizes
        # A dispersion takes up what a dropped term explained, as in least squares.
        if blueprint.family.shapes:
            wald = sizes * np.log1p(wald / sizes)
        wald[:, ~fits.is_sound] = np.inf
        wald *= -0.5
        return wald, aliased


def refit(
    blueprint: Blueprint,
    included: Bools,
    replicate: Ints,
    replicates: Replicates,
    guides: Fits,
    keeps_information: bool = False,
) -> Fits:
    """Models of one blueprint, each starting from its fit to the real data."""
    blueprint, sample = replicates.laid_over(blueprint)
    parts = []
    for chunk in pieces(len(included), chunk_size(blueprint)):
        batch = batch_of(blueprint, included[chunk], sample, replicate[chunk])
        fits = fit_batch(batch, guides.take(chunk))
        parts.append(fits if keeps_information else replace(fits, information=fits.information[:, :0, :0]))
    return join_shards(parts)
