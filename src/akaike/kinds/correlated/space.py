"""A correlated regression, as later stages see it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.estimates import Coefficients, Estimates
from akaike.boundary.fits import Fits, Trouble, join_shards
from akaike.boundary.model import FittedModel
from akaike.boundary.quantities import Predictive, Quantity
from akaike.boundary.replicates import Replicates, Resamplable, Shortcut, Units
from akaike.boundary.space import ModelSpace
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec
from akaike.frame.table import Table
from akaike.kinds.correlated import replicates as refitting
from akaike.kinds.correlated.covariance.dependence import Dependence
from akaike.kinds.correlated.estimates import CorrelatedEstimates, estimates_of
from akaike.kinds.correlated.fitting.fitter import NO_CORRELATION, Fitter
from akaike.kinds.correlated.fitting.gaussian import GaussianFitter
from akaike.kinds.correlated.fitting.latent import LatentFitter
from akaike.kinds.correlated.model import CorrelatedModel, GaussianModel, LatentModel
from akaike.kinds.correlated.places import Places, places_of
from akaike.kinds.regression import space as regression
from akaike.kinds.regression.blueprint import Blueprint, ModelMatrices
from akaike.kinds.regression.estimation import group_df
from akaike.kinds.regression.estimation.means import NODE_WEIGHTS, NODES
from akaike.parallel import pieces

CHUNK = 512


class Space(Predictive, Resamplable):
    quasi_obstacle = "correlated, with a variance of their own"

    def __init__(self, plain: regression.Space) -> None:
        self.plain, self.blueprint = plain, plain.blueprint
        self.spec, self.table, self.response, self.terms = (
            plain.spec,
            plain.table,
            plain.response,
            plain.terms,
        )
        self.label, self.likelihood, self.quantities = plain.label, plain.likelihood, plain.quantities[:1]
        places, is_latent = places_of(self.spec.details, self.table), not self.blueprint.family.is_normal
        _check_family(self.blueprint, places)
        self.dependence = Dependence(places, self.blueprint.groupings, self.blueprint.mean.unit, is_latent)
        self.dependence.check_size()
        self.fitter: Fitter = (LatentFitter if is_latent else GaussianFitter)(self.blueprint, self.dependence)
        self._sharers = 1

    @classmethod
    def lay_out(cls, spec: ModelSpec, table: Table, subsets: Subsets | None) -> Sequence[ModelSpace]:
        space = cls(cast(regression.Space, regression.Space.lay_out(spec, table, subsets)[0]))
        space._sharers = len(subsets) if subsets else 1
        return [space]

    def fit(self, included: Bools, guide: Fits | None = None) -> Fits:
        return self.fitter.fit(included, guide)

    def pilot_fit(self) -> None:
        """Each subset finds its own starts, since theta takes up what a dropped term explained."""

    def restart(self, included: Bools, source: ModelSpace, nested: Fits) -> Fits | None:
        return self.fit(included, nested) if source is self else None

    def fit_seconds(self, share: float = 1) -> float:
        return self.fitter.seconds(self._sharers)

    @property
    def chunk_size(self) -> int:
        return min(CHUNK, super().chunk_size) if self.dependence.is_latent else CHUNK

    @cached_property
    def null_loglik(self) -> float:
        return float(self.fit(self.mask(())).loglik[0])

    def model(self, included: Bools, fit: Fits) -> CorrelatedModel:
        return (LatentModel if self.dependence.is_latent else GaussianModel)(self, included, fit)

    @property
    def trouble_words(self) -> Mapping[Trouble, str]:
        return {**self.plain.trouble_words, NO_CORRELATION: "boundary: the correlation is estimated as zero"}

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
        by_groups, groups = group_df.replication(self.blueprint, estimates, columns)
        return np.minimum(df, by_groups), np.maximum(
            inflation, groups / by_groups * (groups < len(self.table))
        )

    def interval_rule(self, estimates: Estimates, columns: Collection[str] | None) -> tuple[Floats, Floats]:
        design = self.blueprint.mean
        moved = np.ones(len(design), dtype=bool) if columns is None else design.columns_using(columns)
        df, inflation = self.replication(estimates, moved)
        return df, np.sqrt(inflation)

    def rows(self, table: Table) -> ModelMatrices:
        return self.blueprint.matrices_for(table)

    def value(self, quantity: Quantity, parameters: Floats, rows: ModelMatrices) -> Floats:
        blueprint, theta = self.blueprint, self.fitter.theta
        eta, auxiliary = blueprint.eta(parameters, rows), blueprint.auxiliary(parameters, rows)
        distribution = blueprint.distribution
        if distribution.link.name == "identity" and not self.dependence.is_latent:
            return eta
        if not self.dependence.is_latent:
            pairs = zip(rows.random, self.dependence.roots(parameters[:, theta]), strict=True)
            random = sum(np.square(effects @ root).sum(axis=2) for effects, root in pairs)
            scale = self.fitter.scale(parameters)[:, None] * blueprint.mean.unit
            return distribution.mean(eta + 0.5 * scale**2 * random, auxiliary)
        centre, spread = parameters[:, theta.stop : self.fitter.size].T[:, :, None]
        if (
            distribution.link.name == "log"
            and distribution.zero_part != "hurdle"
            and "trunc" not in self.spec.family
        ):
            return distribution.mean(eta + centre + 0.5 * spread**2, auxiliary)
        nodes = zip(NODES, NODE_WEIGHTS, strict=True)
        return np.asarray(
            sum(w * distribution.mean(eta + centre + node * spread, auxiliary) for node, w in nodes)
        )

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
    if family.is_normal and not blueprint.distribution.is_linear:
        raise AkaikeError(
            f"A Gaussian model with `correlation` needs the identity link, not {link}. Remove `link`, or use "
            "`family: lognormal` or `family: gamma`."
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
