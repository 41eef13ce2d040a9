"""One fitted correlated regression, as later stages see it."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits
from akaike.boundary.model import Diagnosable, Parameter, Replication, Simulable, VarianceComponent
from akaike.checks.records import Check, KindSection
from akaike.checks.subject import SelfChecking, Subject
from akaike.families.base import Family
from akaike.formula.structure import Term
from akaike.kinds.correlated.covariance.process import Factor
from akaike.kinds.correlated.estimates import CorrelatedEstimates
from akaike.kinds.correlated.fitting.fitter import Departures
from akaike.kinds.correlated.fitting.laplace import Mode, laplace_error
from akaike.kinds.correlated.review import integration, parameters_of, review
from akaike.kinds.regression.estimation import measures
from akaike.kinds.regression.model import Regression

if TYPE_CHECKING:
    from akaike.kinds.correlated.space import Space


class CorrelatedModel(Simulable, Diagnosable, SelfChecking):
    def __init__(self, space: "Space", included: Bools, fit: Fits) -> None:
        super().__init__(space, included, fit)
        self.own_space, self.blueprint, self.dependence = space, space.blueprint, space.dependence
        self.parameters = fit.parameters[:, : space.fitter.size]
        self.theta, self.link = self.parameters[:, space.fitter.theta], self.blueprint.distribution.link.name
        self.auxiliary = self.blueprint.auxiliary(self.parameters, self.blueprint.matrices)
        self._regression = Regression(space.plain, self.blueprint, included, fit)
        self.separated_levels = self._regression.separated_levels

    @cached_property
    def estimates(self) -> CorrelatedEstimates:
        return self.own_space.estimates(self.included, self.fit)

    @property
    def family(self) -> Family:
        return self.blueprint.family

    @cached_property
    def fixed_eta(self) -> Floats:
        return self.blueprint.eta(self.parameters, self.blueprint.matrices)

    @cached_property
    def departures(self) -> Departures:
        return self.own_space.fitter.departures(self.parameters)

    @cached_property
    def covariance(self) -> Factor:
        return self.dependence.covariance(self.theta, self.departures.precision)

    @cached_property
    def pearson(self) -> Floats:
        """Decorrelated, from the process and the random effects alike."""
        return np.asarray(self.covariance.whiten(self.departures.values[None])[0])

    @cached_property
    def leverage(self) -> Floats:
        columns = self.blueprint.matrices.mean.T[self.estimates.active[0, self.blueprint.slices.mean], None]
        basis = np.linalg.qr(self.covariance.whiten(columns)[:, 0].T)[0]
        return np.asarray(np.vecdot(basis, basis))[None]

    @property
    def residual_df(self) -> float:
        return float(len(self.space.table) - self.leverage.sum())

    def replication(self, terms: Collection[Term]) -> Replication | None:
        design, rows = self.blueprint.mean, len(self.space.table)
        columns = np.isin(design.term_of, [t for t, term in enumerate(design.terms) if term in terms])
        if not columns.any():
            return None
        (df,), (inflation,) = self.own_space.replication(self.estimates, columns)
        beside = 1 if self.dependence.is_latent else rows / self.estimates.residual_df[0]
        return Replication(float(df), float(df * inflation * beside))

    def k_parts(self) -> dict[str, float]:
        active, slices = self.estimates.active[0], self.blueprint.slices
        return {
            "fixed effects": float(active[slices.mean].sum()),
            "zero part": float(active[slices.zero].sum()),
            "dispersion terms": float(active[slices.dispersion].sum()),
            "random-effect (co)variances": float(slices.random.stop - slices.random.start),
            "the correlation": float(self.dependence.random.start),
            **dict.fromkeys(self.family.shapes, 1.0),
        }

    def fit_measures(self) -> dict[str, float]:
        return {"likelihood-ratio R²": float(self.own_space.explained(self.included, self.fit)[0])}

    def variance_components(self) -> tuple[VarianceComponent, ...]:
        return measures.variance_components(self._regression.rowwise)

    def other_parameters(self) -> tuple[Parameter, ...]:
        own = (Parameter("correlation", one.name, one.estimate, np.nan) for one in parameters_of(self))
        return *self._regression.other_parameters(), *own

    def review(self, subject: Subject, row: int) -> Iterator[Check | KindSection]:
        return review(self, subject, row)


class GaussianModel(CorrelatedModel):
    @property
    def fitted(self) -> Floats:
        return self.own_space.value(self.own_space.quantities[0], self.parameters, self.blueprint.matrices)

    def draws(self, rng: np.random.Generator, rows: Ints, count: int, c_hat: float) -> tuple[Floats, Floats]:
        """Around each observation, so that it lies among them as its decorrelated residual does.

        The checks allow for a fitted mean and scale, so those residuals are centred and scaled.
        """
        noise, own = rng.standard_normal((count, len(rows))), self.pearson - self.pearson.mean()
        moves = self.departures.sigma * (noise - own[:, rows] / own.std())
        values = self.family.working(self.space.response.y[rows]) + moves
        return self.blueprint.distribution.link.inverse(values), noise

    def expected_zeros(self) -> tuple[float, float]:
        return 0.0, 0.0

    def simulate(self, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
        """At REML's estimates, since maximum likelihood finds too little correlation and variance."""
        theta, working = self.estimates.restricted, self.own_space.fitter.working(self.parameters)
        moments = working.moments(theta[None], np.zeros(1, dtype=np.intp))
        residual = working.residual_sums(moments, self.estimates.active[:, self.blueprint.slices.mean])[0]
        errors = np.sqrt(residual / self.estimates.residual_df) * self.dependence.draw(theta, rng, count)
        return self.blueprint.distribution.link.inverse(self.fixed_eta + errors)


