"""One fitted regression, as later stages see it."""

from collections.abc import Collection, Iterator

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits
from akaike.boundary.model import Diagnosable, Parameter, Replication, Simulable, Smooth, VarianceComponent
from akaike.boundary.space import ModelSpace
from akaike.checks.records import Check
from akaike.checks.subject import SelfChecking, Subject
from akaike.families.base import Family
from akaike.formula.structure import Term
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation import group_df, measures, simulation
from akaike.kinds.regression.estimation.rowwise import RowwiseFit
from akaike.kinds.regression.refit import independent_refit


class Regression(Simulable, Diagnosable, SelfChecking):
    def __init__(self, space: ModelSpace, blueprint: Blueprint, included: Bools, fit: Fits) -> None:
        super().__init__(space, included, fit)
        self.blueprint, self.rowwise = blueprint, RowwiseFit(blueprint, included, fit)
        self.link = blueprint.distribution.link.name

    @property
    def family(self) -> Family:
        return self.blueprint.family

    @property
    def fitted(self) -> Floats:
        return self.blueprint.distribution.mean(self.rowwise.eta, self.rowwise.auxiliary)

    @property
    def fixed_eta(self) -> Floats:
        return self.rowwise.fixed_eta

    @property
    def pearson(self) -> Floats:
        return self.rowwise.pearson

    @property
    def leverage(self) -> Floats:
        return self.rowwise.leverage

    @property
    def residual_df(self) -> float:
        return self.rowwise.residual_df

    def draws(self, rng: np.random.Generator, rows: Ints, count: int, c_hat: float) -> tuple[Floats, Floats]:
        return simulation.conditional_draws(self.rowwise, rng, rows, count, c_hat)

    def expected_zeros(self) -> tuple[float, float]:
        return simulation.expected_zeros(self.rowwise)

    def simulate(self, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
        return simulation.simulate(self.rowwise, rng, count, c_hat)

    def fit_measures(self) -> dict[str, float]:
        return measures.fit_measures(self.rowwise)

    def k_parts(self) -> dict[str, float]:
        return measures.k_parts(self.rowwise)

    def variance_components(self) -> tuple[VarianceComponent, ...]:
        return measures.variance_components(self.rowwise)

    def other_parameters(self) -> tuple[Parameter, ...]:
        family, auxiliary = self.family, self.rowwise.auxiliary
        note = family.limit if np.any(family.at_boundary(auxiliary)) else ""
        shapes = zip(family.shapes, family.natural(auxiliary), strict=True)
        return tuple(Parameter("shape", name, float(value.item()), np.nan, note) for name, value in shapes)

    def smooths(self) -> tuple[Smooth, ...]:
        design = self.blueprint.mean
        return tuple(
            Smooth(design.terms[t], float(self.fit.edf[0, : len(design)][design.term_of == t].sum()), s.size)
            for t, s in design.splines.items()
            if self.included[0, t]
        )

    def replication(self, terms: Collection[Term]) -> Replication | None:
        design = self.blueprint.mean
        columns = np.isin(design.term_of, [t for t, term in enumerate(design.terms) if term in terms])
        (df,), (units,) = group_df.replication(self.blueprint, self.rowwise.estimates, columns)
        is_by_group = units < len(self.blueprint.matrices)
        return Replication(float(df), float(units)) if self.family.is_normal or is_by_group else None

    def review(self, subject: Subject, row: int) -> Iterator[Check]:
        if row == 0:
            yield independent_refit(self.rowwise)
