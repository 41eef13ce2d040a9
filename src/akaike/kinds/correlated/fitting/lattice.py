"""A smooth and costly function of one or two parameters, interpolated so that many models can share it."""

from collections.abc import Callable
from functools import reduce
from itertools import product

import numpy as np

from akaike.arrays import Floats, Ints

POINTS = 8  # along each axis, around the place in question
SPAN = 1 << 20  # of the nodes' numbers along an axis


class Lattice:
    """Nodes are evaluated when first needed. `function` gives nodes by replicates by values."""

    def __init__(self, function: Callable[[Floats], Floats], spacing: float) -> None:
        self._function, self._spacing = function, spacing
        self._known: dict[int, Floats] = {}

    def __call__(self, theta: Floats, replicate: Ints, points: int = POINTS) -> Floats:
        """Lagrange's polynomial, for `theta` as models by nearby places by parameters."""
        size, steps = theta.shape[2], theta / self._spacing
        corner = np.floor(steps[:, 0]).astype(np.int64).clip(-SPAN // 4, SPAN // 4) - points // 2 + 1
        nodes = (corner[:, None] + list(product(range(points), repeat=size))).reshape(-1, size)
        keys, first, which = np.unique(
            nodes @ SPAN ** np.arange(size), return_index=True, return_inverse=True
        )
        if new := [at for at, key in enumerate(keys.tolist()) if key not in self._known]:
            found = self._function(nodes[first[new]] * self._spacing)
            self._known.update(zip(keys[new].tolist(), found, strict=True))
        table = np.stack([self._known[key] for key in keys.tolist()])
        along = _lagrange_weights(steps - corner[:, None], points).transpose(2, 0, 1, 3)
        weights = reduce(lambda a, b: (a[..., None] * b[..., None, :]).reshape(*a.shape[:2], -1), along)
        return np.asarray(weights @ table[which.reshape(len(theta), -1), replicate[:, None]])


def _lagrange_weights(at: Floats, points: int) -> Floats:
    nodes, is_same = np.arange(points), np.eye(points, dtype=bool)
    factors = (at[..., None, None] - nodes) / np.where(is_same, 1, nodes[:, None] - nodes)
    return np.asarray(np.where(is_same, 1, factors).prod(axis=-1))
