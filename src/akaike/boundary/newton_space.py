"""A space whose likelihood is smooth in one vector of parameters, fitted in batches by Newton's method.

Its kind gives the likelihood. Starts, refits, aliasing, separation and covariances follow from that.
"""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from akaike.arrays import Bools, Floats, Ints, any_of
from akaike.boundary.estimates import Estimates
from akaike.boundary.fits import Fits, Trouble, bare_fits, flag, join_shards
from akaike.boundary.model import FittedModel
from akaike.boundary.quantities import Predictive
from akaike.boundary.replicates import Replicates, Resamplable, Sample, Shortcut
from akaike.design.subsets import Subsets
from akaike.parallel import pieces
from akaike.solvers.information import dependent, flat_directions, lost_directions, runs_away, times
from akaike.solvers.linalg import inverse_forms, masked, pseudo_inverse
from akaike.solvers.newton import TOLERANCE, Optimum, Point, maximise

ROUGH_TOLERANCE = 1e-3
CHORD_TOLERANCE, MOST_CHORDS = 1e-11, 14
TILE_CELLS, FEWEST_IN_A_TILE = 1 << 15, 4
MOST_CELLS = 1 << 20
SECONDS_A_CELL = 8e-9  # of a small matrix, in a batched solve


class NewtonSpace(Predictive, Resamplable):
    has_one_optimum = True
    can_run_away: Bools | bool = True  # of each parameter
    origin: Floats  # where a search begins: no predictor has an effect, and no row is near certainty

    @abstractmethod
    def active(self, included: Bools) -> Bools:
        """Models by parameters."""

    @abstractmethod
    def point(self, parameters: Floats, sample: Sample, is_curved: bool = True) -> Point:
        """The sample has one replicate, or one for each model. Only a curved point needs its information."""

    def capacity(self, sample: Sample) -> Floats:
        """The information that each replicate could give. It is singular only where columns are aliased."""
        return self.points(np.tile(self.origin, (len(sample), 1)), sample, np.arange(len(sample))).information

    def estimable(self, active: Bools, sample: Sample, replicate: Ints) -> Bools:
        """Without the columns that repeat earlier ones, as in R, so that k follows the rank."""
        capacity = self._capacity_of(sample)
        if not dependent(capacity, np.ones(capacity.shape[:2], dtype=bool)).any():
            return active
        return active & ~dependent(capacity[replicate], active)

    def boundaries(self, parameters: Floats) -> Ints:
        """Each model's troubles beyond aliasing and separation."""
        return np.zeros(len(parameters), dtype=np.uint8)

    def is_out_of_range(self, parameters: Floats) -> Bools:
        """Whether a search that stalled here did so on its way to infinity, for want of larger numbers."""
        return np.zeros(len(parameters), dtype=bool)

    @cached_property
    def data(self) -> Sample:
        return Sample(self.response.y[None])

    @cached_property
    def own_capacity(self) -> Floats:
        return self.capacity(self.data)

    def _capacity_of(self, sample: Sample) -> Floats:
        return self.own_capacity if sample is self.data else self.capacity(sample)

    @property
    def cells_in_a_point(self) -> int:
        return len(self.table)

    @cached_property
    def null_loglik(self) -> float:
        return float(self.null_model().fit.loglik[0])

    def explained_by(self, loglik: Floats) -> Floats:
        """The likelihood-ratio R²."""
        return np.asarray(-np.expm1(2 * np.minimum(self.null_loglik - loglik, 0) / self.n))

    def explained(self, included: Bools, fits: Fits) -> Floats:
        return self.explained_by(fits.loglik)

    @property
    def cells_in_a_fit(self) -> int:
        return 4 * len(self.origin) ** 2 + 1

    def points(
        self,
        parameters: Floats,
        sample: Sample | None = None,
        replicate: Ints | None = None,
        is_curved: bool = True,
    ) -> Point:
        """In tiles that stay in the processor's cache."""
        parts, size = [], max(FEWEST_IN_A_TILE, TILE_CELLS // self.cells_in_a_point)
        for tile in pieces(len(parameters), size):
            own = self.data if sample is None or replicate is None else _taken(sample, replicate[tile])
            with np.errstate(all="ignore"):
                parts.append(self.point(parameters[tile], own, is_curved))
        return Point(*map(np.concatenate, zip(*parts, strict=True)))

    def fit(self, included: Bools, guide: Fits | None = None) -> Fits:
        active, first = self.active(included), np.zeros(len(included), dtype=np.intp)
        free = self.estimable(active, self.data, first)
        start, value = self.origin * free, np.full(len(free), np.nan)
        if guide is not None and np.all(guide.is_sound & ~guide.has(Trouble.SEPARATED)):
            known = guide.parameters[:, : len(self.origin)]
            start = np.where(self.boundaries(known)[:, None], self.origin, known) * free
            if len(guide) == 1 and not guide.trouble[0] and np.all((known != 0) | ~free):
                start, value = self._by_chords(known, free)
        trouble = flag(any_of(free != active), Trouble.ALIASED)
        if (rest := np.flatnonzero(np.isnan(value))).size:
            found = self._climb(start[rest], free[rest], self.data, first[rest], TOLERANCE)
            start[rest], value[rest] = found.parameters, found.value
            has_escaped = ~found.converged & self.is_out_of_range(found.parameters)
            trouble[rest] |= flag(~found.converged & ~has_escaped, Trouble.UNCONVERGED)
            is_separated = runs_away(found, free[rest] & self.can_run_away, self.own_capacity, self.points)
            trouble[rest] |= flag(is_separated | has_escaped, Trouble.SEPARATED)
        return bare_fits(value, free.sum(axis=1, dtype=float), trouble | self.boundaries(start), start)

    def _by_chords(self, whole: Floats, free: Bools) -> tuple[Floats, Floats]:
        """Steps with the curvature of a larger model, which cost only gradients. NaN until one has arrived.

        That model is not separated, so none of these can be.
        """
        curvature = self.points(whole).information
        inverse = pseudo_inverse(masked(curvature, free)) * free[:, None]
        trial = times(inverse, times(curvature, whole))
        best, highest = self.origin * free, np.full(len(free), -np.inf)
        value, todo = np.full(len(free), np.nan), np.arange(len(free))
        for _ in range(MOST_CHORDS):
            at = self.points(trial, is_curved=False)
            step = times(inverse[todo], at.gradient)
            gain, is_higher = 0.5 * np.vecdot(step, at.gradient), at.value > highest[todo] - 1e-9
            best[todo[is_higher]], highest[todo[is_higher]] = trial[is_higher], at.value[is_higher]
            has_arrived = is_higher & (gain < CHORD_TOLERANCE)
            value[todo[has_arrived]] = at.value[has_arrived]
            goes_on = is_higher & ~has_arrived
            todo, trial = todo[goes_on], (trial + step)[goes_on]
            if not todo.size:
                break
        return best, value

    def _climb(
        self, start: Floats, free: Bools, sample: Sample, replicate: Ints, tolerance: float
    ) -> Optimum:
        """A search that fails is made again from the origin."""

        def search(start: Floats, at: Ints) -> Optimum:
            def objective(parameters: Floats, models: Ints) -> Point:
                return self.points(parameters, sample, replicate[at[models]])

            with np.errstate(all="ignore"):
                return maximise(objective, start * free[at], free[at], tolerance)

        found = search(start, np.arange(len(free)))
        if (failed := np.flatnonzero(~found.converged & any_of(start != self.origin * free))).size:
            for kept, again in zip(found, search(self.origin[None], failed), strict=True):
                kept[failed] = again
        return found

    def refit(self, included: Bools, replicate: Ints, replicates: Replicates, guides: Fits) -> Fits:
        free, parts = self.estimable(self.active(included), replicates.sample, replicate), []
        known = guides.parameters[:, : len(self.origin)]
        is_astray = guides.has(Trouble.SEPARATED) | (self.boundaries(known) != 0)
        start = np.where(is_astray[:, None], self.origin, known)
        for at in pieces(len(free), MOST_CELLS // self.cells_in_a_fit):
            found = self._climb(start[at], free[at], replicates.sample, replicate[at], ROUGH_TOLERANCE)
            trouble = flag(~found.converged, Trouble.UNCONVERGED)
            parts.append(bare_fits(found.value, free[at].sum(axis=1, dtype=float), trouble, found.parameters))
        return join_shards(parts)

    def curvature(self, parameters: Floats, replicates: Replicates) -> Floats:
        """The information of one model on each replicate."""
        return self.points(parameters, replicates.sample, np.arange(len(parameters))).information

    def shortcut(self, subsets: Subsets, whole: FittedModel) -> Shortcut | None:
        """Each subset's loss is Wald's statistic at the global model's fit to the replicate."""
        size = len(self.origin)
        if not whole.included.all() or whole.fit.has(Trouble.SEPARATED | Trouble.ALIASED)[0]:
            return None

        def logliks(replicates: Replicates) -> tuple[Floats, Ints]:
            each = np.arange(len(replicates.sample))
            fits = self.refit(whole.included[0 * each], each, replicates, whole.fit.take(0 * each))
            information = np.nan_to_num(self.curvature(fits.parameters, replicates))
            target = times(information, fits.parameters)
            loglik, k = (
                np.empty((len(subsets), len(each))),
                np.empty((len(subsets), len(each)), dtype=np.intp),
            )
            for at in pieces(len(subsets), MOST_CELLS // (len(each) * size * size + 1)):
                active = self.active(subsets.included(np.arange(at.start, at.stop)))
                loglik[at] = 0.5 * inverse_forms(information, target, active, fits.parameters != 0)
                k[at] = active.astype(float) @ (fits.parameters != 0).T
            return np.where(fits.is_sound, loglik - 0.5 * np.vecdot(target, fits.parameters), -np.inf), k

        return Shortcut(logliks, len(subsets) * size * size * SECONDS_A_CELL + self.fit_seconds(), False)

    def estimates(self, included: Bools, fits: Fits, c_hat: float | None = None) -> Estimates:
        active, parameters = self.active(included), fits.parameters[:, : len(self.origin)]
        free = self.estimable(active, self.data, np.zeros(len(active), dtype=np.intp))
        information, aliased, runaway = masked(self.points(parameters).information, free), None, None
        if np.any(free != active):
            aliased = flat_directions(self.own_capacity, active)
        if (is_separated := fits.has(Trouble.SEPARATED)).any():
            runaway = lost_directions(information, self.own_capacity, free & self.can_run_away)
            runaway *= is_separated[:, None, None]
            rest = np.eye(len(self.origin)) - runaway
            information = rest @ information @ rest + runaway
        covariance = pseudo_inverse(information) * free[:, None] - (0 if runaway is None else runaway)
        df = np.maximum(self.n - fits.k, 1)
        return Estimates(
            included, free, parameters, covariance * (c_hat or 1), df, c_hat is not None, aliased, runaway
        )


def _taken(sample: Sample, replicate: Ints) -> Sample:
    if len(sample) == 1:
        return sample
    y = sample.y if len(sample.y) == 1 else sample.y[replicate]
    return Sample(y, None if sample.weights is None else sample.weights[replicate])
