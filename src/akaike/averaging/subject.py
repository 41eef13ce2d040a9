"""One headline quantity: what moves it, the models that give it, and how to speak of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from akaike.arrays import Floats
from akaike.averaging.ensemble import Ensemble
from akaike.averaging.records import Outcome
from akaike.averaging.surface import Surface
from akaike.boundary.candidates import Candidates
from akaike.boundary.predictors import Grid, Predictor, predictors_in
from akaike.boundary.quantities import Predictive, Quantity
from akaike.formula.structure import Expression, Term
from akaike.frame import variables
from akaike.rounding import TIMES

LOG_BASES = {"log": np.e, "log1p": np.e, "log2": 2.0, "log10": 10.0}


@dataclass(frozen=True)
class Subject:
    quantity: Quantity
    outcome: Outcome
    ensemble: Ensemble
    whole: Ensemble  # the global model alone
    confidence: float
    terms: dict[Term, tuple[str, ...]]  # with the columns that act together through each
    predictors: dict[str, Predictor]  # on the rows that its means run over
    observed: Floats | None  # on those rows, and at the average row's offset

    def surfaces(self, grid: Grid) -> tuple[Surface, Surface]:
        """Of the average, and of the global model."""
        averaged, whole = (
            Surface(e, self.quantity, grid, self.confidence) for e in (self.ensemble, self.whole)
        )
        return averaged, whole

    @property
    def interactions(self) -> list[tuple[Predictor, ...]]:
        distinct = {frozenset(columns): columns for columns in self.terms.values() if len(columns) > 1}
        return [tuple(self.predictors[name] for name in columns) for columns in distinct.values()]


def quantities_of(ensemble: Ensemble) -> list[Quantity]:
    """Each as the best model that has it gives it."""
    found: dict[tuple[str, str], Quantity] = {}
    for members in ensemble.members:
        for quantity in cast(Predictive, members.space).quantities:
            found.setdefault((quantity.name, quantity.level), quantity)
    return list(found.values())


def subjects(
    candidates: Candidates, ensemble: Ensemble, whole: Ensemble, confidence: float
) -> Iterator[Subject]:
    for quantity in quantities_of(ensemble):
        if not quantity.is_headline:
            continue
        own = ensemble.offering(quantity)
        terms: dict[Term, tuple[str, ...]] = {}
        for other in cast(tuple[Predictive, ...], candidates.spaces):
            for same in (q for q in other.quantities if (q.name, q.level) == (quantity.name, quantity.level)):
                terms |= other.acting_together(same)
        space = cast(Predictive, own.members[0].space)
        rows = space.rows_of_mean(quantity)
        predictors = {
            p.name: p for p in predictors_in(terms, space.table if rows is None else space.table.take(rows))
        }
        outcome, observed = _outcome(space, quantity), space.observed(quantity)
        offsets = space.spec.formula.offsets
        is_moved = any(name in predictors for offset in offsets for name in offset.columns)
        if offsets and not is_moved and not quantity.words and observed is not None and rows is None:
            outcome, observed = _per_exposure(space, quantity, outcome, observed)
        yield Subject(
            quantity, outcome, own, whole.offering(quantity), confidence, terms, predictors, observed
        )


def logarithm_of(expression: Expression) -> tuple[str, float] | None:
    """What an expression is the logarithm of, and the natural logarithm of the base."""
    if expression.calls("I"):
        return logarithm_of(expression.arguments[0])
    if expression.kind != "call" or expression.text not in LOG_BASES:
        return None
    inner, *base = expression.arguments
    name = (inner.text if inner.kind == "name" else str(inner)) + " + 1" * expression.calls("log1p")
    return name, float(np.log(float(base[0].text) if base else LOG_BASES[expression.text]))


def _outcome(space: Predictive, quantity: Quantity) -> Outcome:
    response, written = space.response, space.spec.formula.response
    outcome = Outcome(quantity.name, quantity.level, quantity.words, response.name, quantity.ratio_name)
    if quantity.is_relative:
        return replace(outcome, log_unit=1.0, is_relative=True)
    if quantity.words:
        return outcome
    if written and quantity.link.name == "identity" and (logged := logarithm_of(written)):
        return replace(outcome, response=logged[0], log_unit=logged[1], ratio="ratio")
    return replace(
        outcome, is_proportion=response.is_proportion, success=response.success, is_binary=response.is_binary
    )


def _per_exposure(
    space: Predictive, quantity: Quantity, outcome: Outcome, observed: Floats
) -> tuple[Outcome, Floats]:
    """Where an offset multiplies the mean, a mean over the rows is that of the average exposure."""
    offsets = space.spec.formula.offsets
    total = sum(variables.numbers(offset, space.table, space.table)[:, 0] for offset in offsets)
    if outcome.log_unit:
        unit, amount = outcome.log_unit, float(np.exp(outcome.log_unit * np.mean(total)))
        observed = observed - total + np.mean(total)
    elif quantity.link.name == "log":
        unit, amount = 1.0, float(np.mean(np.exp(total)))
        observed = observed * amount / np.exp(total)
    else:
        return outcome, observed
    names = [
        logged[0]
        if (logged := logarithm_of(offset)) and logged[1] == unit
        else f"{'exp' if unit == 1 else 'antilog'}({offset})"
        for offset in offsets
    ]
    return replace(outcome, per=f" {TIMES} ".join(names), per_amount=amount), observed
