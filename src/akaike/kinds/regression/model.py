"""One fitted regression, as later stages see it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits, Trouble
from akaike.boundary.model import (
    Diagnosable,
    Dispersion,
    Parameter,
    Replication,
    Simulable,
    Smooth,
    VarianceComponent,
)
from akaike.boundary.space import ModelSpace
from akaike.checks.records import Check, KindSection
from akaike.checks.simulation import overdispersion_p
from akaike.checks.subject import SelfChecking, Subject
from akaike.families.base import Family
from akaike.fitting.settling import OVERDISPERSED_P
from akaike.formula.structure import Term
from akaike.kinds.regression import DISPERSION, checks
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation import degrees_of_freedom, integration, measures, simulation
from akaike.kinds.regression.estimation.explained import fit_measures
from akaike.kinds.regression.estimation.residuals import Residuals
from akaike.kinds.regression.estimation.rowwise import RowwiseFit
from akaike.kinds.regression.fitting.troubles import separated_levels
from akaike.kinds.regression.refit import independent_refit
from akaike.kinds.regression.surfaces import smoothing_section
from akaike.ranking.rank import global_model

# Chi-square is no test of too little dispersion in a mixed model. Past both of these, simulation decides.
SUSPICIOUS_P, SUSPICIOUS_RATIO = 0.9, 0.85
CERTAIN_P = 1e-6  # of too much dispersion, however skewed the counts


class Regression(Simulable, Diagnosable, SelfChecking):
    def __init__(self, space: ModelSpace, blueprint: Blueprint, included: Bools, fit: Fits) -> None:
        super().__init__(space, included, fit)
        self.blueprint, self.rowwise = blueprint, RowwiseFit(blueprint, included, fit)
        self.link = blueprint.distribution.link.name
        if fit.has(Trouble.SEPARATED)[0]:
            self.separated_levels = separated_levels(blueprint, self.spec.formula.terms)

    @cached_property
    def _residuals(self) -> Residuals:
        return Residuals(self.rowwise)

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
        return self._residuals.pearson

    @property
    def leverage(self) -> Floats:
        return self._residuals.leverage

    @property
    def residual_df(self) -> float:
        return self.rowwise.residual_df

    def draws(self, rng: np.random.Generator, rows: Ints, count: int, c_hat: float) -> tuple[Floats, Floats]:
        return self._residuals.draws(rng, rows, count, c_hat)

    def dispersion(self, seed: int = 0, is_needed: bool = True) -> Dispersion:
        statistic, df = float(np.sum(self.rowwise.pearson**2)), self.residual_df
        if df < 0.5:
            return super().dispersion()
        found = Dispersion(statistic / df, df, float(scipy.special.chdtrc(df, statistic)))
        is_skewed = self.family.lacks_zero and not self.family.shapes and not self.blueprint.zero
        if is_skewed and CERTAIN_P < found.p_value < OVERDISPERSED_P:
            return replace(found, p_value=max(found.p_value, overdispersion_p(self, found.ratio, seed)))
        if not (self.blueprint.is_approximated and found.p_value > SUSPICIOUS_P):
            return found
        if found.ratio > SUSPICIOUS_RATIO:
            return replace(found, p_value=SUSPICIOUS_P)
        return replace(found, p_value=max(simulation.underdispersion_p(self.rowwise, seed), 0.5))

    def likelihood_error(self) -> float:
        """About what exact integration would add to its log-likelihood."""
        return 0.0 if self.blueprint.uses_quadrature else float(integration.errors(self.rowwise).sum())

    def settled_options(self) -> dict[str, Any]:
        return {"integration": "quadrature"} if integration.needs_quadrature(self.rowwise) else {}

    def expected_zeros(self) -> tuple[float, float]:
        return simulation.expected_zeros(self.rowwise)

    def simulate(self, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
        return simulation.simulate(self.rowwise, rng, count, c_hat)

    def fit_measures(self) -> dict[str, float]:
        return fit_measures(self.blueprint, self.included, self.fit)

    def k_parts(self) -> dict[str, float]:
        return measures.k_parts(self.rowwise)

    def variance_components(self) -> tuple[VarianceComponent, ...]:
        return measures.variance_components(self.rowwise)

    def other_parameters(self) -> tuple[Parameter, ...]:
        slices, family = self.blueprint.slices, self.family
        shapes = list(zip(family.shapes, self.rowwise.shape, strict=True))
        if DISPERSION in self.spec.parts and (
            self.spec.parts[DISPERSION].terms or self.spec.parts[DISPERSION].offsets
        ):
            shapes.pop()  # it is among the coefficients
        note = (
            family.limit
            if np.any(family.at_boundary(list(self.rowwise.parameters[:, slices.shape].T)))
            else ""
        )
        return tuple(Parameter("shape", name, value, np.nan, note) for name, value in shapes)

    @property
    def test_df(self) -> float:
        """A smooth fits noise to the extent of tr(2F - F²), which is more than its df (Wood 2017)."""
        return super().test_df + self.rowwise.shrinkage_df

    def smooths(self) -> tuple[Smooth, ...]:
        design, found = self.blueprint.mean, []
        for t, basis in design.splines.items():
            if design.terms[t] in self.terms:
                edf = self.fit.edf[0, : len(design)] * (design.term_of == t)
                bend = float(edf @ design.is_penalised)
                found.append(Smooth(design.terms[t], float(edf.sum()), basis.size, bend))
        return tuple(found)

    def replication(self, terms: Collection[Term]) -> Replication | None:
        design = self.blueprint.mean
        columns = np.isin(design.term_of, [t for t, term in enumerate(design.terms) if term in terms])
        if not columns.any() and any(term.part for term in terms):
            return self._dispersion_replication(terms)
        found = Replication(*degrees_of_freedom.of_mean(self.blueprint, self.rowwise.estimates, columns))
        is_by_f = self.family.is_normal or found.df < self.rowwise.estimates.residual_df[0]
        return found if is_by_f else None

    def _dispersion_replication(self, terms: Collection[Term]) -> Replication | None:
        if any(term.part != DISPERSION for term in terms):
            return None
        return Replication(
            *degrees_of_freedom.of_dispersion(self.blueprint, self.rowwise.estimates, self.leverage[0], terms)
        )

    def review(self, subject: Subject, row: int) -> Iterator[Check | KindSection]:
        whole = global_model(subject.candidates, subject.ranking)
        yield from checks.integration(
            subject, whole.rowwise if isinstance(whole, Regression) else self.rowwise
        )
        yield from smoothing_section(subject)
        if row == 0:
            yield from checks.effect_distribution(self.rowwise)
            yield from checks.tweedie_power(subject, self.rowwise)
            yield from checks.weight_scale(subject)
            yield independent_refit(self.rowwise)
