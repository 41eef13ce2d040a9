"""The search for a curve's highest likelihood, with no starting values.

Many guesses are scored at the cost of one least-squares fit each, and the best of each lot is climbed. In a
curve of many parameters, a few at a time are then guessed afresh, which finds a missed peak or cycle.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.formula.syntax import walk
from akaike.kinds.curves.calculus import flattened
from akaike.kinds.curves.guesses import guesses
from akaike.kinds.curves.likelihood import Likelihood, damped_solve
from akaike.kinds.curves.marquardt import climb
from akaike.parallel import pieces
from akaike.solvers.newton import Optimum

MOST_ROWS = 400  # that the search looks at; its finalists are then climbed on all
MOST_KINKED_ROWS = 5000  # with more, the corners of the likelihood are too slight to matter
FINALISTS = 5
ROUGH_STEPS, ROUGH_TOLERANCE = 25, 1e-3
POLE = 10.0  # the log-likelihood that a curve must gain to earn a pole among the data
TIE = 1e-5
KINK_PLACES = 60


def thinned(likelihood: Likelihood) -> Likelihood:
    """Evenly along the first input, with both its ends."""
    if (size := len(likelihood.rows)) <= MOST_ROWS:
        return likelihood
    order = np.lexsort((likelihood.y[0], *reversed(likelihood.rows.inputs.values())))
    return likelihood.on_rows(order[np.linspace(0, size - 1, MOST_ROWS).astype(np.intp)])


def search(likelihood: Likelihood, start: Mapping[str, float]) -> Floats:
    """The best few distinct fits of a curve whose parameters are the same in every row, best first."""
    likelihood, rng = thinned(likelihood), np.random.default_rng(0)
    mean, free = likelihood.mean, np.ones(likelihood.size, dtype=bool)
    unknowns = len(mean.nonlinear)
    is_cyclic = any(node.calls("sin") or node.calls("cos") for node in walk(mean.curve.mean))
    lots, lot = (8 + 6 * min(unknowns, 5), 100 if is_cyclic else 30) if unknowns else (1, 1)

    def best_guesses(lots: int, given: Mapping[str, Floats]) -> Floats:
        guessed = guesses(likelihood, lots * lot, rng, given)
        scored = [likelihood.completed(guessed[piece], free) for piece in pieces(len(guessed), 200)]
        parameters, value = map(np.concatenate, zip(*scored, strict=True))
        merit = _merit(likelihood, parameters, value).reshape(lots, lot)
        return np.asarray(parameters[merit.argmax(axis=1) + lot * np.arange(lots)])

    def finalists(*starts: Floats) -> tuple[Floats, float]:
        optimum = climb(likelihood, np.concatenate(starts), free, ROUGH_STEPS, ROUGH_TOLERANCE)
        optimum = climb(likelihood, optimum.parameters[_leaders(likelihood, optimum)], free, 4 * ROUGH_STEPS)
        best = _leaders(likelihood, optimum)
        return optimum.parameters[best], float(_merit(likelihood, optimum.parameters, optimum.value)[best[0]])

    found, highest = finalists(best_guesses(lots, {}))
    if start:
        given = {name: np.full(1, value) for name, value in start.items()}
        nearby = {name: x * np.exp(rng.normal(0, 0.3, (lots * lot, 1))) for name, x in given.items()}
        found, highest = finalists(found, best_guesses(4, given), best_guesses(lots, nearby))
    idle = 0
    for _ in range(2 * unknowns if unknowns > 2 or is_cyclic else 0):
        kept = [
            {n: found[0, mean.places[n]] for n in mean.nonlinear if n not in s}
            for s in _subsets(likelihood, rng)
        ]
        found, reached = finalists(found, best_guesses(lots // 2, {}), *(best_guesses(2, k) for k in kept))
        idle, highest = 0 if reached > highest + 0.01 else idle + 1, reached
        if idle > unknowns // 3:
            break
    return found


def settle(likelihood: Likelihood, starts: Floats, free: Bools) -> Optimum:
    """The one best fit that these starts lead to, on all the rows."""
    optimum = climb(likelihood, likelihood.made_possible(starts, free), free)
    best = optimum.parameters[_leaders(likelihood, optimum)[:1]]
    for name in 2 * [name for name in likelihood.mean.kinked if name not in likelihood.rows.designs]:
        if len(likelihood.rows) <= MOST_KINKED_ROWS:
            scan = along_kink(likelihood, best, free, name)
            leaders = scan.parameters[np.argsort(-scan.value)[:FINALISTS]]
            optimum = climb(likelihood, np.concatenate([best, leaders]), free)
            best = optimum.parameters[[optimum.value.argmax()]]
    return _past_an_edge(likelihood, climb(likelihood, _plainest(likelihood, best, free), free), free)


def _past_an_edge(likelihood: Likelihood, optimum: Optimum, free: Bools) -> Optimum:
    """A parameter that is stuck, as at the edge of its range, spoils every step until it is held."""
    here = likelihood.point(optimum.parameters)
    step = damped_solve(here.information, here.gradient, free[None], np.zeros(1))
    if not np.vecdot(here.gradient, step)[0] > TIE or not likelihood.mean.nonlinear:
        return optimum
    masks = np.tile(free, (len(likelihood.mean.nonlinear), 1))
    for mask, name in zip(masks, likelihood.mean.nonlinear, strict=True):
        mask[likelihood.mean.places[name]] = False
    held = climb(likelihood, optimum.parameters.repeat(len(masks), axis=0), masks)
    best = held.take(np.array([held.value.argmax()]))
    return climb(likelihood, best.parameters, free) if best.value[0] > optimum.value[0] + TIE else optimum


def along_kink(likelihood: Likelihood, parameters: Floats, free: Bools, name: str) -> Optimum:
    """The likelihood has a corner wherever a threshold passes a row, and may have a peak between any two."""
    j, inputs = likelihood.mean.places[name].start, likelihood.mean.kinked[name]
    places = np.unique(np.concatenate([parameters[:, j], *(likelihood.rows.inputs[x] for x in inputs)]))
    places = np.sort(np.append(places, (places[1:] + places[:-1]) / 2))
    nearest = np.argsort(np.abs(places - parameters[0, j]))[:KINK_PLACES]
    places = places[np.union1d(nearest, np.linspace(0, len(places) - 1, KINK_PLACES).astype(np.intp))]
    starts, held = parameters.repeat(len(places), axis=0), free & (np.arange(len(free)) != j)
    starts[:, j] = places
    return climb(likelihood, likelihood.made_possible(starts, held), held, ROUGH_STEPS, TIE)


def _merit(likelihood: Likelihood, parameters: Floats, value: Floats) -> Floats:
    return np.asarray(value - POLE * likelihood.mean.has_pole(parameters, likelihood.rows))


def _leaders(likelihood: Likelihood, optimum: Optimum) -> Ints:
    """Of fits that tie, the least steep: on even steps, a cycle fits as well as its faster aliases."""
    rows, parameters = likelihood.rows, optimum.parameters
    moved = replace(rows, inputs={name: x + 1e-6 * np.ptp(x) for name, x in rows.inputs.items()})
    steepness = np.abs(likelihood.mean(parameters, moved) - likelihood.mean(parameters, rows)).sum(axis=1)
    merit = _merit(likelihood, parameters, optimum.value)
    order = np.argsort(-merit, kind="stable")
    ties = np.split(order, 1 + np.flatnonzero(-np.diff(merit[order]) > TIE))[:FINALISTS]
    return np.array([tie[np.argmax(~(steepness[tie] > 1.1 * steepness[tie].min()))] for tie in ties])


def _subsets(likelihood: Likelihood, rng: np.random.Generator) -> Iterator[set[str]]:
    """The parameters of each term that the curve adds up, and some chosen at random."""
    mean = likelihood.mean
    terms = [set(term.columns) & set(mean.nonlinear) for term, _ in flattened(mean.curve.mean, "+", "-")]
    yield from map(set, dict.fromkeys(frozenset(term) for term in terms if term))
    for size in (1, 2, 2, 3):
        yield set(rng.permutation(mean.nonlinear)[:size])


def _plainest(likelihood: Likelihood, parameters: Floats, free: Bools) -> Floats:
    """The same curve with, where it makes no difference, widths above zero and phases within one turn."""
    here = likelihood.point(parameters)
    for name in likelihood.mean.nonlinear:
        place = likelihood.mean.places[name]
        own = parameters[0, place]
        for other in [-own] * int(own[0] < 0) + [own % (2 * np.pi)] * (len(own) == 1):
            trial = parameters.copy()
            trial[0, place] = other
            trial = likelihood.with_linear(trial, free, here.target, here.weight)
            if abs(likelihood.value(trial)[0] - here.value[0]) < TIE / 100:
                parameters = trial
                break
    return parameters
