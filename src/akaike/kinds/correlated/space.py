"""A correlated regression, as later stages see it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np
import scipy

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.estimates import Coefficients, Estimates, GroupEffect
from akaike.boundary.fits import Fits, Trouble, join_shards
from akaike.boundary.model import FittedModel
from akaike.boundary.quantities import Predictive, Quantity, Targets
from akaike.boundary.replicates import Replicates, Resamplable, Shortcut, Units
from akaike.boundary.space import ModelSpace
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec
from akaike.frame.table import Table
from akaike.kinds.correlated import replicates as refitting
from akaike.kinds.correlated.covariance.dependence import Dependence
from akaike.kinds.correlated.effects import GroupEffects, within_groups
from akaike.kinds.correlated.estimates import CorrelatedEstimates, estimates_of
from akaike.kinds.correlated.fitting.fitter import NO_CORRELATION, SAMPLED, Fitter
from akaike.kinds.correlated.fitting.gaussian import GaussianFitter
from akaike.kinds.correlated.fitting.latent import HELD, LatentFitter
from akaike.kinds.correlated.model import CorrelatedModel, GaussianModel, LatentModel
from akaike.kinds.correlated.places import Places, places_of
from akaike.kinds.regression import space as regression
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.estimation.degrees_of_freedom import between_within
from akaike.kinds.regression.estimation.population import is_exponential, over_normal
from akaike.kinds.regression.predictors import MEAN, ModelMatrices
from akaike.parallel import pieces

CHUNK = 512


class Space(Predictive, Resamplable):
    quasi_obstacle = "correlated, with a variance of their own"

    def __init__(self, plain: regression.Space, count: int) -> None:
        """`plain` is the same regression without the correlation, and `count` the number of candidates."""
        self.plain, self.blueprint, self._count = plain, plain.blueprint, count
        self.spec, self.table, self.terms = plain.spec, plain.table, plain.terms
        self.response, self.label, self.likelihood = plain.response, plain.label, plain.likelihood
        places = places_of(self.spec.details, self.table)
        _check_family(self.blueprint, places)
        self.dependence = Dependence(places, self.blueprint)
        self.dependence.check_size()
        has_groups = bool(self.dependence.joint_layers)
        self.quantities = tuple(q for q in plain.quantities if has_groups or q.name != regression.IN_GROUP)
        fitter = LatentFitter if self.dependence.is_latent else GaussianFitter
        self.fitter: Fitter = fitter(self.blueprint, self.dependence)

    @classmethod
    def lay_out(cls, spec: ModelSpec, table: Table, subsets: Subsets | None) -> Sequence[ModelSpace]:
        plain = cast(regression.Space, regression.Space.lay_out(spec, table, subsets)[0])
        return [cls(plain, len(subsets or [spec]))]

    def fit(self, included: Bools, guide: Fits | None = None) -> Fits:
        return self.fitter.fit(included, guide)

    def pilot_fit(self) -> None:
        """Each subset finds its own starts, since theta takes up what a dropped term explained."""

    def restart(self, included: Bools, source: ModelSpace, nested: Fits) -> Fits | None:
        return self.fit(included, nested) if source is self else None

    def fit_seconds(self, share: float = 1) -> float:
        return self.fitter.seconds(self._count)

    @property
    def chunk_size(self) -> int:
        return min(CHUNK, super().chunk_size) if self.dependence.is_latent else CHUNK

    @cached_property
    def _null_loglik(self) -> float:
        return float(self.fit(self.mask(())).loglik[0])

    def model(self, included: Bools, fit: Fits) -> CorrelatedModel:
        return (LatentModel if self.dependence.is_latent else GaussianModel)(self, included, fit)

    @property
    def trouble_words(self) -> Mapping[Trouble, str]:
        words = {**self.plain.trouble_words, NO_CORRELATION: "boundary: the correlation is estimated as zero"}
        held = "boundary: events are too rare to estimate the correlated effect's SD, so it is only rough"
        return words if self.blueprint.family.shapes else words | {HELD: held}

    def estimates(self, included: Bools, fits: Fits, c_hat: float | None = None) -> CorrelatedEstimates:
        return estimates_of(self.fitter, included, fits)

    def coefficients(self, estimates: Estimates) -> Iterator[Coefficients]:
        return self.plain.coefficients(estimates)

    @property
    def coefficient_scale(self) -> Mapping[str, object]:
        return self.plain.coefficient_scale

    def replication(self, estimates: Estimates, columns: Bools) -> tuple[Floats, Floats]:
        """The df behind these columns' coefficients, and the factor that makes their variance unbiased."""
        assert isinstance(estimates, CorrelatedEstimates)
        held = estimates.active[:, self.blueprint.slices.mean] & columns
        df = np.min(estimates.column_df, axis=1, where=held, initial=len(self.table))
        inflation = np.max(estimates.inflation, axis=1, where=held, initial=1)
        # A variance that is estimated as zero moves nothing, but its groups are still the replicates.
        by_groups, groups = between_within(self.blueprint, estimates, columns)
        return np.minimum(df, by_groups), np.maximum(
            inflation, groups / by_groups * (groups < len(self.table))
        )

    def interval_rule(self, estimates: Estimates, columns: Collection[str] | None) -> tuple[Floats, Floats]:
        design = self.blueprint.mean
        moved = np.ones(len(design), dtype=bool) if columns is None else design.columns_using(columns)
        df, inflation = self.replication(estimates, moved)
        return df, np.sqrt(inflation)

    def uses(self, included: Bools, column: str) -> Bools:
        return self.plain.uses(included, column)

    def rows(self, table: Table) -> ModelMatrices:
        return self.plain.rows(table)

    def value(self, quantity: Quantity, parameters: Floats, rows: ModelMatrices) -> Floats:
        blueprint, distribution = self.blueprint, self.blueprint.distribution
        eta, auxiliary = blueprint.eta(parameters, rows), blueprint.auxiliary(parameters, rows)
        if quantity.parts and MEAN not in quantity.parts:
            return np.broadcast_to(scipy.special.expit(auxiliary[-1]), eta.shape)
        mean = distribution.mean if quantity.is_headline else distribution.conditional_mean
        if self.dependence.is_latent:
            centre, spread = parameters[:, self.fitter.size - SAMPLED : self.fitter.size].T[:, :, None]
            return over_normal(
                lambda at: mean(at, auxiliary), eta + centre, spread**2, is_exponential(blueprint)
            )
        if distribution.link.name == "log":
            for effects, root in zip(rows.random, blueprint.covariance_factors(parameters), strict=True):
                eta = eta + 0.5 * np.square(effects @ root).sum(axis=2)
        return mean(eta, auxiliary)

    def predict(self, quantity: Quantity, estimates: Estimates, rows: ModelMatrices) -> Targets:
        if quantity.name == regression.IN_GROUP:
            return within_groups(self.fitter, estimates, rows)
        return super().predict(quantity, estimates, rows)

    def random_effects(self, included: Bools, fit: Fits) -> Iterator[GroupEffect]:
        if self.dependence.joint_layers:
            yield from GroupEffects(self.fitter, fit.parameters[:, : self.fitter.size]).listed()

    def explained(self, included: Bools, fits: Fits) -> Floats:
        """What the predictors add to a model with the same correlation and none of them (Ives 2019)."""
        return np.asarray(-np.expm1(-2 * np.maximum(fits.loglik - self._null_loglik, 0) / self.n))

    def units(self) -> list[Units]:
        return [refitting.units_of(self.dependence)]

    def refit(self, included: Bools, replicate: Ints, replicates: Replicates, guides: Fits) -> Fits:
        fitter = refitting.fitter_for(self.fitter, replicates)
        return join_shards(
            [
                fitter.fit(included[own], guides.take(own), replicate[own]).without_information()
                for own in pieces(len(included), 2 * CHUNK)
            ]
        )

    def shortcut(self, subsets: Subsets, whole: FittedModel) -> Shortcut | None:
        return refitting.shortcut(self.fitter, subsets, whole)

    def held_out(self, parameters: Floats, rows: Ints) -> Floats:
        return self.value(self.quantities[0], parameters, self.blueprint.matrices.take(rows))


