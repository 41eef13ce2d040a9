"""All that makes rows alike, as a function of a few unconstrained parameters, `theta`."""

from dataclasses import replace
from functools import cached_property
from itertools import accumulate, pairwise, product

import numpy as np
import scipy

from akaike.arrays import Bools, Floats
from akaike.errors import AkaikeError
from akaike.kinds.correlated.columns import places_within
from akaike.kinds.correlated.covariance.fields import field_of
from akaike.kinds.correlated.covariance.process import FURTHEST, Factor, Process, share
from akaike.kinds.correlated.covariance.rows import AtPlaces, Layer, Rescaled, WithEffects
from akaike.kinds.correlated.covariance.series import Series
from akaike.kinds.correlated.places import Places, Sums
from akaike.kinds.regression import DISPERSION
from akaike.kinds.regression.blueprint import Blueprint

LEAST_VARIANCE = 1e-13
SMALL_DEVIATION = 0.1
NUGGET_SCAN = (-1.6, -0.3, 0.9)
MOST_LINKED_EFFECTS, MOST_LOADINGS = 2000, 30_000_000
NEGLIGIBLE = 1e-3
SECONDS_A_LOADING = 4e-8


class Dependence:
    """`theta` holds the process's parameter, nugget and deviation, then the random effects', then `unequal`.

    Unless it `is_latent`, the process is the residuals'. It then has no deviation, and the rest are relative
    to it; `unequal` are the coefficients of their dispersion formula.
    """

    def __init__(self, places: Places, blueprint: Blueprint) -> None:
        self.places, self.groupings, self.is_latent = (
            places,
            blueprint.groupings,
            not blueprint.family.is_normal,
        )
        self.process: Process = Series(places) if places.correlation.along == "time" else field_of(places)
        self._unit, self._scale = blueprint.mean.unit, blueprint.mean.unit if self.is_latent else 1.0
        self._dispersion = None if self.is_latent else blueprint.matrices.parts.get(DISPERSION)
        sizes = [self.process.size, places.correlation.has_nugget, self.is_latent]
        sizes += [len(grouping.entries) for grouping in self.groupings]
        sizes.append(self._dispersion.columns.shape[1] - 1 if self._dispersion else 0)
        self.own, self._nugget, self.deviation, *self._roots, self.unequal = (
            slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))
        )
        self.size, self.random = int(sum(sizes)), slice(self.deviation.stop, self.unequal.start)
        self._layers = self._layered()
        loadings = len(places.of_row) * (1 + sum(layer.width for layer in self._layers.values()))
        self.cells = self.process.cells + loadings
        self.seconds = self.process.seconds + SECONDS_A_LOADING * loadings

    def parameter(self, theta: Floats) -> Floats:
        return np.asarray(theta[:, self.own].sum(axis=1))

    def nugget(self, theta: Floats) -> Floats:
        return np.asarray(share(theta[:, self._nugget]).sum(axis=1))

    def variance(self, theta: Floats) -> Floats:
        """Of the process with its nugget."""
        deviation = (
            SMALL_DEVIATION * self._scale * np.sinh(theta[:, self.deviation].clip(-FURTHEST, FURTHEST))
        )
        return np.asarray(np.prod(deviation**2, axis=1))

    def roots(self, theta: Floats) -> list[Floats]:
        """Of the covariance of each grouping's effects, for its own columns."""
        pairs = zip(self.groupings, self._roots, strict=True)
        return [
            g.root(theta[:, own].clip(-FURTHEST, FURTHEST)) * self._scale / self._unit for g, own in pairs
        ]

    def has_vanished(self, theta: Floats) -> Bools:
        """Whether even the nearest places are as good as independent."""
        nearest = self.process.correlation(self.parameter(theta), np.array([self.process.nearest]))
        return np.abs(nearest) * self._parts(theta)[0] < NEGLIGIBLE * np.maximum(
            self.variance(theta), NEGLIGIBLE * self._scale**2
        )

    def scan(self) -> Floats:
        """A grid of starts. Its axes are the process, the nugget, the deviation and the random effects."""
        nuggets = NUGGET_SCAN if self.places.correlation.has_nugget else (0.0,)
        deviations = (1.6, 2.8) if self.is_latent else (0.0,)
        axes = self.process.scan, nuggets, deviations, (1.0, 3.0) if self.groupings else (0.0,)
        points = np.array(list(product(*axes)))
        theta = np.zeros((len(points), self.size))
        for axis, place in enumerate((self.own, self._nugget, self.deviation)):
            theta[:, place] = points[:, axis, None]
        for grouping, place in zip(self.groupings, self._roots, strict=True):
            theta[:, place] = points[:, 3:] * [row == column for row, column in grouping.entries]
        return theta.reshape(*map(len, axes), self.size)

    @property
    def weak_start(self) -> Floats:
        """A small latent effect with a middling correlation."""
        scan = self.scan()
        theta = np.array(scan[len(scan) // 2, 0, 0, 0])
        theta[self.deviation] = 1.0
        return theta

    def inside(self, theta: Floats) -> Floats:
        """A start from which a search can move, since the likelihood is flat at the edges."""
        theta, scan = theta.copy(), self.process.scan
        theta[:, self.own] = theta[:, self.own].clip(min(scan[1:2], default=0), scan[-1] + 2)
        theta[:, self._nugget] = theta[:, self._nugget].clip(-2.5, 1.5)
        deviations = theta[:, self.deviation.start : self.random.stop]
        deviations[np.abs(deviations) < 0.05] = 0.5
        return theta

    def covariance(self, theta: Floats, precision: Floats) -> Factor:
        """With independent noise of this precision in each row."""
        (smooth, nugget), sums = self._parts(theta), self.places.sums
        widening = 1 + precision * nugget[:, None]
        is_present, precision = precision > 1, precision / widening
        factor = self.process.factor(self.parameter(theta), smooth, sums(precision))
        covariance: Factor = AtPlaces(factor, sums, precision, np.log(widening).sum(axis=1))
        if self._dispersion:
            covariance = Rescaled(covariance, self._log_factor(theta) * is_present)
        roots = self.roots(theta)
        for g, layer in self._layers.items():
            covariance = WithEffects(covariance, layer, roots[g])
        return covariance

    def draw(self, theta: Floats, rng: np.random.Generator, count: int) -> Floats:
        """For one model, as draws by rows."""
        (smooth, nugget), places = self._parts(theta), self.places
        field = self.process.colour(self.parameter(theta), rng.standard_normal((count, 1, len(places))))[:, 0]
        total = np.sqrt(smooth) * places.sums.to_rows(field)
        total += np.sqrt(nugget) * rng.standard_normal(total.shape)
        total *= np.exp(self._log_factor(theta))
        for grouping, root in zip(self.groupings, self.roots(theta), strict=True):
            effects = rng.standard_normal((count, grouping.count, root.shape[1]))
            total += np.vecdot(effects[:, grouping.codes], grouping.matrix @ root[0])
        return np.asarray(total)

    def _log_factor(self, theta: Floats) -> Floats:
        if self._dispersion is None:
            return np.zeros(1)
        columns, offset = self._dispersion
        return theta[:, self.unequal] @ columns[:, 1:].T + (0 if offset is None else offset)

    def _parts(self, theta: Floats) -> tuple[Floats, Floats]:
        variance, nugget = self.variance(theta), self.nugget(theta)
        return np.maximum(variance * (1 - nugget), LEAST_VARIANCE * self._scale**2), variance * nugget

    def _layered(self) -> dict[int, Layer]:
        """The finest grouping first, since each can only merge the clusters of those before it."""
        layers, clusters = {}, self.places.group[self.places.of_row]
        for g, grouping in sorted(enumerate(self.groupings), key=lambda pair: -pair[1].count):
            size = grouping.count + int(clusters.max()) + 1
            edges = np.ones(len(clusters)), (grouping.codes, grouping.count + clusters)
            graph = scipy.sparse.coo_array(edges, shape=(size, size))
            cluster = scipy.sparse.csgraph.connected_components(graph, directed=False)[1][: grouping.count]
            layer = layers[g] = Layer(Sums(grouping.codes), cluster, places_within(cluster), grouping.matrix)
            clusters = layer.cluster_of_row
        return layers

    @cached_property
    def joint_layers(self) -> list[Layer]:
        """Each grouping's, all on the last layer's clusters. None if their joint covariance is too large."""
        layers = []
        for g, grouping in enumerate(self.groupings):
            cluster = [*self._layers.values()][-1].cluster_of_row[grouping.first_rows]
            layers.append(replace(self._layers[g], cluster=cluster, slot=places_within(cluster)))
        return layers * (sum(layer.width for layer in layers) <= self._most_linked)

    @property
    def _most_linked(self) -> int:
        return min(MOST_LINKED_EFFECTS, MOST_LOADINGS // len(self.places.of_row))

    def check_size(self) -> None:
        for g, layer in self._layers.items():
            if layer.width > (most := self._most_linked):
                raise AkaikeError(
                    f"{self.places.correlation} links {layer.width:,} random effects of "
                    f"{self.groupings[g].group} to each other, and with these rows the limit is {most:,}. "
                    f"Let the correlation run within those groups, with '| {self.groupings[g].group}', or "
                    "remove that random effect."
                )
