"""Guesses at a curve's nonlinear parameters, on the data's own scale.

The expression itself says how large each must be. What `exp` acts on is near 1; the terms of a sum are
alike in size; `x - a` puts `a` among the values of `x`; and a sine turns from under once to as often as the
rows could show. So each part of the expression is given a size to aim at, and hands one down to its parts.
"""

from collections.abc import Mapping

import numpy as np

from akaike.arrays import Floats
from akaike.formula.structure import COMPARISONS, Expression
from akaike.formula.syntax import is_operation
from akaike.frame.variables import evaluate
from akaike.kinds.curves.calculus import flattened
from akaike.kinds.curves.likelihood import Likelihood

Size = Floats | None  # for each guess; None where a linear parameter can make up any size
Parts = list[tuple[Expression, int]]


def guesses(
    likelihood: Likelihood, count: int, rng: np.random.Generator, given: Mapping[str, Floats]
) -> Floats:
    """Guesses by parameters, with 1 for the linear ones. Those in `given` keep their values."""
    guesser = _Guesser(likelihood, count, rng, given)
    typical = np.abs(likelihood.observed[0])
    guesser.aim(
        likelihood.mean.curve.mean, rng.choice(typical[typical > 0], count) if typical.any() else None
    )
    return np.hstack([guesser.known[name] for name in likelihood.mean.places])


