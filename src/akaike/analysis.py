"""One analysis, from its model frame on. The workflow and `compare` both go through this.

Each stage is computed on first use. Its code is imported then too, since every workflow job pays for imports.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits, join_shards
from akaike.parallel import numerics

if TYPE_CHECKING:
    from akaike.averaging.records import Averages
    from akaike.averaging.stage import Averaging
    from akaike.checks.records import Checks
    from akaike.conclusion import Repairs
    from akaike.config.settings import Settings
    from akaike.fitting.records import Shard
    from akaike.fitting.settling import Settlement
    from akaike.frame.records import Frame
    from akaike.ranking.records import Ranking
    from akaike.repairs.records import Search
    from akaike.repairs.trials import Trials
    from akaike.resampling.records import Resampling

Progress = Callable[[str, int, int], None]  # what is running, how much is done, and of how much
REPEATED = ("baseline", "stability")  # the resampling analyses that a repaired verdict quotes


class Analysis:
    def __init__(
        self,
        settings: Settings,
        frame: Frame,
        threads: int = 1,
        progress: Progress | None = None,
        shards: Sequence[Shard] = (),
        ranking: Ranking | None = None,
    ) -> None:
        self.settings, self.frame, self.threads, self.progress = settings, frame, threads, progress
        self._shards = shards
        self.is_repeat = False  # under repairs, when only the verdict quotes its resampling
        if ranking is not None:
            self.ranking = ranking

    @cached_property
    @numerics()
    def candidates(self) -> Candidates:
        """As written."""
        return Candidates(self.frame.specs, self.frame.constraints, self.frame.table)

    def validate(self) -> None:
        """Raises whatever can be found wrong without fitting."""
        from akaike.ranking.criteria import check_criterion

        check_criterion(self.settings.criterion, self.candidates)

    @cached_property
    @numerics()
    def settlement(self) -> Settlement:
        from akaike.fitting.settling import settle

        if "ranking" in vars(self):
            return self.ranking.settlement
        if self._shards:
            return self._shards[0].settlement
        return settle(self.candidates, self.settings.criterion, self.settings.seed)

    @cached_property
    @numerics()
    def settled(self) -> Candidates:
        """The candidates that are fitted: those written, unless the defaults changed their family."""
        return self.candidates.respecified(self.settlement.specs)

    @numerics()
    def fit_shard(self, shard: int, shards: int) -> Shard:
        from akaike.fitting.records import Shard
        from akaike.fitting.sets import fit_candidates

        return Shard(self.settlement, fit_candidates(self.settled, shard, shards, self.threads))

    @cached_property
    def _first_fits(self) -> Fits:
        return join_shards([shard.fits for shard in self._shards or [self.fit_shard(0, 1)]])

    @cached_property
    @numerics()
    def fits(self) -> Fits:
        from akaike.fitting.restarts import with_restarts

        if "ranking" in vars(self):
            return self.ranking.restarts.applied_to(self._first_fits)
        return with_restarts(self.settled, self._first_fits)

    @cached_property
    @numerics()
    def ranking(self) -> Ranking:
        from akaike.fitting.records import Restarts
        from akaike.ranking.rank import rank

        restarts = Restarts.between(self._first_fits, self.fits)
        return rank(self.settled, self.fits, self.settings, self.settlement, restarts)

    @cached_property
    def _trials(self) -> Trials:
        from akaike.repairs.trials import Trials

        return Trials(self.settings, self.frame, self.ranking)

    @cached_property
    @numerics()
    def search(self) -> Search:
        """For repairs. Under `repairs: false` it still informs the checks."""
        from akaike.ranking.rank import global_model
        from akaike.repairs.search import search_repairs

        if "checks" in vars(self):
            return self.checks.search
        return search_repairs(self._trials, global_model(self.settled, self.ranking))

    @cached_property
    @numerics()
    def checks(self) -> Checks:
        from akaike.checks.run import run_checks

        return run_checks(self.settled, self.fits, self._trials, self.search)

    @cached_property
    @numerics()
    def repaired(self) -> Analysis | None:
        """The same analysis under the adopted repairs, if there are any."""
        if not self.settings.repairs or not self.search.adopted:
            return None
        from akaike.repairs.records import Search
        from akaike.repairs.repeat import repaired_inputs

        settings, frame = repaired_inputs(self.settings, self.frame, self.ranking, self.search)
        again = Analysis(settings, frame, self.threads, self.progress)
        again.search = Search(self.search.searched, unrepaired=self.search.unrepaired)
        again.is_repeat = True
        return again

    @cached_property
    def repairs(self) -> Repairs:
        from akaike.conclusion import Repaired, Repairs

        again = self.repaired
        if again is None:
            return Repairs(self.search, is_on=self.settings.repairs)
        return Repairs(self.search, Repaired(again.ranking, again.checks, again.averages, again.resampling))

    @cached_property
    def supported(self) -> dict[str, bool]:
        """For each term as written that can be judged: whether the verdict supports it, after any repair."""
        from akaike.conclusion import support_after_repairs

        if self.settings.repairs and self.search.unrepaired:
            return {}
        if "repairs" in vars(self) and (done := self.repairs.repaired):
            return support_after_repairs(self.ranking, done.ranking, done.resampling, done.checks.barred)
        last = self.repaired or self
        barred = last.checks.barred if any(space.may_bar_terms for space in self.candidates.spaces) else ()
        return support_after_repairs(self.ranking, last.ranking, last.noise, barred)

    @cached_property
    @numerics()
    def resampling(self) -> Resampling:
        return self._resample(REPEATED if self.is_repeat else None, vars(self).get("noise"))

    @cached_property
    @numerics()
    def noise(self) -> Resampling | None:
        """The noise baseline, without waiting for the other resampling analyses."""
        if self.settings.resamples == 0:
            return None
        return self.resampling if "resampling" in vars(self) else self._resample(("baseline",), None)

    def _resample(self, wanted: tuple[str, ...] | None, noise: Resampling | None) -> Resampling:
        from akaike.resampling.run import resample

        return resample(
            self.settled,
            self.fits,
            self.ranking,
            self.settings,
            self.frame.strata,
            self.threads,
            self.progress,
            wanted,
            self.is_repeat,
            noise.baselines if noise else (),
        )

    @cached_property
    def averaging(self) -> Averaging:
        from akaike.averaging.stage import Averaging

        return Averaging(self.settled, self.fits, self.ranking, self.settings, self.frame, self.threads)

    @cached_property
    def averages(self) -> Averages:
        return self.averaging.averages
