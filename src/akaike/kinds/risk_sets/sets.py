"""Sums over the rows that are at risk at each event. A matched set is a stratum with one moment.

A row is at risk over a run of moments, which is cut into blocks of 1, 2, 4... moments. A moment's sum is that
of the few blocks which hold it. Running totals would need subtraction, which fails when risks differ widely.
"""

import numpy as np
from scipy.sparse import csr_array

from akaike.arrays import Floats, Ints
from akaike.design.by_group import summing
from akaike.kinds.risk_sets.outcomes import Outcomes


class RiskSets:
    """Arrays have rows or events on their first axis, and models on their second."""

    def __init__(self, outcomes: Outcomes) -> None:
        response, strata, start, stop = outcomes
        times = np.unique([start, stop])
        entry, leaving = (strata * len(times) + np.searchsorted(times, own) for own in (start, stop))
        events = np.flatnonzero(response.y)
        self.events: Ints = events[np.argsort(leaving[events], kind="stable")]  # their rows
        moments, self._first, self.moment = np.unique(
            leaving[self.events], return_index=True, return_inverse=True
        )
        first, last = (np.searchsorted(moments, own, side="right") for own in (entry, leaving))
        self.blocks, holders = _blocks(first, last, len(moments))
        self.holders: csr_array = holders[self.moment]
        self._spread, self._shared = self.blocks.T.tocsr(), self.holders.T.tocsr()
        self._ties = summing(self.moment)
        self.has_ties = len(moments) < len(events)

    def fractions(self, weights: Floats) -> Floats:
        """Efron's: the share of the events at its moment that are taken to come before each."""
        before = np.cumsum(weights, axis=0) - weights
        totals = (self._ties @ weights)[self.moment]
        return np.asarray(
            (before - before[self._first[self.moment]]) / np.maximum(totals, 1e-300) * (weights > 0)
        )

    def tied_means(self, values: Floats) -> Floats:
        return np.asarray((self._ties @ values / np.bincount(self.moment)[:, None])[self.moment])

    def sums(self, values: Floats, fractions: Floats) -> Floats:
        """For each event, over those at risk. `values` may have a further axis between rows and models."""
        flat = values.reshape(len(values), -1)
        sums = (self.holders @ (self.blocks @ flat)).reshape(len(self.events), *values.shape[1:])
        if self.has_ties:
            tied = (self._ties @ flat[self.events])[self.moment].reshape(sums.shape)
            sums -= tied * (fractions if values.ndim == 2 else fractions[:, None])
        return np.asarray(sums)

    def exposures(self, values: Floats, fractions: Floats) -> Floats:
        """For each row, over the events at which it is at risk."""
        sums = self._spread @ (self._shared @ values)
        if self.has_ties:
            sums[self.events] -= (self._ties @ (values * fractions))[self.moment]
        return np.asarray(sums)

    def drawn(self, rng: np.random.Generator, risks: Floats, count: int) -> Floats:
        """Replicates by rows: the events that fall to each, by the risks at their moments."""
        members = self.blocks.multiply(risks[None]).tocsr()
        blocks = self.holders.multiply(members.sum(axis=1)[None]).tocsr()
        fractions, events = self.fractions(np.ones((len(self.events), 1)))[:, 0], len(self.events)
        moment_of = np.full(len(risks), -1)
        moment_of[self.events] = self.moment
        rows, todo = np.zeros(count * events, dtype=np.intp), np.arange(count * events)
        while todo.size:
            event = todo % events
            rows[todo] = _choice(rng, members, _choice(rng, blocks, event))
            has_left = (moment_of[rows[todo]] == self.moment[event]) & (
                rng.random(len(todo)) < fractions[event]
            )
            todo = todo[has_left]
        rows += len(risks) * np.arange(count).repeat(events)
        return np.bincount(rows, minlength=count * len(risks)).reshape(count, -1).astype(float)


def _blocks(first: Ints, last: Ints, moments: int) -> tuple[csr_array, csr_array]:
    """Blocks by their rows, and moments by their blocks. Block b is made of blocks 2b and 2b + 1."""
    depth = moments.bit_length()
    low, high, rows, blocks = first + (1 << depth), last + (1 << depth), [], []
    for _ in range(depth + 1):
        at_low, at_high = (np.flatnonzero((low < high) & (end % 2 == 1)) for end in (low, high))
        rows += [at_low, at_high]
        blocks += [low[at_low], high[at_high] - 1]
        low, high = (low + 1) // 2, high // 2
    used, block = np.unique(np.concatenate(blocks), return_inverse=True)
    members = csr_array((np.ones(len(block)), (block, np.concatenate(rows))), shape=(len(used), len(first)))
    ancestors = (np.arange(moments) + (1 << depth)) >> np.arange(depth + 1)[:, None]
    return members, summing(ancestors, 2 << depth)[used].T.tocsr()


def _choice(rng: np.random.Generator, weights: csr_array, rows: Ints) -> Ints:
    """A column for each of these rows, in proportion to its weight."""
    sizes = np.diff(weights.indptr)
    running = np.cumsum(weights.data / np.maximum(weights.sum(axis=1), 1e-300).repeat(sizes))
    first, end = weights.indptr[rows], weights.indptr[rows + 1]
    marks = running[end - 1] - rng.random(len(rows))
    return np.asarray(weights.indices[np.searchsorted(running, marks).clip(first, end - 1)])
