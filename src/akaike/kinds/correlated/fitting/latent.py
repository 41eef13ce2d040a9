"""Other families, with a correlated effect on the link scale, as in glmmTMB."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Trouble, best_of, flag
from akaike.design.groupings import deviation_parameter
from akaike.kinds.correlated.fitting import laplace
from akaike.kinds.correlated.fitting.fitter import SAMPLED, Departures, Fitter
from akaike.kinds.correlated.fitting.lattice import POINTS
from akaike.kinds.correlated.fitting.profile import Models, climb, peaks
from akaike.kinds.correlated.fitting.working import ABSENT, MOST_CELLS, WorkingModel
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import ROUGH_TOLERANCE, Batch
from akaike.kinds.regression.fitting.solver import RUNAWAY, plain_fit
from akaike.kinds.regression.fitting.troubles import without_aliased
from akaike.parallel import pieces
from akaike.solvers.linalg import masked, solve
from akaike.solvers.newton import Point, maximise

STEP = 1e-3
LARGEST_ERROR, LARGEST_ERROR_A_ROW = 2.0, 0.08
HELD = Trouble.SHAPE_AT_LIMIT  # which these families do not otherwise use
HELD_DEVIATIONS = np.array([0.3, 0.7, 1.1, 1.6, 2.2])
SAME_PEAK = 0.02  # in log-likelihood
LEAST_WORKING_WEIGHT = 1e-4
ITERATIONS = 3
SECONDS_A_ROW = 5e-8


class _Peaks(NamedTuple):
    parameters: Floats
    value: Floats
    information: Floats
    has_stopped: Bools
    eta: Floats
    error: Floats  # Laplace's

    @property
    def is_false(self) -> Bools:
        """Whether the error is large enough to have raised the peak."""
        return np.asarray(~(self.error > -LARGEST_ERROR - LARGEST_ERROR_A_ROW * self.eta.shape[1]))

    @property
    def converged(self) -> Bools:
        return self.has_stopped & ~self.is_false

    def best(self, owner: Ints) -> "_Peaks":
        chosen = best_of(owner, self.value + self.is_false * self.error, self.converged)
        return _Peaks._make(field[chosen] for field in self)

    def put(self, models: Ints, others: "_Peaks") -> None:
        for field, values in zip(self, others, strict=True):
            field[models] = values


class LatentFitter(Fitter):
    def maximise(self, batch: Batch, start: Floats | None) -> tuple[Floats, Ints, Floats, Floats]:
        trouble: Ints = np.zeros(len(batch), dtype=np.uint8)
        owner: Ints = np.arange(len(batch))
        if not batch.is_rough:
            plain = plain_fit(batch)
            trouble = plain.trouble & np.uint8(RUNAWAY)
        if start is None:
            owner, start = self._starts(batch, plain.parameters)
        else:
            start = self._inside(start * self.free(batch))
        peak, is_held = self._climb(batch.take(owner), start).best(owner), np.zeros(len(batch), dtype=bool)
        if not batch.is_rough and (again := np.flatnonzero(~peak.converged)).size:
            start = np.pad(plain.parameters, [(0, 0), (0, self.size - self.blueprint.slices.size)])
            start[:, self.theta] = self.dependence.weak_start
            peak.put(again, self._climb(batch.take(again), self._inside(start[again]), is_careful=True))
            if not self.blueprint.family.shapes and (held := np.flatnonzero(peak.is_false)).size:
                peak.put(held, self._held(batch.take(held), start[held]))
                is_held[held] = True
        parameters, information = peak.parameters, peak.information
        mode = self._evaluate(batch, parameters, peak.eta, None).mode
        if not batch.is_rough:
            information = self._point(batch, parameters, mode.eta, self.free(batch))[0].information
            deviation = self.theta[self.dependence.deviation]
            is_free = ~(is_held[:, None] & (np.arange(self.size) == deviation))
            information = masked(information, is_free)
        effects = mode.eta + mode.skew - self.blueprint.eta(parameters, self.blueprint.matrices)
        kept = np.ones_like(effects) if batch.sample.weights is None else batch.each(batch.sample.weights)
        parameters[:, -SAMPLED:] = pooled(self.blueprint, effects, mode.variance, kept)
        return (
            peak.value + batch.constant(),
            trouble | flag(is_held, HELD) | flag(~peak.converged, Trouble.UNCONVERGED),
            parameters,
            information,
        )

    def scale(self, parameters: Floats) -> Floats:
        return np.ones(len(parameters))

    def mode(self, parameters: Floats) -> laplace.Mode:
        """Of each of these models or, given one, of each of the sample's replicates."""
        count = max(len(parameters), len(self.sample or ()))
        replicate = None if self.sample is None else np.arange(count)
        parameters = np.broadcast_to(parameters[:, : self.size], (count, self.size))
        batch = self.batch(self.blueprint.every_term.repeat(count, axis=0), replicate)
        with np.errstate(all="ignore"):
            return self._evaluate(
                batch, parameters, self.blueprint.eta(parameters, self.blueprint.matrices), None
            ).mode

    def working(self, parameters: Floats) -> WorkingModel:
        mode, offset = self.mode(parameters), self.blueprint.matrices.offset
        weight = np.maximum(np.abs(mode.weight), LEAST_WORKING_WEIGHT / self.blueprint.mean.unit**2)
        response = mode.eta + mode.score / weight - (0 if offset is None else offset)
        if self.sample is not None and self.sample.weights is not None:
            weight[self.sample.weights == 0] = ABSENT
        return WorkingModel(self.dependence, self.blueprint.matrices.mean, response, weight, is_rough=True)

    def departures(self, parameters: Floats) -> Departures:
        mode, fixed = self.mode(parameters), self.blueprint.eta(parameters, self.blueprint.matrices)
        return Departures(mode.eta - fixed + mode.score / np.abs(mode.weight), np.abs(mode.weight), mode=mode)

    def seconds(self, models: float) -> float:
        others = self.dependence.size + int(self.blueprint.slices.random.start) - len(self.blueprint.mean)
        each = self.dependence.seconds + SECONDS_A_ROW * self.blueprint.family.cost * len(
            self.blueprint.matrices
        )
        return ITERATIONS * (1 + others) * (4 + self.dependence.size) * each

    @cached_property
    def _pilot(self) -> WorkingModel:
        """The working model of all the terms, or of none if they separate, under a middling correlation."""
        every = self.blueprint.every_term
        if (plain := plain_fit(without_aliased(self.batch(every))[0])).has(Trouble.SEPARATED)[0]:
            plain = plain_fit(self.batch(~every))
        parameters = np.pad(plain.parameters, [(0, 0), (0, self.size - self.blueprint.slices.size)])
        parameters[:, self.theta] = self._middling
        return self.working(parameters)

    @property
    def _middling(self) -> Floats:
        scan = self.dependence.scan()
        return np.asarray(scan[len(scan) // 2, scan.shape[1] // 2, -1, 0])

    def _starts(self, batch: Batch, plain: Floats) -> tuple[Ints, Floats]:
        """Each distinct peak of the working model's likelihood, with its owner."""
        mean, working = self.blueprint.slices.mean, self._pilot
        owner, theta = peaks(working, batch.active[:, mean])
        free, first = batch.active[owner, mean], np.zeros(len(owner), dtype=np.intp)
        points = POINTS * working.is_worth_sharing(len(batch))
        found = climb(
            working, Models(free, np.ones(theta.shape, dtype=bool), first, ROUGH_TOLERANCE), theta, points
        )
        grams = working.moments(found.parameters[:, None], first, points).grams[:, 0]
        start = np.zeros((len(owner), self.size))
        start[:, : self.blueprint.slices.size], start[:, self.theta] = plain[owner], found.parameters
        is_tame = np.abs(plain[owner, mean]).max(axis=1, keepdims=True) < 10
        start[:, mean] = np.where(
            is_tame, solve(grams[:, :-1, :-1], grams[:, -1, :-1], free)[0], start[:, mean]
        )
        order = np.lexsort((found.value, owner))
        is_new = (np.diff(owner[order], prepend=-1) > 0) | (
            np.diff(found.value[order], prepend=0) > SAME_PEAK
        )
        owner, start = owner[order[is_new]], start[order[is_new]]
        if (
            self.blueprint.slices.random.start > mean.stop
        ):  # a shape or zero part may have taken up the effect
            further = np.pad(plain, [(0, 0), (0, self.size - plain.shape[1])])
            further[:, self.theta] = self._middling
            owner, start = np.append(owner, np.arange(len(batch))), np.concatenate([start, further])
        return owner, self._inside(start)

    def _inside(self, start: Floats) -> Floats:
        shape = self.blueprint.slices.shape
        start[:, self.theta] = self.dependence.inside(start[:, self.theta])
        start[:, shape] = self.blueprint.family.off_boundary(start[:, shape])
        return start

    def _held(self, batch: Batch, start: Floats) -> _Peaks:
        """With rare events, Laplace's error can grow with the deviation faster than the likelihood falls.

        The deviation is then chosen from a few values, by the likelihood with that error taken out.
        """
        owner = np.arange(len(batch)).repeat(len(HELD_DEVIATIONS))
        start, place = start[owner], self.theta[self.dependence.deviation]
        start[:, place] = deviation_parameter(np.tile(HELD_DEVIATIONS, len(batch)))[:, None]
        found = self._climb(batch.take(owner), start, is_careful=True, held=place)
        return found._replace(value=found.value + found.error, error=0 * found.error).best(owner)

    def _climb(
        self, batch: Batch, start: Floats, is_careful: bool = False, held: Ints | None = None
    ) -> _Peaks:
        """The information comes from differences but, unless it `is_careful`, X' V^-1 X is the mean's."""
        free, eta = self.free(batch), self.blueprint.eta(start, self.blueprint.matrices)
        free[:, [] if held is None else held] = False
        differenced, highest = free.copy(), np.full(len(batch), -np.inf)
        differenced[:, self.blueprint.slices.mean] &= is_careful

        def objective(parameters: Floats, models: Ints) -> Point:
            point, found = self._point(batch.take(models), parameters, eta[models], differenced[models])
            is_better = point.value > highest[models]
            eta[models[is_better]], highest[models[is_better]] = found[is_better], point.value[is_better]
            return point

        found = maximise(objective, start, free, batch.tolerance, is_exact=batch.is_rough)
        mode = self._evaluate(batch, found.parameters, eta, None).mode
        error = laplace.laplace_error(batch, found.parameters, mode)
        return _Peaks(*found, mode.eta, error)

    def _point(
        self, batch: Batch, parameters: Floats, eta: Floats, differenced: Bools
    ) -> tuple[Point, Floats]:
        free, mean = self.free(batch), self.blueprint.slices.mean
        at = self._evaluate(batch, parameters, eta, free)
        owner, moved = np.nonzero(differenced)
        steps = STEP * (np.arange(self.size) == moved[:, None])
        near = self._evaluate(batch.take(owner), parameters[owner] + steps, at.mode.eta[owner], free[owner])
        rows = np.zeros((len(batch), self.size, self.size))
        rows[owner, moved] = (at.gradient[owner] - near.gradient) / STEP
        times = differenced[:, :, None].astype(float) + differenced[:, None]
        information = (rows + rows.mT) / np.maximum(times, 1)
        information[:, mean, mean] += at.gram * (times[:, mean, mean] == 0)
        return Point(at.value, at.gradient, information), at.mode.eta

    def _evaluate(
        self, batch: Batch, parameters: Floats, eta: Floats, free: Bools | None
    ) -> laplace.Evaluation:
        cells = self.dependence.cells + self.blueprint.matrices.mean.size
        parts = [
            laplace.evaluate(batch.take(own), self.dependence, parameters[own], eta[own], free)
            for own in pieces(len(batch), max(MOST_CELLS // cells, 1))
        ]
        value, gradient, gram, modes = zip(*parts, strict=True)
        mode = laplace.Mode(*map(np.concatenate, zip(*modes, strict=True)))
        return laplace.Evaluation(np.concatenate(value), np.concatenate(gradient), np.concatenate(gram), mode)


def pooled(blueprint: Blueprint, effects: Floats, variances: Floats, kept: Floats) -> Floats:
    """The mean and deviation of a normal curve for the rows' effects. A log link keeps their mean."""
    shares = kept / kept.sum(axis=1, keepdims=True)
    centre = np.vecdot(effects, shares)
    variance = np.maximum(np.vecdot((effects - centre[:, None]) ** 2 + variances, shares), 0)
    if blueprint.distribution.link.name == "log":
        centre = np.log(np.vecdot(np.exp(effects + 0.5 * variances), shares)) - 0.5 * variance
    return np.column_stack([centre, np.sqrt(variance)])
