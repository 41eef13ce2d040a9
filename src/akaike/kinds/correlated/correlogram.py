"""How alike residuals are, by the distance between them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.kinds.correlated.places import Places

MOST_LAGS, CLASSES = 15, 10
FEWEST_PAIRS = 5


@dataclass(frozen=True)
class Correlogram:
    """For each class of distance."""

    distance: Floats  # the mean
    pairs: Floats
    before: Floats
    after: Floats


def correlogram(places: Places, before: Floats, after: Floats) -> Correlogram:
    """Of each place's mean residual."""
    counts = np.bincount(places.of_row)
    values = places.sums(np.concatenate([before, after])) / np.stack([counts, np.sqrt(counts)])
    values = values - values.mean(axis=1, keepdims=True)
    values /= np.maximum(values.std(axis=1, keepdims=True), 1e-300)
    pairs = [(one, other, places.distances(one, other)) for one, other in _pairs(places)]
    edges = _edges(places, [distances for _, _, distances in pairs])
    totals = np.zeros((4, len(edges) + 1))
    for one, other, distances in pairs:
        classes = np.searchsorted(edges, distances)
        for total, weights in zip(
            totals, (None, distances, *(v[one] * v[other] for v in values)), strict=True
        ):
            total += np.bincount(classes, weights, len(total))
    number, distance, first, second = totals[:, :-1][:, totals[0, :-1] >= FEWEST_PAIRS]
    return Correlogram(distance / number, number, first / number, second / number)


def _pairs(places: Places) -> Iterator[tuple[Ints, Ints]]:
    if places.correlation.along != "time":
        for block in places.blocks:
            one, other = np.triu_indices(block.shape[1], 1)
            yield block[:, one].ravel(), block[:, other].ravel()
        return
    for step in range(1, min(2 * MOST_LAGS, places.sizes.max())):
        earlier = np.flatnonzero(places.group[step:] == places.group[:-step])
        yield earlier, earlier + step


def _edges(places: Places, distances: list[Floats]) -> Floats:
    """The upper ends of the classes. Pairs that are further apart are few, or tell little."""
    if places.correlation.along == "time":
        lags = np.clip(places.sizes.max() // 3, 3, MOST_LAGS)
        return np.asarray(np.median(distances[0]) * (np.arange(lags) + 1.5))
    every = np.concatenate(distances)
    shares = (1 if places.species else 0.7) * (np.arange(1, CLASSES + 1) / CLASSES) ** 1.7
    return np.unique(np.quantile(every[:: 1 + len(every) // 200_000], shares) * (1 + 1e-6))
