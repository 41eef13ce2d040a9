"""What the report says of each curve: its parameters in the user's units, and its picture."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from akaike.arrays import Floats, Ints
from akaike.boundary.fits import Fits
from akaike.boundary.predictors import predictors_of, thinned
from akaike.checks.records import Check
from akaike.checks.subject import Subject
from akaike.design.matrix import INTERCEPT
from akaike.errors import listed
from akaike.formula.spec import ModelSpec
from akaike.frame import variables
from akaike.kinds.curves.catalogue import ASYMPTOTE, CATALOGUE, Entry
from akaike.kinds.curves.layout import Layout
from akaike.kinds.curves.marquardt import climb
from akaike.kinds.curves.precision import is_undetermined, profile_limits
from akaike.solvers.newton import Optimum

MOST_PROFILED = 40  # coefficients
MOST_POINTS, GRID = 2000, 201
NEARLY_LEVEL = 0.8  # of the asymptote
WIDE_RANGE = 1000  # from the least value to the greatest, for a logarithmic axis
_LEVEL = re.compile(r"(?:factor\((.*?)\)|(.*?))\[=(.*?)\](?::|$)")  # as a design names it
DOUBTS = {
    "undetermined": "the data do not determine it",
    "asymptote": "the data do not come near the asymptote, so it is an extrapolation",
    "edge": "it may lie at or beyond the edge of the data",
    "unbounded": "the data set no limit to it on one side",
    "sign": "it is below zero, so the curve lacks its usual shape and the parameter its usual meaning",
}


@dataclass(frozen=True)
class Interval:
    parameter: str
    meaning: str  # "" in a formula of one's own
    where: str  # such as "sex = F", or a column of the parameter's formula
    is_change: bool  # a difference or a slope, and not a value of the parameter
    estimate: float  # NaN where it is undetermined
    lower: float  # infinite where the data set no limit
    upper: float
    doubt: str = ""  # a key of DOUBTS, or ""

    @property
    def note(self) -> str:
        return DOUBTS.get(self.doubt, "")


@dataclass(frozen=True)
class Picture:
    along: str
    grid: Floats
    lines: Floats  # groups by grid
    groups: tuple[str, ...]  # empty where there is one line
    x: Floats
    y: Floats
    codes: Ints  # each point's group
    is_logarithmic: bool
    held: tuple[str, ...]  # the other predictors, which are at typical values


@dataclass(frozen=True)
class Described:
    name: str
    rank: int
    weight: float
    curve: str  # its name in the catalogue, or ""
    wording: str
    location: str  # what the curve is of the response
    intervals: tuple[Interval, ...]  # empty where there are too many to profile
    picture: Picture | None


@dataclass(frozen=True)
class Facts:
    curves: tuple[Described, ...]  # best first
    ranked: int
    confidence: float


def describe(subject: Subject, row: int, spec: ModelSpec, fitted: Layout, fit: Fits) -> Described:
    ranking, family = subject.ranking, fitted.distribution.family
    df = max(ranking.n - float(fit.k[0]) + len(family.shapes), 1)
    drop = likelihood_drop(subject.settings.confidence, ranking.n, df, family.is_scaled, ranking.quasi_c_hat)
    intervals = profile_intervals(spec, fitted, fit.parameters, drop)
    name, weight = ranking.selection.model[row], float(ranking.selection.weight[row])
    picture = _picture(spec, fitted, fit.parameters)
    return Described(name, row + 1, weight, fitted.curve.name, str(spec), fitted.location, intervals, picture)


def likelihood_drop(confidence: float, n: int, df: float, is_scaled: bool, c_hat: float | None) -> float:
    """By t where the scatter is estimated, as for R's `nls`, and otherwise by chi-square."""
    tail = (1 + confidence) / 2
    if is_scaled:
        return float(0.5 * n * np.log1p(scipy.special.stdtrit(df, tail) ** 2 / df))
    return float(
        0.5 * (c_hat * scipy.special.stdtrit(df, tail) ** 2 if c_hat else scipy.special.ndtri(tail) ** 2)
    )


def profile_intervals(
    spec: ModelSpec, fitted: Layout, parameters: Floats, drop: float
) -> tuple[Interval, ...]:
    """A parameter that differs by one factor has its value at each level, and then the differences."""
    by_level = {
        name: replace(part, intercept=False)
        for name, part in spec.parts.items()
        if part.intercept and len(part.terms) == 1
        if all(variables.is_factor(one, fitted.table) for one in part.predictors)
    }
    as_written = list(_intervals(spec, fitted, parameters, drop))
    if by_level:
        levels = _intervals(replace(spec, parts=spec.parts | by_level), fitted, parameters, drop)
        as_written = [*levels, *(one for one in as_written if one.parameter in by_level and one.is_change)]
    return tuple(sorted(as_written, key=lambda one: fitted.curve.parameters.index(one.parameter)))


