"""A curve's mean and its exact derivatives, for many sets of coefficients at once.

A parameter has one coefficient, or one for each column of its formula. All are in the user's units.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.formula.structure import Expression
from akaike.frame.variables import evaluate
from akaike.kinds.curves import calculus
from akaike.kinds.curves.definition import Curve


@dataclass(frozen=True)
class Rows:
    size: int
    inputs: dict[str, Floats]
    designs: dict[str, Floats]  # of the parameters that have a formula

    def __len__(self) -> int:
        return self.size

    def take(self, rows: Any) -> "Rows":
        inputs, designs = (
            {name: a[rows] for name, a in part.items()} for part in (self.inputs, self.designs)
        )
        return Rows(len(np.arange(self.size)[rows]), inputs, designs)


class MeanFunction:
    def __init__(self, curve: Curve, widths: Mapping[str, int]) -> None:
        self.curve, names = curve, curve.parameters
        sizes = [widths.get(name, 1) for name in names]
        ends = pairwise(accumulate(sizes, initial=0))
        self.places = {name: slice(*pair) for name, pair in zip(names, ends, strict=True)}
        self.size = sum(sizes)
        self.slopes = {name: calculus.derivative(curve.mean, name) for name in names}
        self.linear = calculus.linear_parameters(curve.mean, names)
        self.nonlinear = [name for name in names if name not in self.linear]
        self.is_linear: Bools = np.repeat([name in self.linear for name in names], sizes)

    @cached_property
    def _denominators(self) -> list[Expression]:
        """Those that move with both the data and the parameters."""
        found = calculus.denominators(self.curve.mean)
        return [n for n in found if 0 < len(self.places.keys() & n.columns) < len(n.columns)]

    @cached_property
    def kinked(self) -> dict[str, list[str]]:
        """The parameters that move a kink or a step, and the inputs along which they move it."""
        found: dict[str, list[str]] = {}
        for node in calculus.kinks(self.curve.mean):
            for name in (name for name in node.columns if name in self.places):
                found.setdefault(name, []).extend(other for other in node.columns if other not in self.places)
        return found

    def is_step(self, name: str) -> bool:
        """Whether a parameter only moves a step, so that it has no slope."""
        return self.slopes[name] == calculus.ZERO

    def values(self, coefficients: Floats, rows: Rows) -> dict[str, Floats]:
        """Of each name in the expression. They broadcast to models by rows."""
        return rows.inputs | {
            name: coefficients[:, place] @ rows.designs[name].T
            if name in rows.designs
            else coefficients[:, place]
            for name, place in self.places.items()
        }

    def __call__(self, coefficients: Floats, rows: Rows) -> Floats:
        """A named curve starts at the origin, so past a pole it is undefined."""
        values = self.values(coefficients, rows)
        mean = evaluate(self.curve.mean, values)
        for node in self._denominators if self.curve.name else ():
            at_origin = evaluate(node, values | dict.fromkeys(rows.inputs, np.zeros(1)))
            mean = np.where((evaluate(node, values) < 0) == (at_origin < 0), mean, np.nan)
        return np.broadcast_to(mean, (len(coefficients), len(rows)))

    def jacobian(self, coefficients: Floats, rows: Rows, only_linear: bool = False) -> Floats:
        """Models by coefficients by rows. A product such as 0 log(0) counts as 0."""
        values, blocks = self.values(coefficients, rows), []
        for name in self.linear if only_linear else self.places:
            slope = np.broadcast_to(evaluate(self.slopes[name], values), (len(coefficients), len(rows)))
            blocks.append(slope[:, None] * rows.designs[name].T if name in rows.designs else slope[:, None])
        jacobian = np.concatenate(blocks, axis=1)
        jacobian[~np.isfinite(jacobian)] = 0
        return jacobian

    def has_pole(self, coefficients: Floats, rows: Rows) -> Bools:
        """Whether a denominator passes through zero between the rows."""
        values, found = self.values(coefficients, rows), np.zeros(len(coefficients), dtype=bool)
        for node in self._denominators:
            below = evaluate(node, values) < 0
            found |= below.any(axis=-1) & ~below.all(axis=-1)
        return found

    def coefficients_for(self, values: Mapping[str, Floats], rows: Rows, free: Bools) -> Floats:
        """Those that come nearest to these values of the parameters, each as models by rows or by 1."""
        coefficients = np.zeros((max(len(values[name]) for name in self.places), self.size))
        for name, place in self.places.items():
            if name in rows.designs:
                design, wanted = rows.designs[name] * free[place], values[name] * np.ones(len(rows))
                coefficients[:, place] = wanted @ np.linalg.pinv(design).T * free[place]
            else:
                coefficients[:, place] = values[name].mean(axis=1, keepdims=True)
        return coefficients