class LatentModel(CorrelatedModel):
    """With an effect for every row, the mode fits too well to check.

    The checks rest on one draw of the effects given the data, which is as good as the true effects if the
    model is right (Waagepetersen 2006).
    """

    @property
    def _mode(self) -> Mode:
        return cast(Mode, self.departures.mode)

    def review(self, subject: Subject, row: int) -> Iterator[Check | KindSection]:
        yield from super().review(subject, row)
        if row == 0:
            error = laplace_error(self.own_space.fitter.batch(self.included), self.parameters, self._mode)
            yield integration(float(error[0]), len(self.space.table))

    def _given_data(self, rng: np.random.Generator, count: int) -> Floats:
        """Draws of the linear predictor, each a draw from the prior less what noisy data would tell of it."""
        noise = rng.standard_normal((count, len(self.space.table))) / np.sqrt(self.departures.precision)
        told = self.covariance.solve((self.dependence.draw(self.theta, rng, count) + noise)[:, None])[:, 0]
        return np.asarray(self._mode.eta + self._mode.skew + told / self.departures.precision - noise)

    @cached_property
    def _drawn(self) -> Floats:
        return self._given_data(np.random.default_rng(0), 1)

    @property
    def fitted(self) -> Floats:
        return self.blueprint.distribution.mean(self._mode.eta, self.auxiliary)

    def draws(self, rng: np.random.Generator, rows: Ints, count: int, c_hat: float) -> tuple[Floats, Floats]:
        distribution, trials = self.blueprint.distribution, self.space.response.trials
        auxiliary = [side if side.shape[1] == 1 else side[:, rows] for side in self.auxiliary]
        eta, trials = self._drawn[:, rows], None if trials is None else trials[rows]
        draws = distribution.simulate(rng, eta.repeat(count, axis=0), trials, auxiliary)
        return draws, distribution.pearson(draws, trials, eta, auxiliary)

    def expected_zeros(self) -> tuple[float, float]:
        eta = self._given_data(np.random.default_rng(0), 50)
        mean = self.blueprint.distribution.zero_chance(self.space.response.trials, eta, self.auxiliary).mean(
            axis=0
        )
        return float(mean.sum()), float(mean @ (1 - mean))

    def simulate(self, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
        eta = self.fixed_eta + self.dependence.draw(self.estimates.restricted, rng, count)
        eta = np.minimum(eta, self._mode.eta.max() + 8 * self.blueprint.mean.unit)
        return self.blueprint.distribution.simulate(rng, eta, self.space.response.trials, self.auxiliary)
