"""Other families, with a correlated effect on the link scale, as in glmmTMB."""

from functools import cached_property

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Trouble, best_of
from akaike.kinds.correlated.fitting import laplace
from akaike.kinds.correlated.fitting.fitter import SAMPLED, Fitter
from akaike.kinds.correlated.fitting.lattice import POINTS
from akaike.kinds.correlated.fitting.profile import Models, climb, peaks
from akaike.kinds.correlated.fitting.working import ABSENT, MOST_CELLS, WorkingModel
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.solver import RUNAWAY, plain_fit
from akaike.kinds.regression.fitting.troubles import flag, without_aliased
from akaike.parallel import pieces
from akaike.solvers.linalg import solve
from akaike.solvers.newton import Optimum, Point, maximise

STEP = 1e-3
SAME_PEAK = 0.02  # in log-likelihood
LEAST_WORKING_WEIGHT = 1e-4
ITERATIONS = 4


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
        found, eta = self._climb(batch.take(owner), start)
        best = best_of(owner, found.value, found.converged)
        parameters, value, information, converged = found.take(best)
        mode = self._evaluate(batch, parameters, eta[best], None).mode
        if not batch.is_rough:
            information = self._point(batch, parameters, mode.eta, self.free(batch))[0].information
        parameters[:, -SAMPLED:] = self._sampled(batch, parameters, mode)
        return (
            value + batch.constant(),
            trouble | flag(~converged, Trouble.UNCONVERGED),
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

    def seconds(self, models: float) -> float:
        others = self.dependence.size + int(self.blueprint.slices.random.start) - len(self.blueprint.mean)
        return ITERATIONS * (1 + others) * (4 + self.dependence.size) * self.dependence.seconds

    @cached_property
    def _pilot(self) -> WorkingModel:
        """The working model of all the terms, under a middling correlation."""
        parameters = np.zeros((1, self.size))
        parameters[:, : self.blueprint.slices.size] = plain_fit(
            without_aliased(self.batch(self.blueprint.every_term))[0]
        ).parameters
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
        found = climb(working, Models(free, np.ones(theta.shape, dtype=bool), first), theta, points)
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

    def _climb(self, batch: Batch, start: Floats) -> tuple[Optimum, Floats]:
        """X' V^-1 X stands in for the coefficients' information, and the rest comes from differences."""
        free, eta = self.free(batch), self.blueprint.eta(start, self.blueprint.matrices)
        differenced, highest = free.copy(), np.full(len(batch), -np.inf)
        differenced[:, self.blueprint.slices.mean] = False

        def objective(parameters: Floats, models: Ints) -> Point:
            point, found = self._point(batch.take(models), parameters, eta[models], differenced[models])
            is_better = point.value > highest[models]
            eta[models[is_better]], highest[models[is_better]] = found[is_better], point.value[is_better]
            return point

        return maximise(objective, start, free, batch.tolerance, is_exact=batch.is_rough), eta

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

    def _sampled(self, batch: Batch, parameters: Floats, mode: laplace.Mode) -> Floats:
        """A normal curve for the effects that the rows have. Under a log link it gives their exact mean."""
        effects = mode.eta + mode.skew - self.blueprint.eta(parameters, self.blueprint.matrices)
        kept = (
            np.ones((1, effects.shape[1]))
            if batch.sample.weights is None
            else batch.each(batch.sample.weights)
        )
        shares = kept / kept.sum(axis=1, keepdims=True)
        centre = np.vecdot(effects, shares)
        variance = np.maximum(np.vecdot((effects - centre[:, None]) ** 2 + mode.variance, shares), 0)
        if self.blueprint.distribution.link.name == "log":
            centre = np.log(np.vecdot(np.exp(effects + 0.5 * mode.variance), shares)) - 0.5 * variance
        return np.column_stack([centre, np.sqrt(variance)])
