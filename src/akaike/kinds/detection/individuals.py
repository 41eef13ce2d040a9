"""How many different individuals may lie behind a site's counts.

The N-mixture likelihood sums over every abundance N. Its product of binomial coefficients is a polynomial
in N, and written in falling factorials it has a term for each number d of different individuals seen, from
the largest count to the counts' total. The sum over N of each term has a closed form, so the infinite sum
becomes a finite one, and needs no upper bound.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from akaike.arrays import Floats, Ints
from akaike.kinds.detection.state import IMPOSSIBLE
from akaike.kinds.detection.survey import Survey


class Group(NamedTuple):
    """Cells of models by sites whose sums are about equally long."""

    cells: Ints
    fewest: Ints
    log_ways: Floats  # individuals beyond the fewest, by cells


class Individuals:
    """For replicates by sites. Sites with the same counts, in any order, share the work."""

    def __init__(self, survey: Survey, y: Floats) -> None:
        counts = np.column_stack([y, np.zeros(len(y))]).astype(np.int64)[:, survey.visits]
        counts = np.sort(counts, axis=2).reshape(-1, counts.shape[2])
        whole_rows = counts.view(np.dtype((np.void, counts.strides[0])))[:, 0]
        _, first, pattern = np.unique(whole_rows, return_index=True, return_inverse=True)
        counts, self._pattern = counts[first], pattern.reshape(len(y), -1)
        self._fewest, spare = counts[:, -1], counts[:, :-1].sum(axis=1)
        self._size_class = np.ceil(np.log2(spare + 1)).astype(np.int8)
        self._place, self._tables = np.zeros(len(counts), dtype=np.intp), {}
        for size_class in np.unique(self._size_class).tolist():
            own = np.flatnonzero(self._size_class == size_class)
            own = own[np.argsort(-spare[own], kind="stable")]
            self._place[own], self._tables[size_class] = np.arange(len(own)), _log_ways(counts[own])
        self.most = int(self._fewest.max() + spare.max())

    def fewest(self, replicate: Ints) -> Ints:
        return np.asarray(self._fewest[self._pattern[replicate]])

    def groups(self, replicate: Ints) -> Iterator[Group]:
        patterns = self._pattern[replicate].ravel()
        size_classes = self._size_class[patterns]
        for size_class, table in self._tables.items():
            if (cells := np.flatnonzero(size_classes == size_class)).size:
                own = patterns[cells]
                yield Group(cells, self._fewest[own], table.take(self._place[own], axis=1))


def spare_individuals(survey: Survey, y: Floats) -> Floats:
    """For each site, its counts' total beyond the largest of them."""
    counts = np.append(y, 0)[survey.visits]
    return np.asarray(counts.sum(axis=1) - counts.max(axis=1))


def _log_ways(counts: Ints) -> Floats:
    """The polynomial's coefficients, for sites in falling order of their spare individuals.

    Each factor N - k turns the falling factorial (N)_d into (N)_(d+1) + (d - k) (N)_d. The coefficients would
    overflow, so the recurrence runs on the ratio of each to the next; the last coefficient is 1.
    """
    others, fewest = counts[:, :-1].ravel(), counts[:, -1]
    spare = counts[:, :-1].sum(axis=1)
    roots = np.arange(others.sum()) - np.repeat(np.cumsum(others) - others, others)
    starts, beyond = np.cumsum(spare) - spare, np.arange(spare[0] + 1.0)[:, None]
    ratios = np.ones((len(beyond), len(counts)))
    ratios[0] = 0
    for step in range(spare[0]):
        live = np.count_nonzero(spare > step)
        growth = ratios[: step + 1, :live] + beyond[: step + 1]
        growth += fewest[:live] - roots[starts[:live] + step]
        ratios[1 : step + 1, :live] *= growth[:-1] / growth[1:]
        ratios[step + 1, :live] = growth[-1]
    logs = np.zeros_like(ratios)
    logs[:-1] = np.cumsum(np.log(ratios[:0:-1]), axis=0)[::-1]
    return np.where(beyond <= spare, logs - scipy.special.gammaln(counts + 1).sum(axis=1), IMPOSSIBLE)
