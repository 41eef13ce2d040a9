"""Every subset's least-squares fit, by sweeping one term at a time into every earlier subset.

A state is the cross products of the terms still to come and the response, given the terms in a subset. Each
subset costs a few operations on average, because most are born when few terms are left.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.design.matrix import Design
from akaike.design.subsets import Subsets

MOST_CELLS = 1 << 17
EVERY = slice(None)


class _Generation(NamedTuple):
    """Subsets that have decided on the terms before `term`."""

    term: int
    states: Floats  # columns by columns by subsets by replicates
    indices: Ints

    def halves(self) -> list["_Generation"]:
        """Two halves if it has outgrown the cache; otherwise none."""
        half = len(self.indices) // 2
        parts = (slice(half), slice(half, None)) if self.states.size > MOST_CELLS and half else ()
        return [_Generation(self.term, self.states[:, :, part], self.indices[part]) for part in parts]


class _Birth(NamedTuple):
    """The subsets that add one term to some of a generation."""

    parents: Ints | slice
    indices: Ints
    states: Floats
    sweeps: list[tuple[Floats, Floats]]  # for each of the term's columns, 1 / pivot and the slopes on it
    growing: Bools | slice  # those with room for more terms


class Doubling:
    """`grams` is replicates by columns by columns, the response last. Pivots under `floor` are aliased."""

    def __init__(self, subsets: Subsets, design: Design, grams: Floats, floor: float) -> None:
        self._subsets, self._floor = subsets, floor
        self._widths = design.widths[subsets.kept :]
        self._firsts = list(
            accumulate(subsets.births, initial=1)
        )  # of the subsets that each term gives birth to
        self._has_room = None
        if subsets.max_terms < len(subsets.terms):
            self._has_room = subsets.totals(np.ones(len(subsets.terms), dtype=int)) < subsets.max_terms
        states = np.ascontiguousarray(grams.transpose(1, 2, 0))[:, :, None]
        swept = self._sweep(states, len(design) - int(self._widths.sum()))
        self._root = _Birth(EVERY, np.zeros(1, dtype=np.intp), *swept, EVERY)

    def residual_sums(self) -> tuple[Floats, Ints]:
        """Each subset's residual sum of squares and its number of aliased columns, by replicates."""
        residual = np.empty((len(self._subsets), self._root.states.shape[-1]))
        aliased, has_aliased = np.zeros(residual.shape, dtype=np.int16), False

        def record(birth: _Birth, parents: Ints) -> None:
            nonlocal has_aliased
            residual[birth.indices] = birth.states[-1, -1]
            has_aliased = has_aliased or not all(reciprocal.all() for reciprocal, _ in birth.sweeps)
            if has_aliased:
                aliased[birth.indices] = aliased[parents] + sum(
                    reciprocal == 0 for reciprocal, _ in birth.sweeps
                )

        record(self._root, self._root.indices)
        stack = [_Generation(0, self._root.states, self._root.indices)] if len(self._widths) else []
        while stack:
            generation = stack.pop()
            if halves := generation.halves():
                stack += halves
                continue
            birth = self._birth(generation)
            record(birth, generation.indices[birth.parents])
            if generation.term + 1 < len(self._widths):
                stack.append(self._following(generation, birth))
        return residual, aliased

    def pooled_products(self, weights: Floats, residual_df: Floats) -> Floats:
        """For one replicate, the weighted sum over subsets of b b' + cov(b), where b ends with -1.

        Back-substitution is linear, so it can be applied to the sums, undoing each sweep on the way back up.
        """

        def descendants(generation: _Generation) -> tuple[Floats, Floats]:
            """That sum and the residual variance, for each subset, over those that add later terms."""
            if halves := generation.halves():
                parts, variances = zip(*map(descendants, halves), strict=True)
                return np.concatenate(parts, axis=2), np.concatenate(variances)
            count, size = len(generation.indices), len(generation.states)
            products, variance = np.zeros((size, size, count)), np.zeros(count)
            if generation.term < len(self._widths):
                birth = self._birth(generation)
                later, later_variance = descendants(self._following(generation, birth))
                products[-len(later) :, -len(later) :], variance[:] = (
                    later[..., :count],
                    later_variance[:count],
                )
                own, own_variance = with_own(birth, later[..., count:], later_variance[count:])
                products[..., birth.parents] += own
                variance[birth.parents] += own_variance
            return products, variance

        def with_own(birth: _Birth, later: Floats, later_variance: Floats) -> tuple[Floats, Floats]:
            weight, products = weights[birth.indices], np.zeros(birth.states.shape[:3])
            products[..., birth.growing] = later
            products[-1, -1] += weight
            variance = weight * birth.states[-1, -1, :, 0] / np.maximum(residual_df[birth.indices], 1)
            variance[birth.growing] += later_variance
            for reciprocal, slopes in reversed(birth.sweeps):
                products = _substituted(products, slopes[..., 0], variance * reciprocal[:, 0])
            return products, variance

        root = self._root
        return with_own(root, *descendants(_Generation(0, root.states, root.indices)))[0][..., 0]

    def _birth(self, generation: _Generation) -> _Birth:
        term, states, indices = generation
        parents: Ints | slice = EVERY
        if (allowed := self._subsets.parents[term]) is not None:
            places = np.searchsorted(allowed, indices.astype(allowed.dtype))
            parents = np.flatnonzero(places < len(allowed))
            parents = parents[allowed[places[parents]] == indices[parents]]
            indices = places[parents]
        born = indices + self._firsts[term]
        growing = EVERY if self._has_room is None else self._has_room[born]
        return _Birth(parents, born, *self._sweep(states[:, :, parents], int(self._widths[term])), growing)

    def _following(self, generation: _Generation, birth: _Birth) -> _Generation:
        rest = slice(-len(birth.states), None)
        states = np.concatenate([generation.states[rest, rest], birth.states[:, :, birth.growing]], axis=2)
        return _Generation(
            generation.term + 1, states, np.concatenate([generation.indices, birth.indices[birth.growing]])
        )

    def _sweep(self, states: Floats, width: int) -> tuple[Floats, list[tuple[Floats, Floats]]]:
        sweeps = []
        for _ in range(width):
            pivot = states[0, 0]
            reciprocal = np.divide(1, pivot, out=np.zeros_like(pivot), where=pivot > self._floor)
            slopes = states[0, 1:] * reciprocal
            update = slopes[:, None] * states[0, 1:]
            states = np.subtract(states[1:, 1:], update, out=update)
            sweeps.append((reciprocal, slopes))
        return states, sweeps


def _substituted(products: Floats, slopes: Floats, own_variance: Floats) -> Floats:
    """Puts in front the coefficient that is minus `slopes` times the later ones."""
    wider = np.empty((len(slopes) + 1, len(slopes) + 1, len(own_variance)))
    wider[1:, 1:] = products
    wider[0, 1:] = wider[1:, 0] = edge = -np.einsum("ijs,js->is", products, slopes)
    wider[0, 0] = own_variance - np.einsum("is,is->s", edge, slopes)
    return wider
