"""The whole selection, repeated on replicates of the data."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits, join_shards
from akaike.boundary.model import FittedModel
from akaike.boundary.replicates import Replicates, Resamplable, Shortcut
from akaike.parallel import in_parallel, pieces
from akaike.ranking.rank import criterion_of
from akaike.ranking.records import Ranking
from akaike.resampling.records import Effort

Result = TypeVar("Result")
MOST_CELLS = 1 << 19
MOST_REPLICATES = 250
PIECE_SECONDS = 0.5
MOST_COPIED = 25  # replicates that share one copied data set; more would need more copies of each group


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
        counts: Sequence[int] = (),  # of each job's replicates, if not the effort's
    ) -> list[list[Result]]:
        """Runs `work` on each piece of each job's replicates."""
        by_memory = MOST_CELLS // max(len(self.candidates.table), len(self.candidates))
        by_time = effort.replicates * jobs * PIECE_SECONDS / max(effort.seconds, PIECE_SECONDS)
        size, counts = min(most, by_memory, math.ceil(by_time)), counts or [effort.replicates] * jobs
        tasks = [(job, part) for job, count in enumerate(counts) for part in pieces(count, size)]
        seconds = effort.seconds * sum(counts) / max(effort.replicates * jobs, 1)
        results: list[list[Result]] = [[] for _ in range(jobs)]
        for done, result in enumerate(in_parallel(lambda task: work(*task), tasks, self.threads, seconds)):
            results[tasks[done][0]].append(result)
            if self.progress:
                self.progress(name, done + 1, len(tasks))
        return results

    @cached_property
    def space(self) -> Resamplable:
        """The global model's."""
        return cast(Resamplable, self.whole.space)

    @cached_property
    def shortcut(self) -> Shortcut | None:
        subsets = self.candidates.subsets
        return self.space.shortcut(subsets, self.whole) if subsets else None

    def scores(self, replicates: Replicates, effort: Effort) -> Floats:
        """Candidates by replicates, infinite where a model is not ranked."""
        if self.shortcut and (self.shortcut.is_exact or effort.method == "quadratic"):
            criterion, sizes = criterion_of(self.ranking), self.space.sizes(replicates.sample)
            loglik, k = self.shortcut.logliks(replicates)
            loglik *= -2 / criterion.c_hat
            loglik += criterion.penalty(k, sizes if np.ptp(sizes) else sizes[0])
            return loglik
        count = len(replicates.sample)
        index, replicate = np.divmod(np.arange(len(self.candidates) * count), count)
        return self.exact_scores(index, replicate, replicates).reshape(-1, count)

    def exact_scores(self, index: Ints, replicate: Ints, replicates: Replicates) -> Floats:
        fits, sizes = self.refit(index, replicate, replicates), self.space.sizes(replicates.sample)[replicate]
        scores = criterion_of(self.ranking).score(fits.loglik, fits.k, sizes, fits.is_sound)
        scores[list(self.candidates.repeats(fits, index))] = np.inf
        return scores

    def refit(self, index: Ints, replicate: Ints, replicates: Replicates) -> Fits:
        """Each of these candidates on its replicate."""
        places, parts = [], []
        for at, space, included in self.candidates.batches(index):
            guides = self.fits.take(index[at])
            parts.append(cast(Resamplable, space).refit(included, replicate[at], replicates, guides))
            places.append(at)
        return parts[0] if len(parts) == 1 else join_shards(parts).take(np.argsort(np.concatenate(places)))

    def refit_each(self, model: FittedModel, replicates: Replicates) -> Fits:
        """One model, on every replicate."""
        everyone = np.arange(len(replicates.sample))
        included, guides = model.included[everyone * 0], model.fit.take(everyone * 0)
        return cast(Resamplable, model.space).refit(included, everyone, replicates, guides)
