"""One fitted curve, as later stages see it."""

from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits
from akaike.boundary.model import Diagnosable, Parameter, Replication, Simulable
from akaike.boundary.quantities import differences
from akaike.boundary.space import ModelSpace
from akaike.checks.records import Check, KindSection
from akaike.checks.subject import SelfChecking, Subject
from akaike.families.base import Family
from akaike.formula.structure import Term
from akaike.kinds.curves.description import Facts, describe, parameter_check
from akaike.kinds.curves.layout import Layout
from akaike.kinds.curves.precision import covariance_of

MOST_DESCRIBED = 12


class FittedCurve(Simulable, Diagnosable, SelfChecking):
    def __init__(self, space: ModelSpace, layout: Layout, included: Bools, free: Bools, fit: Fits) -> None:
        super().__init__(space, included, fit)
        self.layout, self.free, self.likelihood = layout, free, layout.likelihood
        self.distribution, self.parameters = layout.distribution, fit.parameters[:, : layout.likelihood.size]
        self.shape, self.row_shape = (
            self.likelihood.shape(self.parameters),
            self.likelihood.row_shape(self.parameters),
        )

    @property
    def family(self) -> Family:
        return self.distribution.family

    @cached_property
    def fixed_eta(self) -> Floats:
        return self.likelihood.eta(self.layout.mean(self.parameters, self.likelihood.rows))

    @property
    def fitted(self) -> Floats:
        return self.distribution.mean(self.fixed_eta, self.shape)

    @cached_property
    def pearson(self) -> Floats:
        return self.distribution.pearson(
            self.likelihood.y, self.likelihood.trials, self.fixed_eta, self.row_shape
        )

    @cached_property
    def leverage(self) -> Floats:
        """In the plane that touches the curve at its fit."""
        likelihood, eta = self.likelihood, self.fixed_eta
        mean = self.distribution.link.inverse(eta)
        columns = self.layout.mean.jacobian(self.parameters, likelihood.rows)
        variance = self.family.variance(mean, likelihood.trials, self.row_shape)
        columns *= np.sqrt(likelihood.frequencies / variance)[:, None]
        covariance = covariance_of(columns @ columns.mT, self.free[None, : self.layout.mean.size])
        return np.asarray(((covariance @ columns) * columns).sum(axis=1).clip(0, 1))

    @property
    def residual_df(self) -> float:
        return float(self.space.n - self.fit.k[0] + len(self.shape))

    def draws(self, rng: np.random.Generator, rows: Ints, count: int, c_hat: float) -> tuple[Floats, Floats]:
        own = self.likelihood.on_rows(rows)
        eta, trials, shape = self.fixed_eta[:, rows], own.trials, own.row_shape(self.parameters)
        draws = self.distribution.simulate(rng, eta.repeat(count, axis=0), trials, shape, c_hat)
        return draws, self.distribution.pearson(draws, trials, eta, shape)

    def simulate(self, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
        # The maximum-likelihood sigma is too small.
        widening = 0.5 * np.log(self.space.n / max(self.residual_df, 1)) * self.family.is_normal
        shape, eta = [part + widening for part in self.row_shape], self.fixed_eta.repeat(count, axis=0)
        return self.distribution.simulate(rng, eta, self.likelihood.trials, shape, c_hat)

    def expected_zeros(self) -> tuple[float, float]:
        likelihood, size = self.likelihood, self.likelihood.size
        covariance = covariance_of(self.fit.information[:, :size, :size], self.free[None])[0]
        se = np.sqrt(covariance.diagonal())

        def chances(moves: Floats) -> Floats:
            moved = self.parameters + moves * se
            eta = likelihood.eta(self.layout.mean(moved, likelihood.rows))
            return np.exp(
                self.distribution.log_density(
                    0 * likelihood.y, likelihood.trials, eta, likelihood.shape(moved)
                )
            )

        here = chances(np.zeros(1))[0]
        slopes = np.nan_to_num(differences(chances, np.zeros((1, size)))[0].sum(axis=0) / se)
        variance = float(here @ (1 - here))
        return float(here.sum()), max(variance - float(slopes @ covariance @ slopes), 0.05 * variance)

    def fit_measures(self) -> dict[str, float]:
        """Against a constant mean, which the curve need not be able to take: so it may be below 0."""
        likelihood, observed = self.likelihood, self.likelihood.observed
        if not (self.family.is_glm and (self.family.is_located_at_mean or self.family.is_normal)):
            gain = float(self.fit.loglik[0] - self.space.null_model().fit.loglik[0])
            return {"likelihood-ratio R²": -float(np.expm1(-2 * gain / self.space.n))}
        weights = (
            likelihood.frequencies
            * likelihood.precisions
            * (1 if likelihood.trials is None else likelihood.trials)
        )
        level = np.full_like(observed, np.average(self.family.working(observed), weights=weights))
        etas = (
            self.fixed_eta,
            level if self.family.is_normal else likelihood.eta(level),
            likelihood.eta(observed),
        )
        own, plain, perfect = (
            np.vdot(
                self.distribution.derivatives(likelihood.y, likelihood.trials, eta, self.row_shape).value,
                likelihood.frequencies,
            )
            for eta in etas
        )
        return {
            "R²" if self.family.is_normal else "deviance explained": float((own - plain) / (perfect - plain))
        }

    def k_parts(self) -> dict[str, float]:
        return {"the curve": float(self.fit.k[0]) - len(self.shape), **dict.fromkeys(self.family.shapes, 1.0)}

    def other_parameters(self) -> tuple[Parameter, ...]:
        note = self.family.limit if np.any(self.family.at_boundary(self.shape)) else ""
        shapes = zip(self.family.shapes, self.family.natural(self.shape), strict=True)
        return tuple(Parameter("shape", name, float(value.item()), np.nan, note) for name, value in shapes)

    def replication(self, terms: Collection[Term]) -> Replication | None:
        return Replication(self.residual_df, self.space.n) if self.family.is_normal else None

    def review(self, subject: Subject, row: int) -> Iterator[Check | KindSection]:
        selection, candidates = subject.ranking.selection, subject.candidates
        rows = [row] if candidates.subsets else subject.ranked_rows
        rows = [at for at in rows if candidates.spec(int(selection.index[at])).kind == self.spec.kind]
        curves = []
        for at in rows[:MOST_DESCRIBED]:
            model = subject.model(at)
            assert isinstance(model, FittedCurve)
            curves.append(describe(subject, at, model.spec, model.layout, model.fit))
        yield parameter_check(curves[0])
        yield KindSection(
            "curves", "Fitted curves", Facts(tuple(curves), len(rows), subject.settings.confidence)
        )
