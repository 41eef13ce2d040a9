"""What the data say of each group's random effects, and predictions within a fitted group.

With standard normal effects b and their loadings U, the mean of b given the data is U' V^-1 r, and its
covariance is I - U' V^-1 U (Henderson 1975).
"""

from collections.abc import Iterator

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.estimates import Estimates, GroupEffect, is_loose
from akaike.boundary.quantities import Targets, on_link_scale
from akaike.kinds.correlated.fitting.fitter import Fitter
from akaike.kinds.correlated.fitting.latent import pooled
from akaike.kinds.regression.estimation.population import is_exponential, over_normal
from akaike.kinds.regression.predictors import ModelMatrices

STEP = 1e-6


class GroupEffects:
    """Of one model. Effects lie in clusters by positions, and different clusters are independent."""

    def __init__(self, fitter: Fitter, parameters: Floats) -> None:
        self._fitter, self._parameters, self._layers = fitter, parameters, fitter.dependence.joint_layers
        blueprint, theta = fitter.blueprint, parameters[:, fitter.theta]
        self._departures, roots = fitter.departures(parameters), fitter.dependence.roots(theta)
        self._roots = [root[0] * self._departures.sigma for root in roots]
        pairs = [(layer, layer.loadings(root)) for layer, root in zip(self._layers, roots, strict=True)]
        columns = [self._departures.values[None], blueprint.matrices.mean.T[:, None] / self._departures.sigma]
        columns += [layer.packed(loadings) for layer, loadings in pairs]
        solved = fitter.dependence.covariance(theta, self._departures.precision).solve(
            np.concatenate(columns)
        )
        products = np.concatenate([layer.project(loadings, solved)[0] for layer, loadings in pairs], axis=1)
        mean, self._moves, explained = np.split(products, [1, 1 + len(blueprint.mean)], axis=2)
        self._mean, self._covariance = mean[..., 0], np.eye(explained.shape[1]) - explained
        self._starts = np.cumsum([0, *(layer.width for layer in self._layers)])

    def listed(self) -> Iterator[GroupEffect]:
        for g, grouping in enumerate(self._fitter.blueprint.groupings):
            cluster, at = self._places(g, np.arange(grouping.count))
            root = grouping.transform @ self._roots[g]
            covariance = root @ self._covariance[cluster[..., None], at[..., None], at[:, None]] @ root.T
            means, variances = self._mean[cluster, at] @ root.T, np.maximum(covariance.diagonal(0, 1, 2), 0)
            for j, effect in enumerate(grouping.effect_names):
                for level, mean, variance in zip(grouping.levels, means[:, j], variances[:, j], strict=True):
                    yield GroupEffect(str(grouping.group), level, effect, float(mean), float(variance**0.5))

    def predicted(self, rows: ModelMatrices, covariance: Floats) -> Floats:
        """The mean and its variance, given the coefficients' covariance. NaN where a group is unknown."""
        blueprint, (shift, variance, moves) = self._fitter.blueprint, self._on(rows)
        variance += np.vecdot((rows.mean - moves) @ covariance, rows.mean - moves)
        eta, spread = blueprint.eta(self._parameters, rows) + shift, np.zeros(1)
        if (mode := self._departures.mode) is not None:  # over the correlated effects that the rows have
            fitted = blueprint.matrices.random, tuple(grouping.codes for grouping in blueprint.groupings)
            rest = mode.eta + mode.skew - blueprint.eta(self._parameters, blueprint.matrices)
            rest -= self._on(ModelMatrices(blueprint.matrices.parts, *fitted))[0]
            centre, spread = pooled(blueprint, rest, mode.variance, np.ones_like(rest))[0]
            eta += centre
        auxiliary, step = blueprint.auxiliary(self._parameters, rows), STEP * blueprint.mean.unit
        mean, moved = over_normal(
            lambda at: blueprint.distribution.mean(at, auxiliary),
            np.concatenate([eta, eta + step]),
            spread**2,
            is_exponential(blueprint),
        )
        return np.where(
            np.min(rows.groups, axis=0) < 0, np.nan, (mean, variance * ((moved - mean) / step) ** 2)
        )

    def _on(self, rows: ModelMatrices) -> tuple[Floats, Floats, Floats]:
        """Each row's sum of effects, its variance, and how it falls as the coefficients rise."""
        places = [np.broadcast_arrays(*self._places(g, codes)) for g, codes in enumerate(rows.groups)]
        cluster, at = (np.hstack(part) for part in zip(*places, strict=True))
        loadings = np.hstack([columns @ root for columns, root in zip(rows.random, self._roots, strict=True)])
        covariance = self._covariance[cluster[..., None], at[..., None], at[:, None]]
        covariance *= cluster[..., None] == cluster[:, None]
        return (
            np.vecdot(loadings, self._mean[cluster, at]),
            np.maximum(np.einsum("ri,rij,rj->r", loadings, covariance, loadings), 0),
            np.einsum("ri,rij->rj", loadings, self._moves[cluster, at]),
        )

    def _places(self, g: int, levels: Ints) -> tuple[Ints, Ints]:
        layer, effects = self._layers[g], len(self._roots[g])
        return layer.cluster[levels, None], self._starts[g] + effects * layer.slot[levels, None] + np.arange(
            effects
        )


def within_groups(fitter: Fitter, estimates: Estimates, rows: ModelMatrices) -> Targets:
    link, place = fitter.blueprint.distribution.link, fitter.blueprint.slices.mean
    pairs = zip(estimates.parameters, estimates.covariance[:, place, place], strict=True)
    found = [
        GroupEffects(fitter, parameters[None]).predicted(rows, covariance) for parameters, covariance in pairs
    ]
    mean, variance = np.stack(found, axis=1)
    centre, link_variance = on_link_scale(link, mean, variance)
    troubles = (is_loose(projector, rows.mean, place) for projector in (estimates.runaway, estimates.aliased))
    return Targets(
        mean, variance, link, centre, np.sqrt(link_variance), estimates.residual_df[:, None], *troubles
    )
