"""What a kind's `r_call.py` is given, and what its `refit` gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from akaike.analysis import Analysis
from akaike.boundary.estimates import Estimable
from akaike.config.kinds import kinds
from akaike.design.matrix import Design
from akaike.formula.hierarchy import is_smooth
from akaike.formula.structure import Expression, Formula, Term
from akaike.outputs.r_script.data import Data
from akaike.outputs.r_script.syntax import call, number
from akaike.parallel import numerics


@dataclass(frozen=True)
class Refit:
    """Notes are the kind's own sentences. They go into comments, so they never quote the user."""

    calls: tuple[str, ...]  # each is tried if those before it fall short; `again(...)` changes the first
    packages: tuple[str, ...] = ()
    loglik: str = ""  # in terms of `fit`, where R's own `logLik` will not do
    notes: tuple[str, ...] = ()
    setup: tuple[str, ...] = ()  # lines to run first


class NoCounterpartError(Exception):
    """R's packages cannot fit this model. The message says why."""


class Leader:
    """One of the leading models."""

    def __init__(self, analysis: Analysis, row: int, data: Data, files: dict[str, bytes]) -> None:
        """`files` are written beside the script, and a kind may add to them."""
        selection = analysis.ranking.selection
        self._analysis, self._index = analysis, int(selection.index[row])
        self.name, self.loglik = selection.model[row], float(selection.loglik[row])
        self.spec, self.data, self.table, self.files = (
            analysis.settled.spec(self._index),
            data,
            data.table,
            files,
        )
        self.space = analysis.settled.place(self._index)[0]
        self.is_at_boundary = any(word in selection.status[row] for word in ("boundary", "separated"))

    @cached_property
    def estimates(self) -> Mapping[str, float]:
        """By their names in models.csv, which has them unless they are withheld or standardised."""
        analysis = self._analysis
        if "averages" in vars(analysis) and not analysis.settings.standardise:
            found = {c.coefficient: c.estimate for c in analysis.averages.models if c.model == self.name}
            if found and np.isfinite(list(found.values())).all():
                return found
        return self._estimated_again()

    @numerics()
    def _estimated_again(self) -> dict[str, float]:
        space, included = cast(Estimable, self.space), self._analysis.settled.place(self._index)[1]
        restarts = self._analysis.ranking.restarts
        is_restarted = restarts.index == self._index
        fit = restarts.fits.take(is_restarted) if is_restarted.any() else space.fit(included)
        return {
            f"{block.part}: " * bool(block.part) + name: value
            for block in space.coefficients(space.estimates(included, fit))
            for name, value in zip(block.names, block.value[0].tolist(), strict=True)
        }

    def starts(self, formula: Formula, part: str = "") -> list[str]:
        """The estimates of one linear predictor, in the order of R's `model.matrix`."""
        prefix = f"{part}: " * bool(part)
        known = {
            frozenset(name.removeprefix(prefix).split(":")): value
            for name, value in self.estimates.items()
            if name.startswith(prefix)
        }
        # R orders an interaction's variables as they first appear, and varies the first of them fastest.
        terms = [term for term in formula.terms if not is_smooth(term)]
        order = list(dict.fromkeys(one for term in terms for one in term.variables))
        terms = [Term(tuple(sorted(term.variables, key=order.index, reverse=True))) for term in terms]
        terms.sort(key=lambda term: len(term.variables))
        with numerics():
            names = Design(terms, formula.intercept, self.table).names
        return [start(known.get(frozenset(name.split(":")), 0)) for name in names]

    def rescaled(self) -> tuple[str, ...]:
        """A further call, with standardised predictors, if some are on a scale that stalls R's searches."""
        uses = list(kinds()[self.spec.kind].variables(self.spec))
        plain = [use.expression for use in uses if use.role == "predictor" and use.expression.kind == "name"]
        others = (use.expression for use in uses if use.expression not in plain or use.role != "predictor")
        elsewhere, changes = {name for other in others for name in other.columns}, {}
        for node in plain:
            values = self.table.columns[node.text].values
            if values is None or node.text in elsewhere:
                continue
            if not 0.1 < values.std() < 10 or abs(values.mean()) > 10 * values.std():
                name, centre = self.data.column(node.text), self._may_centre(node)
                changes[name] = f"c(scale({name}{', center = FALSE' * (not centre)}))"
        return (call("again", data=call("transform", "d", **changes)),) if changes else ()

    def _may_centre(self, node: Expression) -> bool:
        """Whether every term that holds it comes with the same term without it, so that no fit changes."""
        blocks = [(formula.intercept, formula.terms) for formula in self.spec.formulas]
        blocks += [(term.intercept, term.slopes) for term in self.spec.formula.random]
        for intercept, terms in blocks:
            present = [set(term.variables) for term in terms] + [set()] * intercept
            if any(term - {node} not in present for term in present):
                return False
        return True


def start(value: float) -> str:
    return number(float(f"{value:.10g}"))
