"""Means over the fitted rows along each predictor, and along one of an interaction at each of the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import prod

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.averaging.contrasts import Axis, axis_of
from akaike.averaging.records import Band, Curve
from akaike.averaging.subject import Subject, logarithm_of
from akaike.boundary.predictors import Grid, Predictor, thinned
from akaike.formula.structure import Expression
from akaike.ranking.records import TermWeight

MOST_PREDICTORS = 24
MOST_INTERACTIONS = 8
HOPELESS_WEIGHT, HOPELESS_P = 0.05, 0.2  # such an interaction will not be supported, and so not drawn
MOST_LINES = 24  # of one interaction
MOST_LEVELS = 60
MOST_POINTS = 2000
FINE_GRID, COARSE_GRID = 81, 25
FEW_MODELS = 12
# A curve is only drawn, so past these sizes it rests on a choice of the rows and of the lighter models.
FEWEST_ROWS, MOST_ROWS, ROW_CELLS = 500, 5000, 1 << 16
FEWEST_MODELS, MODEL_CELLS = 64, 1 << 16
VISIBLE_WEIGHT = 1e-7


def to_draw(subject: Subject, importance: Sequence[TermWeight]) -> list[tuple[Predictor, ...]]:
    """Predictors and then interactions, by their terms' summed weights. The first of each is the x axis."""

    summed = {term.term: term.summed_weight for term in importance}
    hopeless = {
        term.term for term in importance if term.summed_weight < HOPELESS_WEIGHT and term.p_value > HOPELESS_P
    }
    live = [set(columns) for term, columns in subject.terms.items() if str(term) not in hopeless]

    def support(predictors: Sequence[Predictor]) -> float:
        names = {predictor.name for predictor in predictors}
        weights = (summed.get(str(t), 1.0) for t, columns in subject.terms.items() if names <= set(columns))
        return -round(max(weights), 9)

    alone = sorted(((predictor,) for predictor in subject.predictors.values()), key=support)
    crossed = [
        tuple(
            sorted(
                predictors, key=lambda p: (p.is_categorical, -len(p.levels), -len(np.unique(p.settings)[:10]))
            )
        )
        for predictors in sorted(subject.interactions, key=support)[:MOST_INTERACTIONS]
        if {predictor.name for predictor in predictors} in live
    ]
    return [
        (first, *others)
        for first, *others in alone[:MOST_PREDICTORS] + crossed
        if len(first.levels) <= MOST_LEVELS and prod(len(axis_of(p).settings) for p in others) <= MOST_LINES
    ]


def for_drawing(subject: Subject) -> Subject:
    """The interval of a ratio needs the models that hold its predictor, however light they are."""
    members = subject.ensemble.members
    if not subject.outcome.is_relative:
        members = [m.take(m.weights > VISIBLE_WEIGHT) for m in members if m.weights.max() > VISIBLE_WEIGHT]
    most = max(FEWEST_MODELS, MODEL_CELLS // len(members[0].space.table))
    return replace(subject, ensemble=replace(subject.ensemble, members=members).thinned(most))


def curves_of(subject: Subject, predictors: Sequence[Predictor]) -> Iterator[Curve]:
    predictor, axes = predictors[0], [axis_of(other) for other in predictors[1:]]
    uses = [part for term in subject.terms for part in term.variables if predictor.name in part.columns]
    values = predictor.settings
    is_logged = predictor.kind == "number" and values.min() > 0 and any(map(_takes_logarithm, uses))
    is_plain = all(part.kind == "name" or logarithm_of(part) for part in uses)
    size = (
        COARSE_GRID
        if is_plain and (len(subject.ensemble) > FEW_MODELS or len(values) > MOST_POINTS)
        else FINE_GRID
    )
    is_shown = np.zeros(len(values), dtype=bool)
    is_shown[thinned(len(values), MOST_POINTS)] = subject.observed is not None
    for place in product(*(range(len(axis.settings)) for axis in axes)):
        in_levels, is_near = _rows_at(axes, place, len(values))
        seen = values[in_levels] if in_levels.any() and np.ptp(values[in_levels]) else values
        if predictor.is_categorical:
            x = axis_of(predictor).settings
        else:
            spaced = np.geomspace if is_logged else np.linspace
            x = spaced(seen.min(), seen.max(), size)
        held = [axis.settings[index] for axis, index in zip(axes, place, strict=True)]
        averaged, whole = _bands(subject, predictors, x, held)
        yield Curve(
            subject.outcome,
            predictor.name,
            predictor.kind,
            predictor.levels,
            bool(is_logged),
            tuple(axis.predictor.name for axis in axes),
            tuple(axis.label(index) for axis, index in zip(axes, place, strict=True)),
            x,
            averaged,
            whole,
            values[is_shown & is_near],
            np.zeros(0) if subject.observed is None else subject.observed[is_shown & is_near],
        )


def _bands(subject: Subject, predictors: Sequence[Predictor], x: Floats, held: list[float]) -> list[Band]:
    first, settings = predictors[0], np.column_stack([x, np.tile(held, (len(x), 1))])
    enough = int(np.clip(ROW_CELLS // len(subject.ensemble), FEWEST_ROWS, MOST_ROWS))
    most_rows = enough if len(first.settings) > 2 * enough and not first.is_categorical else None
    if not subject.outcome.is_relative:
        return [surface.means() for surface in subject.surfaces(Grid(tuple(predictors), settings, most_rows))]
    reference = [0 if p.is_categorical else np.median(p.settings) for p in predictors]
    grid = Grid(tuple(predictors), np.vstack([settings, reference]), most_rows)
    weights = np.column_stack([np.eye(len(x)), -np.ones(len(x))])
    return [surface.contrasts(weights, [first.name]) for surface in subject.surfaces(grid)]


def _rows_at(axes: Sequence[Axis], place: Sequence[int], count: int) -> tuple[Bools, Bools]:
    """The rows at these levels, and those of them whose numbers are also nearest to these settings."""
    in_levels, is_near = np.ones((2, count), dtype=bool)
    for axis, index in zip(axes, place, strict=True):
        matches = (
            np.searchsorted((axis.settings[1:] + axis.settings[:-1]) / 2, axis.predictor.settings) == index
        )
        in_levels &= matches | (axis.span != "levels")
        is_near &= matches
    return in_levels, is_near


def _takes_logarithm(expression: Expression) -> bool:
    return bool(logarithm_of(expression)) or any(map(_takes_logarithm, expression.arguments))