def _check_family(blueprint: Blueprint, places: Places) -> None:
    correlation, family, link = places.correlation, blueprint.family, blueprint.distribution.link.name
    if family.is_normal and not blueprint.distribution.has_default_link:
        raise AkaikeError(
            f"A Gaussian model with `correlation` needs the identity link, not {link}. Remove `link`, or use "
            "`family: lognormal` or `family: gamma`."
        )
    if family.is_normal and blueprint.zero:
        raise AkaikeError(
            f"With `correlation`, the family {family.name} takes no zero part. Use `family: gamma` with it."
        )
    if blueprint.response.multipliers is not None:
        raise AkaikeError(
            "With `correlation`, rows have no likelihood of their own for `weights` to multiply in the "
            f"family {family.name}. Remove `weights`. For unequal effort, add an offset such as "
            "offset(log(effort))."
        )
    if link == "inverse":
        raise AkaikeError(
            "With the inverse link, a correlated effect leaves the mean undefined. Use `link: log`."
        )
    if correlation.has_nugget and family.takes_trials and blueprint.response.trials is None:
        raise AkaikeError(
            "Data of 0 and 1 cannot show a nugget, since each row is one trial. Remove `nugget`."
        )
    if family.is_normal and not correlation.has_nugget and (rows := places.twins()).size:
        shared = {"time": "a time", "space": "a place", "tree": "a species"}[correlation.along]
        series = correlation.along == "time" and not correlation.groups
        raise AkaikeError(
            f"Some rows share {shared}, as do {blueprint.table.locate(rows)}, and {correlation.structure} "
            f"would make their residuals identical. Write {replace(correlation, has_nugget=True)}, which "
            "lets them differ."
            + " If they are separate series, name the series after '|', as in ~ year | site."
            * series
        )
