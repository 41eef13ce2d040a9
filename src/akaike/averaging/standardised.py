"""Coefficients as they would be had the columns been centred and scaled (Gelman 2008; Schielzeth 2010).

The standardised columns span the same space as those that were fitted, so a fit maps from one to the other.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.estimates import Coefficients, Estimates, design_coefficients
from akaike.design.matrix import Design
from akaike.formula.hierarchy import is_smooth, needs, powers
from akaike.formula.structure import Expression, Term
from akaike.frame import variables
from akaike.frame.table import Table

DEVIATIONS = {"sd": 1, "2sd": 2}
UNMAPPED = "it cannot be standardised: centring would change a model that lacks a lower-order term"
ROUNDING = 1e-6

Unmapped = Callable[[Term | None], dict[str, Bools]]


class Standardiser:
    """False, and changes nothing, where the config does not ask for it."""

    def __init__(self, setting: str | None) -> None:
        self._deviations = DEVIATIONS[setting] if setting else 0
        self._maps: dict[Design, tuple[Floats, list[int]]] = {}

    def __bool__(self) -> bool:
        return bool(self._deviations)

    def apply(self, part: Coefficients, estimates: Estimates) -> tuple[Coefficients, Unmapped]:
        """The new coefficients, and for a term the models in which it does not map, under the reason."""
        if not self or (design := part.design) is None:
            return part, lambda term: {}
        if design not in self._maps:
            self._maps[design] = _mapping(design, self._deviations)
        mapping, failed = self._maps[design]
        new = design_coefficients(estimates, design, part.place, part.part, mapping)
        is_active = estimates.active[:, part.place]

        def unmapped(term: Term | None) -> dict[str, Bools]:
            own = term and term.of_part("")
            spoilers = [t for t in failed if not own or own == design.terms[t] or needs(design.terms[t], own)]
            return {UNMAPPED: np.asarray(is_active[:, np.isin(design.term_of, spoilers)].any(axis=1))}

        troubles = part.is_runaway | new.is_runaway, part.is_aliased | new.is_aliased
        changed = part._replace(value=new.value, variance=new.variance, directions=new.directions)
        return changed._replace(is_runaway=troubles[0], is_aliased=troubles[1]), unmapped


def _mapping(design: Design, deviations: int) -> tuple[Floats, list[int]]:
    """The matrix that takes coefficients to standardised ones, and the terms that it cannot serve."""
    raw, size = design.raw(design.table), len(design)
    # A last column stands in for an intercept that is kept elsewhere, as an ordinal model's is.
    standard, term_of = (
        np.column_stack([raw, np.ones(len(raw))]),
        np.append(design.term_of, -1 - design.intercept),
    )
    mapping, failed = np.eye(size + 1, size), []
    plain = [t for t, term in enumerate(design.terms) if not is_smooth(term)]
    for t in plain:
        columns = _columns(design.terms[t], design.table, deviations)
        if columns.shape[1] == design.widths[t]:
            standard[:, term_of == t] = columns
        else:
            failed.append(t)
    for t in (t for t in plain if t not in failed):
        lower = [other for other in plain if needs(design.terms[t], design.terms[other])]
        basis, own = np.flatnonzero(np.isin(term_of, [-1, *lower, t])), np.flatnonzero(term_of == t)
        solution = np.linalg.lstsq(standard[:, basis], raw[:, own])[0]
        if np.linalg.norm(standard[:, basis] @ solution - raw[:, own]) > ROUNDING * np.linalg.norm(
            raw[:, own]
        ):
            failed.append(t)
        else:
            mapping[np.ix_(basis, own)] = solution
    return mapping[:size], failed


def _columns(term: Term, table: Table, deviations: int) -> Floats:
    """In the order of the design's."""
    blocks = [
        _main_effect(base, table, deviations) ** power
        for variable in term.variables
        for base, power in powers(Term((variable,))).items()
    ]
    return reduce(lambda one, other: (one[:, :, None] * other[:, None, :]).reshape(len(table), -1), blocks)


def _main_effect(variable: Expression, table: Table, deviations: int) -> Floats:
    if variables.is_factor(variable, table):
        column = variables.factor(variable, table)
        dummies = np.eye(len(column.levels))[column.codes, 1:]
        return np.asarray(dummies - dummies.mean(axis=0))
    values = variables.numbers(variable, table, table)
    standard = (values - values.mean(axis=0)) / (
        deviations * np.where(np.ptp(values, axis=0), values.std(axis=0, ddof=1), 1)
    )
    is_raw = variable.calls("poly") and variable.arguments[2].text == "1"
    return np.asarray(standard[:, :1] ** np.arange(1, values.shape[1] + 1) if is_raw else standard)
