"""Named quantities that a model predicts, each as a value and its Jacobian on any rows.

Predictions, effects, means, contrasts and curves are all made from these.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.estimates import Estimable, Estimates, is_loose
from akaike.boundary.predictors import Grid
from akaike.families.links import Link
from akaike.formula.structure import Term
from akaike.frame.table import Table
from akaike.parallel import pieces

STEP = 1e-5
TILE_CELLS = 1 << 21
ODDS_RATIO = "odds ratio"


@dataclass(frozen=True)
class Quantity:
    """Models are averaged in the quantities that share a name and a level."""

    name: str  # "mean", "occupancy", "detection", "zero inflation", "chance"...
    link: Link  # the scale of its intervals
    level: str = ""  # the category, for a category's chance
    is_headline: bool = True  # whether it gets effects, means and curves, or only predictions
    words: str = ""  # for sentences, such as "chance that {response} is {level}"; "" is the response's mean
    parts: tuple[str, ...] | None = None  # those whose predictors move it, "" being the first; None is all
    ratio: str | None = None  # "ratio", "odds ratio", "hazard ratio"..., "" for none; None follows the link
    is_relative: bool = False  # its value is a logarithm with no origin, so only ratios have a meaning
    stand_in: str = ""  # the quantity that serves in a model which lacks it; else that model is left out

    @property
    def ratio_name(self) -> str:
        if self.ratio is not None:
            return self.ratio
        if self.link.highest == 1:
            return ODDS_RATIO
        return "ratio" if self.link.lowest == 0 or self.is_relative else ""


class Rows(Protocol):
    """Rows in whatever form a space predicts from."""

    def __len__(self) -> int: ...

    def take(self, rows: Any) -> Self: ...


class Targets(NamedTuple):
    """Models by targets. The interval's parts are on the scale of `link`."""

    estimate: Floats
    variance: Floats
    link: Link
    centre: Floats
    se: Floats
    df: Floats
    is_runaway: Bools
    is_aliased: Bools


class Means(NamedTuple):
    """A quantity's mean over the fitted rows, at each setting of a grid."""

    value: Floats  # models by settings
    gradient: Floats  # models by settings by parameters
    direction: Floats  # the parameters that each depends on: like `gradient`, or one for all models


class Predictive(Estimable):
    """Only `quantities` and `value` are required. Override the rest where the kind knows a quicker way."""

    absence = "these models make no predictions"
    quantities: tuple[Quantity, ...]  # the first is `fit`

    def rows(self, table: Table) -> Rows:
        return table

    @abstractmethod
    def value(self, quantity: Quantity, parameters: Floats, rows: Any) -> Floats:
        """Models by rows."""

    def jacobian(self, quantity: Quantity, parameters: Floats, rows: Any) -> Floats:
        """Models by rows by parameters."""
        return differences(lambda moved: self.value(quantity, moved, rows), parameters)

    def rows_of_mean(self, quantity: Quantity) -> Ints | None:
        """The fitted rows that a mean runs over, such as one for each site. None is all."""
        return None

    def observed(self, quantity: Quantity) -> Floats | None:
        """What to draw under its curves, for each of `rows_of_mean`. None if it is never seen directly."""
        return None if quantity.words or quantity.is_relative else self.response.observed

    def acting_together(self, quantity: Quantity) -> dict[Term, tuple[str, ...]]:
        """Each term that moves it, marked with its part, and the table's columns that interact through it."""
        parts = {"": self.spec.formula} | self.spec.parts
        return {
            term.of_part(part): term.columns
            for part, formula in parts.items()
            if quantity.parts is None or part in quantity.parts
            for term in formula.terms
        }

    def stand_ins(self, estimates: Estimates) -> Estimates | None:
        """Finite fits of the same models, which lend their intervals to whatever has run away."""
        return None

    def predict(self, quantity: Quantity, estimates: Estimates, rows: Any) -> Targets:
        value = self.value(quantity, estimates.parameters, rows)
        jacobian = self.jacobian(quantity, estimates.parameters, rows)
        variance = np.maximum(np.vecdot(jacobian @ estimates.covariance, jacobian), 0)
        centre, link_variance = on_link_scale(quantity.link, value, variance)
        df, widening = self.interval_rule(estimates, None)
        troubles = is_loose(estimates.runaway, jacobian), is_loose(estimates.aliased, jacobian)
        se = np.sqrt(link_variance) * widening[:, None]
        return Targets(value, variance, quantity.link, centre, se, df[:, None], *troubles)

    def means(self, quantity: Quantity, estimates: Estimates, grid: Grid) -> Means:
        over = self.rows_of_mean(quantity)
        count, size = estimates.parameters.shape
        value, gradient = np.zeros((count, len(grid.settings))), np.zeros((count, len(grid.settings), size))
        for setting, table in enumerate(grid.tables(self.table if over is None else self.table.take(over))):
            rows = self.rows(table)
            for tile in pieces(count, TILE_CELLS // max(len(table) * size, 1)):
                parameters = estimates.parameters[tile]
                value[tile, setting] = self.value(quantity, parameters, rows).mean(axis=1)
                gradient[tile, setting] = self.jacobian(quantity, parameters, rows).mean(axis=1)
        return Means(value, gradient, gradient)


def differences(function: Callable[[Floats], Floats], parameters: Floats) -> Floats:
    """Central differences on a last axis. Parameters are conditioned to be near 1 in size."""
    moves = STEP * np.eye(parameters.shape[1])
    return np.stack([function(parameters + m) - function(parameters - m) for m in moves], axis=-1) / (
        2 * STEP
    )


def on_link_scale(link: Link, value: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """The delta method."""
    inside = np.clip(value, link.lowest + 1e-150, link.highest - 1e-15)
    centre = link.apply(inside)
    return centre, variance / link.slope(centre, inside) ** 2