class _Guesser:
    """Each guess sees every input at two random rows, and at its lowest and highest."""

    def __init__(
        self, likelihood: Likelihood, count: int, rng: np.random.Generator, given: Mapping[str, Floats]
    ) -> None:
        self.count, self.rng, self.linear = count, rng, set(likelihood.mean.linear)
        inputs, rows = likelihood.rows.inputs, rng.integers(len(likelihood.rows), size=(count, 2))
        self.inputs = set(inputs)
        self.known = {
            n: np.hstack([x[rows], np.tile([x.min(), x.max()], (count, 1))]) for n, x in inputs.items()
        }
        self.known |= {name: np.broadcast_to(value, (count, 1)) for name, value in given.items()}
        self.known |= {name: np.ones((count, 1)) for name in self.linear}
        self.most_phase = np.pi * max([len(np.unique(x)) - 1 for x in inputs.values()], default=1)

    def aim(self, node: Expression, size: Size, by_range: float = 0.0) -> None:
        """`by_range` is the share of guesses in which the size is that of its change over the data."""
        if not self._unknown(node):
            return
        if node.kind == "name":
            self._set(node, self._signs() * (self._between(1e-3, 1e3) if size is None else size))
        elif is_operation(node, "+", "-"):
            self._sum(flattened(node, "+", "-"), size, by_range)
        elif is_operation(node, *COMPARISONS) or node.text in ("pmin", "pmax"):
            sides = [(side, -1 if at else 1) for at, side in enumerate(node.arguments) if side.columns]
            self._sum(sides, size)
        elif is_operation(node, "*", "/"):
            self._product(
                flattened(node, "*", "/"), size if self.linear.isdisjoint(node.columns) else None, by_range
            )
        elif is_operation(node, "^"):
            self._power(node.arguments[0], node.arguments[1], size)
        elif node.text in ("sin", "cos", "tan"):
            evenly = self.rng.uniform(0, self.most_phase, self.count)
            self.aim(node.arguments[0], self._mixed(evenly, self._between(1, self.most_phase), 0.5), 1)
        elif node.text in ("exp", "plogis"):
            self.aim(node.arguments[0], self._between(0.05, 60), 0.5)
        elif node.text in ("ifelse", "abs", "I"):
            for at, side in enumerate(node.arguments):
                self.aim(side, None if node.text == "ifelse" and not at else size, by_range)
        else:
            for side in node.arguments:
                self.aim(
                    side, size**2 if node.calls("sqrt") and size is not None else self._between(0.03, 30)
                )

    def _sum(self, terms: Parts, size: Size, by_range: float = 0.0) -> None:
        for term, sign in sorted(terms, key=lambda part: self.inputs.isdisjoint(part[0].columns)):
            settled = [(t, s) for t, s in terms if not self._unknown(t) and self.linear.isdisjoint(t.columns)]
            if not settled or not self._unknown(term) or (by_range == 1 and term.kind != "name"):
                self.aim(term, size, by_range)
                continue
            rest = sum((s * self._value(t) for t, s in settled), np.zeros(1))
            alike = self._size(rest, 0) * self._between(0.02, 50)
            if term.kind == "name" and any(self.inputs.intersection(t.columns) for t, _ in settled):
                share = self._mixed(self.rng.random(self.count), self.rng.normal(0.5, 1.5, self.count), 0.6)
                among = self._mixed(rest[:, 0], rest[:, 2], 0.5) * (1 - share) + rest[:, 1] * share
                self._set(term, self._mixed(-sign * among, self._signs() * alike, 0.65))
            else:
                self.aim(term, alike)

    def _product(self, factors: Parts, size: Size, by_range: float) -> None:
        """One factor makes up the size: a bare parameter if there is one, and so it is guessed last."""

        def order(part: tuple[Expression, int]) -> tuple[bool, bool]:
            core = (
                part[0].arguments[0]
                if is_operation(part[0], "-") and len(part[0].arguments) == 1
                else part[0]
            )
            return self.inputs.isdisjoint(core.columns), core.kind == "name"

        unknown = sorted((part for part in factors if self._unknown(part[0])), key=order)
        (last, power), others = unknown[-1], [factor for factor, _ in unknown[:-1]]
        # As in a x / (1 + a h x), where a sets the scale of h.
        is_needed_first = (
            size is not None and last.kind == "name" and any(last.text in f.columns for f in others)
        )
        for factor in () if is_needed_first else others:
            self.aim(factor, None)
        if size is not None:
            rest = np.prod(
                [self._value(f) ** p for f, p in factors if f is not last] or [np.ones((1, 4))], axis=0
            )
            size = (size / self._size(rest, by_range)) ** power
        self.aim(last, size, by_range)
        for factor in others:
            self.aim(factor, None)

    def _power(self, base: Expression, exponent: Expression, size: Size) -> None:
        self.aim(exponent, self._between(0.1, 10))
        power = self._value(exponent)
        if self.inputs.intersection(exponent.columns):  # a rate, as in r^x
            self.aim(base, np.exp(-self._signs() * self._between(0.05, 30) / self._size(power, 0.5)))
        else:
            self.aim(base, (self._between(0.03, 30) if size is None else size) ** (1 / power[:, 0]))

    def _unknown(self, node: Expression) -> list[str]:
        return [name for name in node.columns if name not in self.known]

    def _value(self, node: Expression) -> Floats:
        """With what is still unknown at zero."""
        values = self.known | dict.fromkeys(self._unknown(node), np.zeros(1))
        return np.broadcast_to(evaluate(node, {name: values[name] for name in node.columns}), (self.count, 4))

    def _size(self, values: Floats, by_range: float) -> Floats:
        change = np.abs(values[:, 3] - values[:, 2])
        sizes = np.column_stack([self._mixed(change, np.abs(values[:, 0]), by_range), np.abs(values)])
        is_usable = np.isfinite(sizes) & (sizes > 0)
        return np.where(is_usable.any(axis=1), sizes[np.arange(self.count), is_usable.argmax(axis=1)], 1)

    def _set(self, node: Expression, values: Floats) -> None:
        self.known[node.text] = values[:, None]

    def _between(self, low: float, high: float) -> Floats:
        return np.exp(self.rng.uniform(np.log(low), np.log(high), self.count))

    def _mixed(self, one: Floats, other: Floats, share: float) -> Floats:
        return np.where(self.rng.random(self.count) < share, one, other)

    def _signs(self) -> Floats:
        """People write their formulas so that parameters are mostly positive."""
        return np.where(self.rng.random(self.count) < 0.75, 1.0, -1.0)
