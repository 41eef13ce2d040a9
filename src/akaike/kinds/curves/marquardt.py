"""Levenberg and Marquardt's method, for many starts at once.

After each step the linear coefficients are solved for afresh (Golub and Pereyra's variable projection),
which straightens the curved valleys that make such fits slow.
"""

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.kinds.curves.likelihood import Likelihood, damped_solve
from akaike.parallel import pieces
from akaike.solvers.newton import Optimum

TOLERANCE = 1e-8  # on the gain in log-likelihood
MOST_STEPS = 400
MOST_SETBACKS = 12  # steps in a row that gain nothing
CREEP = 1e-4  # the gain a step below which a fit that is still following a ridge has arrived
MOST_CELLS = 1 << 20


def climb(
    likelihood: Likelihood, starts: Floats, free: Bools, steps: int = MOST_STEPS, tolerance: float = TOLERANCE
) -> Optimum:
    free = np.broadcast_to(free, starts.shape)
    batches = pieces(len(starts), max(MOST_CELLS // (len(likelihood.rows) * likelihood.size), 1))
    parts = [_climb(likelihood.of_models(b), starts[b].copy(), free[b], steps, tolerance) for b in batches]
    return Optimum(*map(np.concatenate, zip(*parts, strict=True)))


def _climb(likelihood: Likelihood, best: Floats, free: Bools, steps: int, tolerance: float) -> Optimum:
    here, count = likelihood.point(best), len(best)
    is_linear = np.append(likelihood.mean.is_linear, np.zeros(likelihood.size - likelihood.mean.size, bool))
    is_exact = likelihood.distribution.link.name == "identity"  # so that projection cannot overshoot
    damping, scale = np.full(count, 1e-2), np.zeros_like(best)
    setbacks, pace = np.zeros(count, dtype=int), np.ones(count)
    todo = np.flatnonzero(np.isfinite(here.value))
    for _ in range(steps):
        gradient, information = here.gradient[todo], here.information[todo]
        gain = 0.5 * np.vecdot(gradient, damped_solve(information, gradient, free[todo], np.zeros(1)))
        goes_on = ~(np.abs(gain) < tolerance) & (setbacks[todo] < MOST_SETBACKS)
        todo, gradient, information = todo[goes_on], gradient[goes_on], information[goes_on]
        if not todo.size:
            break
        # A parameter whose effect has just faded keeps some damping, or it would leap to infinity.
        scale[todo] = np.maximum(information.diagonal(0, 1, 2), 0.3 * scale[todo])
        projected = free[todo] & is_linear & (is_exact | (setbacks[todo] % 3 < 2))[:, None]
        added = np.where(projected, 0, damping[todo, None] * scale[todo])
        trial, own = (
            best[todo] + damped_solve(information, gradient, free[todo], added),
            likelihood.of_models(todo),
        )
        trial = own.with_linear(trial, projected, here.target[todo], here.weight[todo])
        trial = own.within_range(best[todo], trial)
        there = own.point(trial)
        rise = there.value - here.value[todo]
        rose = rise > 0
        best[todo[rose]] = trial[rose]
        for kept, found in zip(here, there, strict=True):
            kept[todo[rose]] = found[rose]
        # A step that gains far less than was foreseen has overshot, and the next would zigzag back.
        eases = np.where(rise > 0.25 * np.minimum(gain[goes_on], 1e-2), 0.2, 0.7)
        damping[todo] = np.maximum(damping[todo] * np.where(rose, eases, 3.0 + setbacks[todo] ** 2), 1e-15)
        setbacks[todo] = np.where(rise > tolerance, 0, setbacks[todo] + 1)
        pace[todo] = 0.8 * pace[todo] + 0.2 * rise.clip(0, 1)
    pace[np.setdiff1d(np.arange(count), todo)] = 0
    return Optimum(best, here.value, here.information, np.isfinite(here.value) & (pace < CREEP))
