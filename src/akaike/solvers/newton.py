"""Newton's method for many maximisations at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.solvers.linalg import masked, solve

TOLERANCE = 1e-7  # on the gain in log-likelihood that one more step would bring
STALLED_TOLERANCE = 1e-4  # accepted once rounding error stops all progress
MOST_ITERATIONS, MOST_ROUGH_ITERATIONS = 200, 30
MOST_RETREATS = 12
RETREAT = 0.3
SADDLE = -1e-3


class Point(NamedTuple):
    value: Floats
    gradient: Floats
    information: Floats  # minus the Hessian


class Optimum(NamedTuple):
    parameters: Floats
    value: Floats
    information: Floats
    converged: Bools

    def take(self, models: Ints) -> "Optimum":
        return Optimum(
            self.parameters[models], self.value[models], self.information[models], self.converged[models]
        )


class Ascent(NamedTuple):
    step: Floats
    gain: Floats  # what the quadratic model expects of the step
    is_concave: Bools
    is_saddle: Bools


# Takes parameters, and the positions in the batch of the models that they belong to.
Objective = Callable[[Floats, Ints], Point]


def maximise(
    objective: Objective, start: Floats, free: Bools, tolerance: float = TOLERANCE, is_exact: bool = True
) -> Optimum:
    """A model has converged when its gradient is flat and its Hessian shows no way up.

    With exact Hessians the gains shrink quadratically, so the last step is taken without being evaluated.
    """
    count, size = start.shape
    best, step = start.copy(), np.zeros_like(start)
    value, gain = np.full(count, -np.inf), np.full(count, np.nan)
    information = np.zeros((count, size, size))
    setbacks = np.zeros(count, dtype=int)
    todo: Ints = np.arange(count)
    for _ in range(MOST_ITERATIONS if tolerance <= TOLERANCE else MOST_ROUGH_ITERATIONS):
        trial = best[todo] + step[todo]
        point = objective(trial, todo)
        rise = point.value - value[todo]
        is_finite = np.isfinite(point.value + point.gradient.sum(axis=1) + point.information.sum(axis=(1, 2)))
        accepted = is_finite & (rise > -rounding(point.value))
        setbacks[todo] = np.where(accepted & (rise > 1e-9), 0, setbacks[todo] + np.where(accepted, 4, 1))
        done = (setbacks[todo] > MOST_RETREATS) | (~accepted & np.isinf(value[todo]))
        if not accepted.all():
            step[todo[~accepted]] *= RETREAT
            trial, point = trial[accepted], Point(*(part[accepted] for part in point))
        moved = todo[accepted]
        up = ascent(point.gradient, point.information, free[moved])
        arrived = (up.gain < tolerance) & ~up.is_saddle
        if is_exact:
            # A separated fit also gains little, but its steps stay long.
            is_short = np.abs(up.step).max(axis=1, initial=0) < 50 * tolerance**0.5
            arrived |= up.is_concave & is_short & (up.gain**2 < 10 * tolerance * np.minimum(gain[moved], 100))
        finish = arrived & up.is_concave
        step[moved] = _within_reach(up.step, trial)
        best[moved] = trial + step[moved] * finish[:, None]
        value[moved] = point.value + up.gain * finish
        gain[moved], information[moved] = np.where(arrived, 0, up.gain), point.information
        done[accepted] |= arrived
        if not len(todo := todo[~done]):
            break
    return Optimum(best, value, information, gain < max(STALLED_TOLERANCE, 10 * tolerance))


def rounding(value: Floats) -> Floats:
    return 1e-10 + 1e-13 * np.abs(value)


def ascent(gradient: Floats, information: Floats, free: Bools) -> Ascent:
    """Newton's step or, where the surface is not concave, one that climbs in every direction."""
    gradient = gradient * free
    step, is_concave = solve(information, gradient, free)
    gain = 0.5 * np.vecdot(gradient, step)
    is_saddle = np.zeros(len(step), dtype=bool)
    if (rest := np.flatnonzero(~is_concave | ~np.isfinite(gain))).size:
        is_concave[rest] = False
        values, vectors = np.linalg.eigh(np.nan_to_num(masked(information[rest], free[rest])))
        slopes = np.einsum("mi,mij->mj", gradient[rest], vectors)
        lengths = slopes / np.maximum(np.abs(values), 1e-9 + 1e-13 * values[:, -1:])
        gain[rest] = 0.5 * np.vecdot(slopes, lengths)
        is_saddle[rest] = values[:, 0] < SADDLE
        # At a saddle the gradient vanishes, so only the curvature shows the way out.
        shortest = np.where(is_saddle[rest] & (gain[rest] < 0.1), 0.5, 0)
        lengths[:, 0] = np.copysign(np.maximum(np.abs(lengths[:, 0]), shortest), lengths[:, 0])
        step[rest] = np.einsum("mij,mj->mi", vectors, lengths) * free[rest]
    return Ascent(step, gain, is_concave, is_saddle)


def _within_reach(step: Floats, parameters: Floats) -> Floats:
    excess = (np.abs(step) / (2 + 0.5 * np.abs(parameters))).max(axis=1, initial=1, keepdims=True)
    return np.asarray(step / excess)
