"""Marginal means, and the contrasts between them: effects, simple effects, and differences of those."""

from collections.abc import Sequence
from dataclasses import fields
from functools import reduce
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.averaging.records import Band, Effect, Mean, Setting, blank
from akaike.averaging.subject import Subject
from akaike.averaging.surface import Surface
from akaike.boundary.predictors import Grid, Predictor
from akaike.boundary.quantities import ODDS_RATIO
from akaike.families.links import LINKS

MOST_PAIRS = 500  # past this many rows in a block, levels are compared only with the reference
MOST_CELLS = 1000  # of an interaction

_NUMBERS = [field.name for field in fields(Effect) if field.type is float]

Pair = tuple[int | None, int]  # from one setting to another, or with None a setting itself


class Axis(NamedTuple):
    predictor: Predictor
    settings: Floats
    span: str

    def pairs(self, every: bool) -> list[Pair]:
        last = len(self.settings) - 1
        if self.span != "levels":
            return [(0, last)]
        return list(combinations(range(last + 1), 2)) if every else [(0, end) for end in range(1, last + 1)]

    @property
    def points(self) -> list[Pair]:
        return [(None, index) for index in range(len(self.settings))]

    def matrix(self, pairs: Sequence[Pair]) -> Floats:
        unit = np.eye(len(self.settings))
        return np.array([unit[end] - (0 if start is None else unit[start]) for start, end in pairs])

    def label(self, index: int) -> Setting:
        return self.predictor.label(self.settings[index])


def axis_of(predictor: Predictor, with_median: bool = True) -> Axis:
    if predictor.is_categorical:
        return Axis(predictor, np.arange(len(predictor.levels), dtype=float), "levels")
    lowest, lower, median, upper, highest = np.quantile(predictor.settings, [0, 0.25, 0.5, 0.75, 1])
    if lower == upper:
        return Axis(predictor, np.array([lowest, highest]), "range")
    return Axis(predictor, np.unique([lower, upper, median if with_median else lower]), "quartiles")


def compared(subject: Subject, predictors: Sequence[Predictor]) -> tuple[list[Mean], list[Effect]]:
    """Of one predictor, or of each predictor of an interaction within the others."""
    axes = [axis_of(predictor, len(predictors) > 1) for predictor in predictors]
    shape = [len(axis.settings) for axis in axes]
    if min(shape) < 2 or (len(axes) > 1 and prod(shape) > MOST_CELLS):
        return [], []
    grid = Grid(tuple(predictors), np.array(list(product(*(axis.settings for axis in axes)))))
    surfaces = subject.surfaces(grid)
    band = blank(prod(shape)) if subject.outcome.is_relative else surfaces[0].means()
    means, effects = [], []
    for turn, axis in enumerate(axes):
        others = axes[:turn] + axes[turn + 1 :]
        cells = np.moveaxis(np.arange(prod(shape)).reshape(shape), turn, -1)
        if axis.span == "levels" and not subject.outcome.is_relative:
            means += _means(subject, band, axis, others, cells)
        for differenced in product((False, True), repeat=len(others)):
            rows = _rows(axis, others, differenced)
            effects += _effects(subject, surfaces, band, [*others, axis], rows, cells)
    return means, effects


def _means(subject: Subject, band: Band, axis: Axis, others: list[Axis], cells: Ints) -> list[Mean]:
    return [
        Mean(
            subject.outcome,
            axis.predictor.name,
            axis.label(place[-1]),
            tuple(other.predictor.name for other in others),
            tuple(other.label(index) for other, index in zip(others, place, strict=False)),
            float(band.fit[cell]),
            float(band.se[cell]),
            float(band.lower[cell]),
            float(band.upper[cell]),
            band.note[cell],
        )
        for place, cell in np.ndenumerate(cells)
    ]


def _rows(axis: Axis, others: list[Axis], differenced: Sequence[bool]) -> list[list[Pair]]:
    """What is taken along each of the others, and then along the predictor itself."""
    for every_own, every_other in ((True, True), (True, False), (False, False)):
        if every_own and len(axis.settings) > MOST_PAIRS:
            continue
        rows = [o.pairs(every_other) if d else o.points for o, d in zip(others, differenced, strict=True)]
        rows.append(axis.pairs(every_own))
        if prod(map(len, rows)) <= MOST_PAIRS:
            break
    return rows


def _effects(
    subject: Subject,
    surfaces: Sequence[Surface],
    means: Band,
    axes: list[Axis],
    rows: list[list[Pair]],
    cells: Ints,
) -> list[Effect]:
    *others, axis = axes
    weights = reduce(lambda a, b: np.kron(a, b).astype(float), map(Axis.matrix, axes, rows))[
        :, np.argsort(cells.ravel())
    ]
    moved = [one.predictor.name for one, pairs in zip(axes, rows, strict=True) if pairs[0][0] is not None]
    band, whole = (surface.contrasts(weights, moved) for surface in surfaces)
    ratios = [_ratios(subject, s, weights, moved, b) for s, b in zip(surfaces, (band, whole), strict=True)]
    ends = [
        means.fit[pick(weights, axis=1)] if len(moved) == 1 else blank(len(weights)).fit
        for pick in (np.argmin, np.argmax)
    ]
    numbers = np.vstack(
        [band.fit, band.se, band.lower, band.upper, whole.fit, whole.lower, whole.upper, *ratios, *ends]
    )
    return [
        Effect(
            subject.outcome,
            axis.predictor.name,
            axis.label(start or 0),
            axis.label(end),
            axis.span,
            tuple(other.predictor.name for other in others),
            tuple(other.label(at) for other, (_, at) in zip(others, places, strict=True)),
            tuple(
                None if i is None else other.label(i) for other, (i, _) in zip(others, places, strict=True)
            ),
            **dict(zip(_NUMBERS, values, strict=True)),
            note=note,
        )
        for (*places, (start, end)), values, note in zip(
            product(*rows), numbers.T.tolist(), band.note, strict=True
        )
    ]


def _ratios(subject: Subject, surface: Surface, weights: Floats, moved: list[str], change: Band) -> Floats:
    """The estimates and limits. They are averaged as logarithms."""
    outcome = subject.outcome
    if not outcome.ratio:
        return np.full((3, len(weights)), np.nan)
    if outcome.log_unit:
        logs = outcome.log_unit * np.array([change.fit, change.lower, change.upper])
    else:
        band = surface.contrasts(weights, moved, LINKS["logit" if outcome.ratio == ODDS_RATIO else "log"])
        logs = np.array([band.fit, band.lower, band.upper])
    # A ratio with no limits has run away, unless no model holds it.
    return np.where(np.isfinite(logs[1]) | (logs[0] == 0), np.exp(logs), np.nan)
