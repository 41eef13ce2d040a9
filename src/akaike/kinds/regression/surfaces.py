"""What the report says and draws of the smooths: the bases that were used, and the fitted surfaces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.model import FittedModel
from akaike.boundary.predictors import Predictor, predictors_in, thinned
from akaike.boundary.quantities import Predictive
from akaike.checks.records import KindSection
from akaike.checks.smooths import smooth_rows
from akaike.checks.subject import Subject
from akaike.formula.smooths import Smooth, smooth_of
from akaike.frame.table import Table
from akaike.kinds.regression.blueprint import Blueprint

GRID = 60
MOST_SURFACES, MOST_PANELS, MOST_POINTS = 4, 6, 2000
NEAREST, FURTHEST = 0.05, 0.15  # how far a surface is drawn from a row, as a share of the axes


@dataclass(frozen=True)
class Panel:
    at: str | float  # the level or value of a third predictor
    fit: Floats  # y by x, and NaN away from the data
    points: Floats  # rows by the two axes


@dataclass(frozen=True)
class Surface:
    model: str
    term: str
    columns: tuple[str, ...]  # the two axes, and any whose values the panels are at
    kinds: tuple[str, ...]  # of the axes: number or date
    x: Floats
    y: Floats
    panels: tuple[Panel, ...]
    weight: float  # its model's
    has_others: bool  # predictors that are held at a typical value


@dataclass(frozen=True)
class Smoothing:
    bases: tuple[str, ...]  # over all the candidates, as `bs` names them
    functions: tuple[str, ...]
    has_levels: bool  # whether any has a curve for each level of a factor
    cycles: tuple[tuple[str, float, float], ...]  # what is cyclic, and its two ends
    surfaces: tuple[Surface, ...]


def smoothing_section(subject: Subject) -> Iterator[KindSection]:
    blueprints = (getattr(space, "blueprint", None) for space in subject.candidates.spaces)
    used = [basis for one in blueprints if isinstance(one, Blueprint) for basis in one.mean.splines.values()]
    if not used:
        return
    surfaces: dict[tuple[str, ...], Surface] = {}
    for row in smooth_rows(subject):
        for smooth in filter(None, map(smooth_of, subject.spec(row).formula.terms)):
            columns = smooth.term.columns
            if _is_surface(smooth) and columns not in surfaces and len(surfaces) < MOST_SURFACES:
                surfaces[columns] = _surface(subject, row, smooth)
    facts = Smoothing(
        tuple(dict.fromkeys(name for basis in used for name in basis.smooth.bases)),
        tuple(dict.fromkeys(basis.smooth.function for basis in used if len(basis.smooth.bases) > 1)),
        any(basis.levels for basis in used),
        tuple(dict.fromkeys((str(x), *ends) for basis in used for x, ends in basis.cycles.items())),
        tuple(surfaces.values()),
    )
    yield KindSection("regression", "Fitted surfaces" * bool(surfaces), facts)


def _is_surface(smooth: Smooth) -> bool:
    """Of two columns that can be the axes."""
    axes = [subject.columns for subject in smooth.subjects[:2]]
    return len(set(axes)) == 2 and all(len(columns) == 1 for columns in axes)


def _surface(subject: Subject, row: int, smooth: Smooth) -> Surface:
    model, selection = subject.model(row), subject.ranking.selection
    predictors = predictors_in({smooth.term: smooth.term.columns[:3]}, model.space.table)
    points = np.column_stack([predictor.settings for predictor in predictors[:2]])
    x, y = np.linspace(points.min(axis=0), points.max(axis=0), GRID).T
    grid = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    panels = []
    for at, settings, rows in _panels(predictors[2:], len(points)):
        fit = _fit_at(model, predictors, np.hstack([grid, np.tile(settings, (len(grid), 1))]))
        own = np.unique(points[rows], axis=0)
        own = own[thinned(len(own), MOST_POINTS)]
        panels.append(Panel(at, np.where(_is_sampled(grid, own), fit, np.nan).reshape(GRID, GRID), own))
    names, formulas = tuple(predictor.name for predictor in predictors), model.spec.formulas
    used = {name for f in formulas for part in (*f.predictors, *f.offsets) for name in part.columns}
    return Surface(
        selection.model[row],
        str(smooth.term),
        names,
        tuple(predictor.kind for predictor in predictors[:2]),
        x,
        y,
        tuple(panels),
        float(selection.weight[row]),
        not used.issubset(names),
    )


def _panels(third: Sequence[Predictor], rows: int) -> list[tuple[str | float, list[float], Bools]]:
    """The commonest levels or the quartiles of any third predictor, each with the rows that are nearest."""
    if not third:
        return [("", [], np.ones(rows, dtype=bool))]
    predictor, values = third[0], third[0].settings
    if predictor.is_categorical:
        settings = np.sort(np.argsort(-np.bincount(values.astype(np.intp)), stable=True)[:MOST_PANELS])
        nearest = values
    else:
        settings = np.unique(np.quantile(values, [0.25, 0.5, 0.75], method="nearest"))
        nearest = settings[np.abs(values[:, None] - settings).argmin(axis=1)]
    return [(predictor.label(setting), [float(setting)], nearest == setting) for setting in settings]


def _fit_at(model: FittedModel, predictors: Sequence[Predictor], settings: Floats) -> Floats:
    space = model.space
    assert isinstance(space, Predictive)
    table = _typical(space.table, len(settings))
    for predictor, values in zip(predictors, settings.T, strict=True):
        table = predictor.set_in(table, values)
    estimates = space.estimates(model.included, model.fit)
    return np.asarray(space.predict(space.quantities[0], estimates, space.rows(table)).estimate[0])


def _typical(table: Table, count: int) -> Table:
    """Rows in which every number is at its median, and every factor at its commonest level."""
    columns = {}
    for name, column in table.columns.items():
        if column.codes is not None:
            row = np.argmax(column.codes == np.bincount(column.codes + 1).argmax() - 1)
        else:
            row = np.argsort(np.asarray(column.values))[len(table) // 2]
        columns[name] = column.take(np.full(count, row))
    return replace(table.take(np.zeros(count, dtype=np.intp)), columns=columns)


def _is_sampled(grid: Floats, points: Floats) -> Bools:
    """Within about the spacing that the points would have, were they spread evenly."""
    from scipy.spatial import KDTree

    span = np.ptp(grid, axis=0)
    distances = KDTree(points / span).query(grid / span)[0]
    return np.asarray(distances < np.clip(0.8 / np.sqrt(len(points)), NEAREST, FURTHEST))