def _intervals(spec: ModelSpec, fitted: Layout, parameters: Floats, drop: float) -> Iterator[Interval]:
    layout = Layout(spec, fitted.table)
    if layout.mean.size > MOST_PROFILED:
        return
    free, entry = (
        np.ones(layout.likelihood.size, dtype=bool),
        CATALOGUE.get(layout.curve.name, Entry("", {}, ())),
    )
    best = climb(layout.likelihood, layout.adopted(fitted, parameters, free), free)
    is_loose = is_undetermined(layout, best.parameters, best.information, free[None])[0]
    limits = profile_limits(layout, best, drop)
    for name, place in layout.mean.places.items():
        columns = layout.designs[name].names if name in layout.designs else [""]
        for j, column in enumerate(columns, place.start):
            is_level = "[=" in column and INTERCEPT not in columns
            is_change = not is_level and column not in ("", INTERCEPT)
            where = _LEVEL.sub(r"\1\2 = \3, ", column).removesuffix(", ")
            numbers = best.parameters[0, j], limits[0, j], limits[1, j]
            found = Interval(name, entry.meanings.get(name, ""), where, is_change, *numbers)
            rows = layout.likelihood.rows.designs[name][:, j - place.start] > 0 if is_level else slice(None)
            yield _doubted(
                found, bool(is_loose[j]), entry, layout, best, rows if is_level or not column else None
            )


def _doubted(
    found: Interval, is_loose: bool, entry: Entry, layout: Layout, best: Optimum, rows: Any
) -> Interval:
    """`rows` are those in which the parameter has this value, if there are any."""
    should_be_positive = rows is not None and found.parameter in entry.positive
    if found.estimate < 0 and np.isinf(found.lower) and (should_be_positive or not entry.mean):
        # The profile goes on through infinity, to large values above zero.
        found, is_loose = replace(found, upper=np.inf), True
    is_open = np.isinf([found.lower, found.upper])
    doubts: dict[str, Any] = {"undetermined": is_open.all(), "unbounded": is_open.any()}
    if rows is not None and found.meaning == ASYMPTOTE:
        reached = (layout.mean(best.parameters, layout.likelihood.rows)[0, rows] / found.estimate).max()
        doubts = {"asymptote": is_loose or reached < NEARLY_LEVEL} | doubts
    if rows is not None and found.parameter == entry.landmark:
        places = np.unique(layout.likelihood.rows.inputs["#0"][rows])
        inner = places[1:-1] if layout.mean.kinked and len(places) > 2 else places  # a line needs two places
        doubts = {"edge": found.lower <= inner[0] or found.upper >= inner[-1]} | doubts
    doubts = {"sign": should_be_positive and found.estimate < 0 and not is_loose} | doubts
    doubt = next((name for name, applies in doubts.items() if applies), "")
    return replace(found, estimate=np.nan if is_loose and is_open.any() else found.estimate, doubt=doubt)


def parameter_check(best: Described) -> Check:
    doubted = {(one.parameter, one.doubt): one for one in best.intervals if one.doubt}
    if not best.intervals:
        message = f"The curve '{best.name}' has over {MOST_PROFILED} coefficients, too many to profile."
        return Check("curve parameters", "note", None, message)
    if not doubted:
        return Check("curve parameters", "pass", 0, f"The data bound every parameter of '{best.name}'.")
    notes = dict.fromkeys(one.note for one in doubted.values())
    reasons = [
        f"For {listed(one.parameter for one in doubted.values() if one.note == n)}, {n}." for n in notes
    ]
    message = f"In '{best.name}', not every parameter can be taken at face value. {' '.join(reasons)}"
    is_misshapen = best.rank == 1 and any(one.doubt == "sign" and one.upper < 0 for one in best.intervals)
    return Check("curve parameters", "fail" if is_misshapen else "note", len(doubted), message)


def _picture(spec: ModelSpec, layout: Layout, parameters: Floats) -> Picture | None:
    table, predictors = layout.table, predictors_of([spec], layout.table)
    along = next((one for one in predictors if not one.is_categorical), None)
    if along is None:
        return None
    x, factor = along.settings, next((one for one in predictors if one.is_categorical), None)
    is_logarithmic = bool(x.min() > 0 and x.max() > WIDE_RANGE * x.min() and np.median(x) < x.max() / 30)
    grid = np.geomspace(x.min(), x.max(), GRID) if is_logarithmic else np.linspace(x.min(), x.max(), GRID)
    rows, lines = table.take(np.zeros(GRID, dtype=np.intp)), []
    for one in predictors:
        typical = (
            np.bincount(one.settings.astype(np.intp)).argmax()
            if one.is_categorical
            else np.median(one.settings)
        )
        rows = one.set_in(rows, grid if one is along else np.full(GRID, typical))
    codes = factor.settings.astype(np.intp) if factor else np.zeros(len(x), dtype=np.intp)
    for code in range(codes.max() + 1):
        own = factor.set_in(rows, np.full(GRID, code)) if factor else rows
        seen = x[codes == code]
        is_seen = np.abs(grid - grid.clip(seen.min(), seen.max())) <= 1e-9 * np.ptp(x)
        lines.append(np.where(is_seen, layout.mean(parameters, layout.rows(own))[0], np.nan))
    shown, groups = thinned(len(x), MOST_POINTS), factor.levels if factor else ()
    held = tuple(one.name for one in predictors if one is not along and one is not factor)
    points = x[shown], layout.response.observed[shown], codes[shown]
    return Picture(along.name, grid, np.array(lines), groups, *points, is_logarithmic, held)
