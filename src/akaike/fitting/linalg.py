"""Linear algebra on stacks of small symmetric matrices, where one bad matrix must not stop the rest."""

from contextlib import suppress
from functools import cache, cached_property

import numpy as np

from akaike.arrays import Bools, Floats, Ints

MOST_PAIR_CELLS = 1 << 22


def masked(matrices: Floats, free: Bools) -> Floats:
    """The identity in place of the rows and columns that are not free."""
    return np.where(free[:, :, None] & free[:, None, :], matrices, np.eye(free.shape[1]))


def cholesky(matrices: Floats, floor: Floats | float = 0.0) -> tuple[Floats, Bools]:
    """Roots with the stack on the last axis, and which columns were skipped for a pivot under `floor`."""
    root = matrices.transpose(1, 2, 0).copy()
    skipped = np.zeros(root.shape[1:], dtype=bool)
    for j in range(len(root)):
        column = root[j:, j]
        column -= np.einsum("ikm,km->im", root[j:, :j], root[j, :j])
        skipped[j] = ~(column[0] > floor)
        if skipped[j].any():
            column[:, skipped[j]] = 0
            column[0, skipped[j]] = 1
        column /= np.sqrt(column[0])
    return root, skipped.T


def solve(matrices: Floats, vectors: Floats) -> tuple[Floats, Bools]:
    """Solutions, and which matrices were positive definite. The other solutions mean nothing."""
    if _lapack_root(matrices) is not None:
        with suppress(np.linalg.LinAlgError):
            return np.linalg.solve(matrices, vectors[..., None])[..., 0], np.ones(len(matrices), dtype=bool)
    root, skipped = cholesky(matrices)
    x = vectors.T.copy()
    for j in range(len(x)):
        x[j] = (x[j] - np.einsum("km,km->m", root[j, :j], x[:j])) / root[j, j]
    for j in reversed(range(len(x))):
        x[j] = (x[j] - np.einsum("km,km->m", root[j + 1 :, j], x[j + 1 :])) / root[j, j]
    return x.T, ~skipped.any(axis=1)


def invert(matrices: Floats) -> tuple[Floats, Floats]:
    """Inverses and log-determinants, which are NaN where a matrix is not positive definite."""
    *stack, size, _ = matrices.shape
    if size <= 1:
        return 1 / matrices, np.log(matrices).sum(axis=(-1, -2))
    flat = matrices.reshape(-1, size, size)
    if (root := _lapack_root(flat)) is not None:
        with suppress(np.linalg.LinAlgError):
            return np.linalg.inv(matrices), 2 * np.log(root.diagonal(0, 1, 2)).sum(axis=1).reshape(stack)
    root, skipped = cholesky(flat)
    half = np.zeros_like(root)
    for j in range(size):
        half[j, j] = 1 / root[j, j]
        half[j, :j] = np.einsum("km,kim->im", root[j, :j] * -half[j, j], half[:j, :j])
    half = half.transpose(2, 0, 1).copy()
    log_determinant = np.where(skipped.any(axis=1), np.nan, 2 * np.log(root.diagonal()).sum(axis=1))
    return (half.mT @ half).reshape(matrices.shape), log_determinant.reshape(stack)


def _lapack_root(matrices: Floats) -> Floats | None:
    """LAPACK is the faster for few or large matrices, but it fails on the whole stack at once."""
    if len(matrices) < 100 or matrices.shape[-1] > 32:
        with suppress(np.linalg.LinAlgError):
            return np.asarray(np.linalg.cholesky(matrices))
    return None


def pseudo_inverse(matrices: Floats) -> Floats:
    """The inverse, leaving out any directions in which a matrix is not positive."""
    inverse, log_determinant = invert(matrices)
    if (failed := ~np.isfinite(log_determinant)).any():
        values, vectors = np.linalg.eigh(np.nan_to_num(matrices[failed], posinf=0, neginf=0))
        is_positive = values > 1e-13 * values[:, -1:]
        inverse[failed] = (vectors * np.where(is_positive, 1 / values, 0)[:, None]) @ vectors.mT
    return inverse


def null_projector(matrices: Floats, floor: float) -> Floats:
    values, vectors = np.linalg.eigh(matrices)
    return np.asarray((vectors * (values < floor)[:, None]) @ vectors.mT)


class CrossProducts:
    """X'WX and x'Vx for many models, each as one matrix product with the products of column pairs."""

    def __init__(self, columns: Floats) -> None:
        self.columns = columns
        self._first, self._second, self._place = _pair_indices(columns.shape[1])

    def gram(self, weights: Floats) -> Floats:
        if self._uses_pairs(len(weights)):
            return (weights @ self._pairs.T)[:, self._place]
        return np.stack([(self.columns.T * row) @ self.columns for row in weights])

    def quadratic(self, matrices: Floats) -> Floats:
        if self._uses_pairs(len(matrices)):
            counts = np.where(self._first == self._second, 1.0, 2.0)
            return np.asarray((matrices[:, self._first, self._second] * counts) @ self._pairs)
        return np.stack([np.vecdot(self.columns @ matrix, self.columns) for matrix in matrices])

    def _uses_pairs(self, models: int) -> bool:
        is_worth_it = models > 3 or "_pairs" in vars(self) or models == 0
        return is_worth_it and len(self.columns) * len(self._first) <= MOST_PAIR_CELLS

    @cached_property
    def _pairs(self) -> Floats:
        columns = self.columns.T.copy()
        return columns[self._first] * columns[self._second]


@cache
def _pair_indices(size: int) -> tuple[Ints, Ints, Ints]:
    first, second = np.tril_indices(size)
    place = np.zeros((size, size), dtype=np.intp)
    place[first, second] = place[second, first] = np.arange(len(first))
    return first, second, place
