"""How well the data determine a curve's coefficients: standard errors, and profile intervals."""

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.kinds.curves.layout import Layout
from akaike.kinds.curves.likelihood import Likelihood
from akaike.kinds.curves.marquardt import climb
from akaike.kinds.curves.search import MOST_KINKED_ROWS, along_kink
from akaike.solvers.linalg import masked
from akaike.solvers.newton import Optimum

UNDETERMINED = "the data do not determine it"
FLAT = 1e-12  # an eigenvalue of the scaled information that is only rounding error
HUGE = 30  # times a coefficient's ordinary size
MOST_PROFILE_STEPS = 60
OTHER_PLACES = 8


def _spectrum(information: Floats, free: Bools) -> tuple[Floats, Floats, Floats]:
    diagonal = information.diagonal(0, 1, 2)
    scale = np.where(free & (diagonal > 0), diagonal, np.inf) ** -0.5
    scaled = np.nan_to_num(information * scale[:, :, None] * scale[:, None], posinf=0, neginf=0)
    values, vectors = np.linalg.eigh(masked(scaled, free))
    return values, vectors, scale


def covariance_of(information: Floats, free: Bools) -> Floats:
    """Without the directions in which the curve does not change, so that predictions keep their errors."""
    values, vectors, scale = _spectrum(information, free)
    root = scale[:, :, None] * vectors * np.where(values > FLAT, values, np.inf)[:, None] ** -0.5
    return np.asarray(root @ root.mT)


def is_undetermined(layout: Layout, parameters: Floats, information: Floats, free: Bools) -> Bools:
    """Models by coefficients: those that repeat others, or have run off along a ridge."""
    size = layout.mean.size
    values, vectors, _ = _spectrum(information, free)
    is_flat = (vectors**2 * (values <= FLAT)[:, None]).sum(axis=2)[:, :size] > 1e-6
    se = np.sqrt(covariance_of(information, free).diagonal(0, 1, 2))[:, :size]
    is_vague = se > HUGE * np.maximum(np.abs(parameters[:, :size]), layout.typical)
    return np.asarray(free[:, :size] & (is_flat | is_vague))


def profile_limits(layout: Layout, best: Optimum, drop: float) -> Floats:
    """Lower and upper, by coefficients: where the likelihood, maximised over the rest, falls by `drop`.

    A limit is infinite where the profile levels out first. The root of the fall is nearly straight (Bates
    and Watts 1988), so every limit is sought along it, all in one batch. Steps are in asinh of the
    coefficient, which is even near zero and grows by factors far from it.
    """
    likelihood, size = layout.likelihood, layout.mean.size
    every, estimate = np.ones((1, likelihood.size), dtype=bool), best.parameters[0]
    covariance = covariance_of(best.information, every)[0]
    se = np.where((variance := covariance.diagonal()) > 0, variance**0.5, np.inf)
    unit = np.minimum(np.append(layout.typical, np.ones(len(se) - size)), np.maximum(np.abs(estimate), se))
    stretch = np.hypot(estimate, unit)
    held, side = np.tile(np.arange(size), 2), np.repeat([-1.0, 1.0], size)
    inside, reached, others = _known_fits(layout, best, drop, held, side)
    inside, own = np.arcsinh(inside / unit), (np.arange(2 * size), held)
    trend = np.nan_to_num(covariance[held] / stretch * (stretch / variance)[held, None], posinf=0, neginf=0)
    step = first = np.minimum(np.sqrt(2 * drop) * (se / stretch)[held], 1)
    step, limits, todo = step.copy(), side * np.inf, np.arange(2 * size)
    for _ in range(MOST_PROFILE_STEPS):
        j, move = held[todo], (side * step)[todo]
        elsewhere = np.arcsinh(others / unit)[:, None].repeat(len(todo), axis=1)
        starts = np.stack([inside[todo], inside[todo] + trend[todo] * move[:, None], *elsewhere])
        starts[:, np.arange(len(todo)), j] = inside[own][todo] + move
        found, value = _best_with_held(likelihood, unit * np.sinh(starts), j)
        root = np.sqrt(np.maximum(best.value - value, 0) / drop)  # 1 at the limit
        rise, at = root - reached[todo], found[np.arange(len(todo)), j]
        is_in, needed = root < 1, (1 - reached[todo]) / np.maximum(rise, 1e-12)
        within, found = todo[is_in], np.arcsinh(found[is_in] / unit)
        trend[within], inside[within] = (found - inside[within]) / move[is_in, None], found
        reached[within] = root[is_in]
        # A step that went too far may have only lost its way, so no point outside is trusted.
        step[todo] = np.minimum(step[todo] * np.where(is_in, (needed - 1).clip(0, 3), needed.clip(0.2, 1)), 2)
        is_there = (np.abs(root - 1) < 1e-3) | (step[todo] < 1e-5 * first[todo])
        is_level = is_in & (side[todo] * at > 10 * HUGE * layout.typical[j]) & (rise < 3e-3 * np.abs(move))
        limits[todo[is_there]] = at[is_there]
        if not (todo := todo[~is_there & ~is_level]).size:
            break
    is_near = step[todo] < first[todo] / 10  # as at a step in the profile
    limits[todo[is_near]] = (unit[held] * np.sinh(inside[own]))[todo[is_near]]
    return np.asarray(limits.reshape(2, size))


def _best_with_held(likelihood: Likelihood, starts: Floats, held: Ints) -> tuple[Floats, Floats]:
    """`starts` has several for each held coefficient."""
    free = np.tile(np.arange(likelihood.size) != held[:, None], (len(starts), 1))
    starts = likelihood.made_possible(starts.reshape(-1, likelihood.size), free)
    optimum = climb(likelihood, starts, free, 60, 1e-5)
    better = optimum.value.reshape(-1, len(held)).argmax(axis=0) * len(held) + np.arange(len(held))
    return optimum.parameters[better], optimum.value[better]


def _known_fits(
    layout: Layout, best: Optimum, drop: float, held: Ints, side: Floats
) -> tuple[Floats, Floats, Floats]:
    """Where each search begins, its root there, and further starts for every step.

    A threshold's profile may dip and rise again, and with another coefficient held its best place may jump.
    """
    likelihood, every = layout.likelihood, np.ones(layout.likelihood.size, dtype=bool)
    names = [name for name in layout.mean.kinked if name not in layout.designs]
    scans = [
        along_kink(likelihood, best.parameters, every, n)
        for n in names
        if len(layout.table) <= MOST_KINKED_ROWS
    ]
    known = Optimum(*map(np.concatenate, zip(best, *scans, strict=True)))
    is_in = best.value - known.value < drop
    furthest = (known.parameters[is_in][:, held] * side).argmax(axis=0)
    roots = np.sqrt(np.maximum(best.value - known.value[is_in], 0) / drop)
    others = known.parameters[is_in][1:]
    return known.parameters[is_in][furthest], roots[furthest], others[:: len(others) // OTHER_PLACES + 1]
