"""One fitted model, row by row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.estimates import Estimates
from akaike.boundary.fits import Fits
from akaike.design.groupings import deviation
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation.covariance import estimates_of
from akaike.kinds.regression.estimation.random_effects import ConditionalEffects
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.solver import batch_of
from akaike.solvers.linalg import pseudo_inverse


@dataclass(frozen=True)
class RowwiseFit:
    """Arrays over rows have a first axis of length 1, as for a batch of one model."""

    blueprint: Blueprint
    included: Bools
    fit: Fits

    @cached_property
    def estimates(self) -> Estimates:
        return estimates_of(self.blueprint, self.included, self.fit)

    @cached_property
    def batch(self) -> Batch:
        return batch_of(self.blueprint, self.included)

    @cached_property
    def parameters(self) -> Floats:
        stored = self.fit.parameters[:, : self.blueprint.slices.size]
        return stored if stored.size else self.estimates.parameters

    @cached_property
    def auxiliary(self) -> list[Floats]:
        return self.blueprint.auxiliary(self.parameters, self.blueprint.matrices)

    @cached_property
    def shape(self) -> list[float]:
        """As users know it. With weights, sigma is that of a row whose weight is 1."""
        blueprint, precisions = self.blueprint, self.blueprint.response.precisions
        natural = blueprint.family.natural(list(self.parameters[:, blueprint.slices.shape].T))
        scale = 1 if precisions is None else np.mean(1 / precisions) ** -0.5
        return [float(value.item() * scale) for value in natural]

    @cached_property
    def fixed_eta(self) -> Floats:
        return self.blueprint.eta(self.parameters, self.blueprint.matrices)

    @cached_property
    def effects(self) -> ConditionalEffects:
        return ConditionalEffects(self.batch, self.parameters)

    @cached_property
    def eta(self) -> Floats:
        """Conditional on the random effects' modes."""
        return self.effects.eta if self.blueprint.groupings else self.fixed_eta

    @cached_property
    def pearson(self) -> Floats:
        response = self.blueprint.response
        return self.blueprint.distribution.pearson(response.y, response.trials, self.eta, self.auxiliary)

    @cached_property
    def weights(self) -> Floats:
        return self.batch.expected_information(self.eta, self.auxiliary)

    @cached_property
    def _hat_parts(self) -> tuple[Floats, Floats, Floats, Floats]:
        """`_beyond_random_effects` of the mean's columns, their penalty, and their covariance under it."""
        design, held = (
            self.blueprint.mean,
            np.flatnonzero(self.estimates.active[0, self.blueprint.slices.mean]),
        )
        columns = self.blueprint.matrices.mean[:, held].T
        unexplained, variance = self._beyond_random_effects(columns)
        variances = np.maximum(deviation(self.parameters[0, self.blueprint.slices.smooth]) ** 2, 1e-14)
        penalty = (1 / variances) @ design.penalties[:, held]
        information = (columns * self.weights) @ unexplained.T + np.diag(penalty)
        return unexplained, variance, penalty, pseudo_inverse(information[None])[0]

    @cached_property
    def leverage(self) -> Floats:
        """The hat matrix's diagonal, counting the random effects and any penalties."""
        unexplained, variance, _, covariance = self._hat_parts
        variance = variance + ((covariance @ unexplained) * unexplained).sum(axis=0)
        return np.asarray(np.clip(self.weights * variance, 0, 1))

    @property
    def shrinkage_df(self) -> float:
        """tr(F - F²), where F takes the unpenalised coefficients to the penalised ones."""
        if not self.batch.active[0, self.blueprint.slices.smooth].any():
            return 0.0
        _, _, penalty, covariance = self._hat_parts
        shrunk = covariance * penalty  # I - F
        return float(np.trace(shrunk) - np.sum(shrunk * shrunk.T))

    @cached_property
    def residual_df(self) -> float:
        """Effective, where there are smooths or random effects."""
        blueprint, active = self.blueprint, self.estimates.active[0]
        zero_df, dispersion_df = (
            active[s].sum() for s in (blueprint.slices.zero, blueprint.slices.dispersion)
        )
        if blueprint.groupings:
            return float(len(blueprint.matrices) - self.leverage.sum() - zero_df)
        if self.batch.active[0, blueprint.slices.smooth].any():
            return float(self.estimates.residual_df[0])
        return float(len(blueprint.matrices) - self.fit.k[0] + len(blueprint.family.shapes) + dispersion_df)

    def _beyond_random_effects(self, columns: Floats) -> tuple[Floats, Floats]:
        """What the random effects cannot mimic of each column, and their own variance in each row."""
        if not self.blueprint.groupings:
            return columns, np.zeros(1)
        from akaike.kinds.regression.fitting.laplace.factorisation import Factorisation
        from akaike.kinds.regression.fitting.laplace.likelihood import LaplaceLikelihood

        likelihood = LaplaceLikelihood(self.batch)
        latent, prior = likelihood.latent, likelihood.prior(self.parameters, self.batch)
        factorisation = Factorisation(prior, self.weights)
        mimicked = factorisation.solve(prior.spherical_gradient(latent.from_rows(columns * self.weights)))
        return columns - latent.to_rows(prior.to_effects(mimicked)), factorisation.uncertainty().variance
