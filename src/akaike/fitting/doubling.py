"""Every subset's residual sum of squares, by sweeping one term at a time into every earlier subset.

A state is the cross products of the terms still to come and the response, given the terms in a subset.
Each subset costs a few operations on average, because most are born when few terms are left.
"""

from typing import NamedTuple

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.design.matrix import Design
from akaike.design.subsets import Subsets

MOST_CELLS = 1 << 17


class Pooled(NamedTuple):
    """Weighted sums over subsets, with an axis for the states."""

    products: Floats  # of (coefficients, -1) with itself, plus the coefficients' covariance
    variance: Floats  # of the residual variance


class Doubling:
    """`grams` is replicates by columns by columns, with the response last. Smaller pivots are aliased."""

    def __init__(self, subsets: Subsets, design: Design, grams: Floats, floor: float) -> None:
        self._subsets, self._floor = subsets, floor
        self._root = np.ascontiguousarray(grams.transpose(1, 2, 0))[:, :, None]
        widths = np.bincount(design.term_of + 1, minlength=len(design.terms) + 1)
        self._kept_width, self._widths = int(widths[: subsets.kept + 1].sum()), widths[subsets.kept + 1 :]
        self._firsts = [1]  # the index of the first subset that each term gives birth to
        for parents in subsets.parents:
            self._firsts.append(self._firsts[-1] + (self._firsts[-1] if parents is None else len(parents)))
        self._is_full = subsets.totals(np.ones(len(subsets.terms), dtype=int)) >= subsets.max_terms
        self._weights: tuple[Floats, Floats] | None = None
        self.residual = np.empty((len(subsets), len(grams)))
        self.aliased = np.zeros((len(subsets), len(grams)), dtype=np.int16)  # columns lost

    def run(self) -> "Doubling":
        self._grow(0, self._root, None, np.zeros(1, dtype=np.intp), self._kept_width)
        return self

    def pool(self, weights: Floats, residual_df: Floats) -> Floats:
        """`Pooled.products` over all subsets of one replicate, by undoing each sweep on the way back."""
        self._weights = weights, residual_df
        pooled = self._grow(0, self._root, None, np.zeros(1, dtype=np.intp), self._kept_width)
        assert pooled is not None
        return pooled.products[:, :, 0]

    def _grow(self, term: int, states: Floats, parents: Ints | None, born: Ints, width: int) -> Pooled | None:
        """Gives birth to subsets by sweeping `width` columns of their parents, and descends from them."""
        swept, sweeps = self._sweep(states, born, parents, width)
        return self._undo(self._descend(term, swept, born), swept, born, sweeps)

    def _sweep(
        self, states: Floats, born: Ints, parents: Ints | None, width: int
    ) -> tuple[Floats, list[Floats]]:
        if parents is not None and self._is_aliased:
            self.aliased[born] = self.aliased[parents]
        sweeps = []
        for _ in range(width):
            is_usable = states[0, 0] > self._floor
            sweep = np.divide(1, states[0, 0], out=np.zeros_like(states[0, 0]), where=is_usable)
            if not is_usable.all():
                self._is_aliased = True
                self.aliased[born] += ~is_usable
            slopes = states[0, 1:] * sweep
            update = slopes[:, None] * states[0, 1:]
            states = np.subtract(states[1:, 1:], update, out=update)
            if self._weights is not None:
                sweeps.append(np.concatenate([sweep[None, :, 0], slopes[..., 0]]))
        if self._weights is None:
            self.residual[born] = states[-1, -1]
        return states, sweeps

    _is_aliased = False

    def _descend(self, term: int, states: Floats, indices: Ints) -> Pooled | None:
        """Visits every subset that adds later terms to these."""
        if term == len(self._widths) or not len(indices):
            return self._nothing(states)
        if states.size > MOST_CELLS and len(indices) > 1:
            half = len(indices) // 2
            halves = [
                self._descend(term, states[:, :, h], indices[h]) for h in (slice(half), slice(half, None))
            ]
            return _side_by_side(halves)
        width, (chosen, born) = int(self._widths[term]), self._children(term, indices)
        swept, sweeps = self._sweep(states[:, :, chosen], born, indices[chosen], width)
        growing = slice(None) if self._subsets.max_terms >= len(self._subsets.terms) else ~self._is_full[born]
        if term + 1 == len(self._widths) and self._weights is None:
            return None
        both = np.concatenate([states[width:, width:], swept[:, :, growing]], axis=2)
        below = self._descend(term + 1, both, np.concatenate([indices, born[growing]]))
        if below is None:
            return None
        pooled, young, count = self._nothing(states), self._nothing(swept), len(indices)
        assert pooled is not None and young is not None
        pooled.products[width:, width:], pooled.variance[:] = (
            below.products[..., :count],
            below.variance[:count],
        )
        young.products[..., growing], young.variance[growing] = (
            below.products[..., count:],
            below.variance[count:],
        )
        lifted = self._undo(young, swept, born, sweeps)
        assert lifted is not None
        pooled.products[..., chosen] += lifted.products
        pooled.variance[chosen] += lifted.variance
        return pooled

    def _children(self, term: int, indices: Ints) -> tuple[Ints | slice, Ints]:
        """Which of these subsets allow the term, and the subsets that they become."""
        parents = self._subsets.parents[term]
        if parents is None:
            return slice(None), indices + self._firsts[term]
        places = np.searchsorted(parents, indices.astype(parents.dtype))
        chosen = np.flatnonzero(places < len(parents))
        chosen = chosen[parents[places[chosen]] == indices[chosen]]
        return chosen, places[chosen] + self._firsts[term]

    def _nothing(self, states: Floats) -> Pooled | None:
        return (
            None if self._weights is None else Pooled(np.zeros(states.shape[:3]), np.zeros(states.shape[2]))
        )

    def _undo(self, below: Pooled | None, swept: Floats, born: Ints, sweeps: list[Floats]) -> Pooled | None:
        """Adds the newborn themselves, then solves for the swept coefficients from the later ones."""
        if below is None or self._weights is None:
            return None
        weight, residual_df = (values[born] for values in self._weights)
        products = below.products
        products[-1, -1] += weight
        variance = below.variance + weight * swept[-1, -1, :, 0] / np.maximum(residual_df, 1)
        for sweep in reversed(sweeps):
            wider = np.empty((len(sweep), len(sweep), len(born)))
            wider[1:, 1:] = products
            wider[0, 1:] = wider[1:, 0] = edge = -np.einsum("ijs,js->is", products, sweep[1:])
            wider[0, 0] = variance * sweep[0] - np.einsum("is,is->s", edge, sweep[1:])
            products = wider
        return Pooled(products, variance)


def _side_by_side(halves: list[Pooled | None]) -> Pooled | None:
    first, second = halves
    if first is None or second is None:
        return None
    return Pooled(*(np.concatenate(pair, axis=-1) for pair in zip(first, second, strict=True)))
