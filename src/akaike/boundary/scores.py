"""A fitted model that can take no random slopes, and allows for groups by their scores instead."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import cached_property

import numpy as np
import scipy

from akaike.arrays import Floats, Ints
from akaike.boundary.clusters import ClusterSpace
from akaike.boundary.estimates import Estimates, is_loose
from akaike.boundary.model import Dispersion, FittedModel
from akaike.design.by_group import is_between, summing
from akaike.formula.structure import Term


class HasScores(FittedModel, ABC):
    space: ClusterSpace

    @property
    def parameters(self) -> Floats:
        return self.fit.parameters[:, : len(self.space.origin)]

    @cached_property
    def _plain(self) -> Estimates:
        return self.space.plain_estimates(self.included, self.fit)

    @cached_property
    def row_scores(self) -> Floats:
        return np.asarray(self.space.row_scores(self.parameters) * self._plain.active)

    @cached_property
    def _jackknife(self) -> Floats:
        return self.space.jackknife(self._plain)

    @property
    def unit_codes(self) -> Ints:
        """Each row's unit. The errors take the units to be independent."""
        units = self.space.clusters or self.space.matched_sets
        return units.codes if units else np.arange(len(self.space.table))

    @abstractmethod
    def level_scores(self) -> Floats:
        """Rows by linear predictors: the scores of a shift in each, as a group's own intercept would be."""

    def _directions(self, terms: Collection[Term]) -> Floats:
        """Of the terms' coefficients as they were written, without any that are aliased."""
        design = self.space.design
        places = [t for t, term in enumerate(self.space.terms) if term in terms]
        own = design.transform[np.isin(design.term_of, places) & self._plain.active[0, : len(design)]]
        return self.space.over_parameters(own / np.linalg.norm(own, axis=1, keepdims=True))

    def influences(self, term: Term) -> Floats:
        """Rows by the term's coefficients: how far each row moves them."""
        return np.asarray(self.row_scores @ (self._plain.covariance[0] @ self._directions([term]).T))

    def is_measured_on(self, term: Term, groups: Ints) -> bool:
        columns = self.space.centred_columns[:, self.space.design.term_of == self.space.terms.index(term)]
        return bool(is_between(columns, groups).any())

    def dispersion(self, seed: int, is_needed: bool = True) -> Dispersion | None:
        """The mean ratio of the slopes' sandwich variances to the model's own (Rao and Scott 1984)."""
        space, directions = self.space, self._directions(self.terms)
        if not space.clusters or not (k := len(directions)):
            return None
        carried, df = self._plain.covariance[0] @ directions.T, space.clusters.size - 1
        shares = summing(space.clusters.codes) @ self.row_scores @ carried
        ratio = float(np.vdot(shares @ np.linalg.pinv(directions @ carried), shares)) * (df + 1) / (df * k)
        return Dispersion(ratio, df, float(scipy.special.chdtrc(df * k, ratio * df * k)))

    def robust_test(self, terms: Collection[Term]) -> tuple[float, float] | None:
        """Wald's F by the jackknife and its denominator's df, with Hotelling's allowance for few clusters."""
        space = self.space
        if not space.clusters or not (size := len(directions := self._directions(terms))):
            return None
        if is_loose((estimates := self._plain).runaway, directions).any():
            return None  # an infinite estimate has no Wald test
        (df,), (widening,) = space.interval_rule(estimates, [name for term in terms for name in term.columns])
        value = directions @ estimates.parameters[0]
        covariance, spare = directions @ self._jackknife @ directions.T, float(df) - size + 1
        wald = float(value @ np.linalg.pinv(covariance) @ value / widening**2)
        return (wald * spare / (float(df) * size), spare) if spare >= 1 else (0.0, 1.0)
