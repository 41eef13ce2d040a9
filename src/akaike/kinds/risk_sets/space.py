"""A Cox model or a conditional logistic regression, as later stages see it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from akaike.arrays import Bools, Floats, Ints, any_of
from akaike.boundary.clusters import ClusterSpace
from akaike.boundary.estimates import Coefficients, Estimates, design_coefficients
from akaike.boundary.fits import Fits, Trouble
from akaike.boundary.model import FittedModel
from akaike.boundary.predictors import Grid
from akaike.boundary.quantities import ODDS_RATIO, Means, Quantity
from akaike.boundary.replicates import Sample, Units
from akaike.boundary.space import ModelSpace
from akaike.design.by_group import summing
from akaike.design.slopes import PredictorRows, Slopes, in_order, predictor_rows
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.families.links import LINKS
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Term
from akaike.frame.table import Table
from akaike.kinds.risk_sets.absorbed import absorbed_terms
from akaike.kinds.risk_sets.likelihood import LARGEST, Risks
from akaike.kinds.risk_sets.model import FittedRisks
from akaike.kinds.risk_sets.outcomes import outcomes_of
from akaike.kinds.risk_sets.sets import RiskSets
from akaike.solvers.linalg import CrossProducts
from akaike.solvers.newton import Point

HAZARD = Quantity("hazard", LINKS["identity"], words="hazard", ratio="hazard ratio", is_relative=True)
RELATIVE = Quantity("relative risk", LINKS["log"], is_headline=False, words="risk against the average row")
ODDS = Quantity(
    "odds", LINKS["identity"], words="chance of being the case", ratio=ODDS_RATIO, is_relative=True
)


class Space(ClusterSpace):
    def __init__(self, spec: ModelSpec, table: Table, subsets: Subsets | None) -> None:
        formula, self.is_matched = spec.formula, spec.family == "conditional"
        self.spec, self.table, self.label = spec, table, spec.family
        self.outcomes = outcomes_of(spec, table)
        self.response, self.sets = self.outcomes.response, RiskSets(self.outcomes)
        self.terms, needed = in_order(spec.terms, subsets)
        absorbed = absorbed_terms(spec, table, self.outcomes.strata)
        self.design = Slopes((*self.terms, *absorbed), table, [*needed, *[[]] * len(absorbed)])
        self._is_absorbed, self.origin = self.design.term_of >= len(self.terms), np.zeros(len(self.design))
        self.fitted_rows = self._within_strata(self.rows(table))
        self._mean_offset = self.rows(table).offset.mean()
        self.products = CrossProducts(self.fitted_rows.columns)
        self.unit, self.quantities = (
            ("stratum", (RELATIVE, ODDS)) if self.is_matched else ("event", (RELATIVE, HAZARD))
        )
        times = f" in the order of {' to '.join(map(str, formula.times))}" * bool(formula.times)
        strata = f" within strata({', '.join(sorted(map(str, formula.strata)))})" * bool(formula.strata)
        self.likelihood = f"partial,{times}{strata}"
        # A case with nothing to be compared with says nothing.
        has_company = np.bincount(self.outcomes.strata)[self.outcomes.strata] > 1
        self.counted = self.response.y * (has_company | (not self.is_matched))
        if not self.counted.any():
            raise AkaikeError(f"No stratum has both a case and a row to compare it with. Check{strata[7:]}.")
        if self.is_matched:
            self.matched_sets = Units(str(Term(formula.strata)), self.outcomes.strata, may_split=False)
        self.quasi_obstacle = "" if self.clusters else "partial likelihoods without cluster()"

    @classmethod
    def lay_out(cls, spec: ModelSpec, table: Table, subsets: Subsets | None) -> Sequence[ModelSpace]:
        return [cls(spec, table, subsets)]

    def _within_strata(self, rows: PredictorRows) -> PredictorRows:
        """Centring changes no risk within a stratum, and keeps the exponentials in range."""
        strata, both = self.outcomes.strata, np.column_stack([rows.columns, rows.offset])
        both -= (summing(strata) @ both / np.bincount(strata)[:, None])[strata]
        return PredictorRows(both[:, :-1].copy(), both[:, -1].copy())

    @property
    def evidence(self) -> Floats:
        return np.asarray(self.counted)

    @property
    def centred_columns(self) -> Floats:
        return self.fitted_rows.columns

    @property
    def n(self) -> int:
        return int(self.counted.sum())

    @property
    def trouble_words(self) -> Mapping[Trouble, str]:
        events = "cases" if self.is_matched else "events"
        return {Trouble.SEPARATED: f"the {events} are separated: some rows have them always, or never"}

    def sizes(self, sample: Sample) -> Floats:
        return np.broadcast_to(sample.total(self.counted[None]), len(sample))

    def active(self, included: Bools) -> Bools:
        absent = np.zeros((len(included), len(self.design.terms) - len(self.terms)), dtype=bool)
        return self.design.columns_of(np.hstack([included, absent]))

    def risks(self, parameters: Floats, sample: Sample | None = None) -> Risks:
        return Risks(self.sets, self.fitted_rows, parameters[:, : len(self.origin)], sample or self.data)

    def point(self, parameters: Floats, sample: Sample, is_curved: bool = True) -> Point:
        risks = self.risks(parameters, sample)
        information = risks.information(self.products) if is_curved else np.zeros((len(parameters), 0, 0))
        return Point(risks.loglik, risks.residuals.T @ risks.columns, information)

    def is_out_of_range(self, parameters: Floats) -> Bools:
        return any_of(np.abs(self.fitted_rows.eta(parameters)) > LARGEST)

    def fit_seconds(self, share: float = 1) -> float:
        cells = len(self.table) + int(self.sets.blocks.nnz + self.sets.holders.nnz)
        return 2e-5 + 3e-8 * len(self.table) + 3e-9 * cells * len(self.origin)

    def model(self, included: Bools, fit: Fits) -> FittedModel:
        return FittedRisks(self, included, fit)

    def row_scores(self, parameters: Floats) -> Floats:
        return self.risks(parameters).scores()

    def estimates(self, included: Bools, fits: Fits, c_hat: float | None = None) -> Estimates:
        found = super().estimates(included, fits)
        if self._is_absorbed.any():
            aliased = np.zeros_like(found.covariance) if found.aliased is None else found.aliased
            found = replace(found, aliased=aliased + np.diag(self._is_absorbed))
        return found

    def coefficients(self, estimates: Estimates) -> Iterator[Coefficients]:
        found, shown = (
            design_coefficients(estimates, self.design, slice(len(self.design))),
            sum(~self._is_absorbed),
        )
        yield found._replace(names=found.names[:shown], terms=found.terms[:shown])

    def rows(self, table: Table) -> PredictorRows:
        return predictor_rows(self.design, self.spec.formula.offsets, table)

    def value(self, quantity: Quantity, parameters: Floats, rows: Any) -> Floats:
        eta = rows.eta(parameters)
        return np.asarray(eta if quantity.is_relative else np.exp(eta - self._mean_offset))

    def jacobian(self, quantity: Quantity, parameters: Floats, rows: Any) -> Floats:
        if quantity.is_relative:
            return np.broadcast_to(rows.columns, (len(parameters), *rows.columns.shape))
        return np.asarray(
            self.value(quantity, parameters, rows)[..., None] * rows.columns * ~self._is_absorbed
        )

    def means(self, quantity: Quantity, estimates: Estimates, grid: Grid) -> Means:
        each = [
            (rows.columns.mean(axis=0), rows.offset.mean())
            for rows in map(self.rows, grid.tables(self.table))
        ]
        rows = PredictorRows(*map(np.array, zip(*each, strict=True)))
        return Means(
            rows.eta(estimates.parameters), self.jacobian(quantity, estimates.parameters, rows), rows.columns
        )

    def held_out(self, parameters: Floats, rows: Ints) -> Floats:
        """The chance that each event fell to its own row, among all those at risk. 1 for the other rows."""
        risks, events = self.risks(parameters), self.sets.events
        chances = np.ones_like(risks.risk)
        chances[events] = np.minimum(risks.risk[events] / risks.totals, 1)
        return np.asarray(chances[rows].T)

    def held_out_loss(self, expected: Floats, rows: Ints) -> Floats:
        """The deviance."""
        return np.asarray(-2 * np.log(expected.clip(1e-12, 1)))
