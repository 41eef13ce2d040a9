"""`cluster()`: errors and tests that rest on the differences among groups (Liang and Zeger 1986)."""

from abc import abstractmethod
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.estimates import Estimates
from akaike.boundary.fits import Fits
from akaike.boundary.newton_space import NewtonSpace
from akaike.boundary.replicates import Sample, Units
from akaike.design.by_group import is_between, summing
from akaike.design.groupings import group_codes, is_nested
from akaike.design.matrix import Design
from akaike.errors import AkaikeError
from akaike.formula.structure import Term

FEWEST_CLUSTERS = 3
MOST_LEFT_OUT = 40  # clusters, those of most leverage
VANISHING = 1e-6  # a share of the information
UNKNOWN = 100.0  # the variance of what rests on one cluster, over that for independent rows


class ClusterSpace(NewtonSpace):
    """The parameters are those of each linear predictor in turn, and then any others."""

    design: Design
    predictors = 1  # linear ones, which share the design
    matched_sets: Units | None = None

    @abstractmethod
    def row_scores(self, parameters: Floats) -> Floats:
        """Rows by parameters, for one model: each row's share of the gradient."""

    @property
    def evidence(self) -> Floats:
        """What each row adds to `n`."""
        return np.ones(len(self.table))

    @property
    def centred_columns(self) -> Floats:
        return np.asarray(self.design.matrix - self.design.matrix.mean(axis=0))

    @cached_property
    def clusters(self) -> Units | None:
        if not (term := Term(self.spec.formula.clusters)).variables:
            return None
        column = term.columns[0] * (len(term.columns) == 1)
        units = Units(str(term), group_codes(term, self.table), column, may_split=False)
        if units.size < FEWEST_CLUSTERS:
            raise AkaikeError(
                f"cluster({term}) needs at least {FEWEST_CLUSTERS} groups, and has {units.size}. Remove it."
            )
        if self.matched_sets and not is_nested(self.matched_sets.codes, units.codes):
            raise AkaikeError(
                f"A matched set must lie within one group of cluster({term}), and some do not. Check both."
            )
        return units

    def units(self) -> list[Units]:
        return [units] if (units := self.clusters or self.matched_sets) else []

    def over_parameters(self, by_column: Floats) -> Floats:
        """Directions among the design's columns, for each linear predictor."""
        directions = np.kron(np.eye(self.predictors), by_column)
        return np.pad(directions, [(0, 0), (0, len(self.origin) - directions.shape[1])])

    def cluster_scores(self, parameters: Floats) -> Floats:
        assert self.clusters is not None
        return np.asarray(summing(self.clusters.codes) @ self.row_scores(parameters))

    def plain_estimates(self, included: Bools, fits: Fits) -> Estimates:
        """As if the rows were independent."""
        return NewtonSpace.estimates(self, included, fits)

    def estimates(self, included: Bools, fits: Fits, c_hat: float | None = None) -> Estimates:
        """With clusters, the sandwich takes the place of c-hat."""
        found = self.plain_estimates(included, fits)
        if not self.clusters:
            return found
        meat = np.array([own.T @ own for own in map(self.cluster_scores, found.parameters[:, None])])
        return replace(found, covariance=found.covariance @ meat @ found.covariance)

    def interval_rule(self, estimates: Estimates, columns: Collection[str] | None) -> tuple[Floats, Floats]:
        """The sandwich is too small with few clusters, the more so for each effect that lies between them."""
        if not self.clusters:
            return super().interval_rule(estimates, columns)
        between = (estimates.active[:, : len(self.design)] & self._is_between).sum(axis=1)
        df = np.maximum(self.effective_clusters - 1 - between, 1)
        return df, np.sqrt(max(self.effective_clusters, 2) / df)

    def target_rule(
        self, estimates: Estimates, columns: Collection[str] | None, gradient: Floats
    ) -> tuple[Floats, Floats]:
        """Widened to the jackknife's error, by as much as it would be in the model of every term."""
        df, widening = super().target_rule(estimates, columns, gradient)
        if not self.clusters:
            return df, widening
        sandwich, jackknife = (np.vecdot(gradient @ one, gradient) for one in self._widest_covariances)
        ratio = np.divide(jackknife, sandwich, out=np.ones_like(sandwich), where=sandwich > 0)
        return np.broadcast_to(df, ratio.shape), widening * np.sqrt(np.fmax(ratio, 1))

    @cached_property
    def _widest_covariances(self) -> tuple[Floats, Floats]:
        widest = self.estimates(self.every_term, self.fit(self.every_term))
        return widest.covariance[0], self.jackknife(widest)

    def jackknife(self, model: Estimates) -> Floats:
        """The covariance of the estimates without each cluster, by one Newton step with any variances held.

        The sandwich is smaller, because a fit shrinks each cluster's own scores (Mancl and DeRouen 2001).
        """
        assert self.clusters is not None
        codes, count, parameters = self.clusters.codes, self.clusters.size, model.parameters
        information = self.points(parameters).information[0]
        free = np.flatnonzero(model.active[0] & self.can_run_away)
        values, vectors = np.linalg.eigh(np.nan_to_num(information[np.ix_(free, free)]))
        is_known = values > 1e-9 * values.max(initial=0)
        root = np.eye(len(information))[:, free] @ (vectors[:, is_known] / np.sqrt(values[is_known]))
        steps = -self.cluster_scores(parameters) @ root
        leverage = np.bincount(codes, np.vecdot(self.centred_columns, self.centred_columns))
        unknown = np.zeros((root.shape[1],) * 2)
        for cluster in np.argsort(-leverage)[:MOST_LEFT_OUT]:
            others = Sample(self.data.y, 1.0 * (codes != cluster)[None])
            rest = self.points(parameters, others, np.arange(1))
            shares, axes = np.linalg.eigh(root.T @ np.nan_to_num(rest.information[0]) @ root)
            is_lost = shares < VANISHING
            steps[cluster] = axes @ (rest.gradient[0] @ root @ axes / np.where(is_lost, np.inf, shares))
            unknown += UNKNOWN * axes[:, is_lost] @ axes[:, is_lost].T
        return np.asarray(root @ (steps.T @ steps * (count - 1) / count + unknown) @ root.T)

    @cached_property
    def effective_clusters(self) -> float:
        """Unequal clusters count as fewer, by Kish's rule, since the large ones decide the estimate."""
        assert self.clusters is not None
        sizes = np.bincount(self.clusters.codes, self.evidence)
        return float(sizes.sum() ** 2 / (sizes @ sizes))

    @cached_property
    def _is_between(self) -> Bools:
        assert self.clusters is not None
        return is_between(self.centred_columns, self.clusters.codes) & (self.design.term_of >= 0)
