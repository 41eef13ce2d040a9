"""Cox's partial likelihood with Efron's ties (Therneau and Grambsch 2000, chapter 3)."""

from functools import cached_property

import numpy as np

from akaike.arrays import Floats
from akaike.boundary.replicates import Sample
from akaike.design.slopes import PredictorRows
from akaike.kinds.risk_sets.sets import RiskSets
from akaike.solvers.linalg import CrossProducts

LARGEST = 300.0  # of a linear predictor. One row beyond it is as certain as it would be further out.


class Risks:
    """Some models at their parameters. Arrays are rows or events by models.

    The sets stay as they were observed. A simulated response says only to whom their events fell.
    """

    def __init__(self, sets: RiskSets, rows: PredictorRows, parameters: Floats, sample: Sample) -> None:
        self.sets, self.columns = sets, rows.columns
        self.eta = (rows.columns @ parameters.T + rows.offset[:, None]).clip(-LARGEST, LARGEST)
        self.risk, self.seen = np.exp(self.eta), sample.y.T
        self.weights = np.ones((len(sets.events), 1))
        if sample.weights is not None:
            self.risk *= sample.weights.T
            self.seen, self.weights = self.seen * sample.weights.T, sample.weights.T[sets.events]
        self.fractions = sets.fractions(self.weights) if sets.has_ties else self.weights
        self.totals = np.where(self.weights > 0, sets.sums(self.risk, self.fractions), 1)

    @property
    def loglik(self) -> Floats:
        own = np.einsum("ij,ij->j", self.eta, np.broadcast_to(self.seen, self.eta.shape))
        return np.asarray(own - (self.weights * np.log(self.totals)).sum(axis=0))

    def expected(self, weights: Floats | float = 1.0) -> Floats:
        """Each row's expected number of events, with these further weights on the events."""
        return np.asarray(
            self.risk * self.sets.exposures(self.weights * weights / self.totals, self.fractions)
        )

    @cached_property
    def residuals(self) -> Floats:
        """The martingale residuals."""
        return self.seen - self.expected()

    @cached_property
    def means(self) -> Floats:
        """Events by columns by models: the columns' means over those at risk, weighted by their risks."""
        weighted = self.columns[:, :, None] * self.risk[:, None]
        return self.sets.sums(weighted, self.fractions) / self.totals[:, None]

    def information(self, products: CrossProducts, weights: Floats | float = 1.0) -> Floats:
        means, own = self.means.T.copy(), (self.weights * weights).T
        return np.asarray(products.gram(self.expected(weights).T) - (means * own[:, None]) @ means.mT)

    def scores(self, weights: Floats | float = 1.0) -> Floats:
        """Rows by columns, for one model of the data: each row's share of the gradient."""
        sets, means = self.sets, self.means[..., 0] * weights
        scores = self.risk * sets.exposures(means / self.totals, self.fractions)
        scores -= self.columns * self.expected(weights)
        scores[sets.events] += self.columns[sets.events] * weights - sets.tied_means(means)
        return np.asarray(scores)
