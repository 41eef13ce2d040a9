"""Linear algebra on stacks of small symmetric matrices, where one bad matrix must not stop the rest."""

from contextlib import suppress
from functools import cache, cached_property
from math import prod

import numpy as np
import scipy

from akaike.arrays import Bools, Floats, Ints, any_of
from akaike.parallel import pieces

MOST_PAIR_CELLS = 1 << 22
SMALL = 32  # columns, up to which whole stacks are quicker than a call for each matrix


def masked(matrices: Floats, free: Bools) -> Floats:
    """The identity in place of the rows and columns that are not free."""
    return np.where(free[:, :, None] & free[:, None, :], matrices, np.eye(free.shape[1]))


def cholesky(matrices: Floats, free: Bools, floor: float = 0.0) -> tuple[Floats, Bools]:
    """Roots of the free parts, with the stack last, and the free columns with a pivot under `floor`.

    Those, and the columns that are not free, become columns of the identity.
    """
    is_free = np.ascontiguousarray(free.T)
    root = np.multiply(matrices.transpose(1, 2, 0), is_free[:, None], order="C")
    is_kept = np.empty_like(is_free)
    for j in range(len(root)):
        column = root[j:, j]
        column -= np.einsum("ikm,km->im", root[j:, :j], root[j, :j])
        is_kept[j] = column[0] > floor
        pivot = np.sqrt(np.where(is_kept[j], column[0], 1))
        column *= is_kept[j] / pivot
        column[0] = pivot
    return root, (is_free & ~is_kept).T


def solve(matrices: Floats, vectors: Floats, free: Bools) -> tuple[Floats, Bools]:
    """Solutions in the free parameters, and which matrices were positive definite. The rest mean nothing."""
    vectors = vectors * free
    if _suits_lapack(free.shape):
        with suppress(np.linalg.LinAlgError):
            np.linalg.cholesky(whole := masked(matrices, free))
            return np.asarray(np.linalg.solve(whole, vectors[..., None]))[..., 0], np.ones(
                len(free), dtype=bool
            )
    root, skipped = cholesky(matrices, free)
    x = vectors.T.copy()
    for j in range(len(x)):
        x[j] = (x[j] - np.einsum("km,km->m", root[j, :j], x[:j])) / root[j, j]
    for j in reversed(range(len(x))):
        x[j] = (x[j] - np.einsum("km,km->m", root[j + 1 :, j], x[j + 1 :])) / root[j, j]
    return x.T, ~any_of(skipped)


def inverse_forms(matrices: Floats, vectors: Floats, subsets: Bools, usable: Bools) -> Floats:
    """Subsets by matrices: v' M⁻¹ v over the columns that the subset holds and the matrix can use.

    Columns are eliminated in turn, and subsets that agree so far share that work.
    """
    size = vectors.shape[1]
    rest = np.zeros((1, size + 1, size + 1, len(vectors)))
    rest[0, :size, :size] = matrices.transpose(1, 2, 0)
    rest[0, :size, size] = rest[0, size, :size] = vectors.T
    branch = np.zeros(len(subsets), dtype=np.intp)
    for j in range(size):
        codes, branch = np.unique(2 * branch + subsets[:, j], return_inverse=True)
        pivot, column, rest = rest[codes // 2, 0, 0], rest[codes // 2, 1:, 0], rest[codes // 2, 1:, 1:]
        is_held = (codes[:, None] % 2 == 1) & usable[:, j] & (pivot > 0)
        rest -= (column / np.where(is_held, pivot, np.inf)[:, None])[:, :, None] * column[:, None]
    return np.asarray(-rest[branch, 0, 0])


def invert(matrices: Floats, free: Bools | None = None) -> tuple[Floats, Floats]:
    """Inverses, with the identity where not free, and log-determinants: NaN unless positive definite."""
    *stack, size, _ = matrices.shape
    if free is None and size <= 1:
        return 1 / matrices, np.log(matrices).sum(axis=(-1, -2))
    if free is not None:
        stack = [len(free)]
    if _suits_lapack((prod(stack), size)):
        with suppress(np.linalg.LinAlgError):
            root = np.linalg.cholesky(whole := matrices if free is None else masked(matrices, free))
            return np.asarray(np.linalg.inv(whole)), 2 * np.log(root.diagonal(0, -1, -2)).sum(axis=-1)
    free = np.ones((prod(stack), size), dtype=bool) if free is None else free
    root, skipped = cholesky(matrices.reshape(-1, size, size), free)
    half = np.zeros_like(root)
    for j in range(size):
        half[j, j] = 1 / root[j, j]
        half[j, :j] = np.einsum("km,kim->im", root[j, :j] * -half[j, j], half[:j, :j])
    half = half.transpose(2, 0, 1).copy()
    log_determinant = np.where(skipped.any(axis=1), np.nan, 2 * np.log(root.diagonal()).sum(axis=1))
    return (half.mT.copy() @ half).reshape(*stack, size, size), log_determinant.reshape(stack)


class Definite:
    """Factorised for solutions, so that a large matrix is inverted only if that is asked for."""

    def __init__(self, matrices: Floats) -> None:
        self._shape, size = matrices.shape, matrices.shape[-1]
        if size <= SMALL:
            self.inverse, self.log_determinant = invert(matrices)
            return
        # Each transpose is in LAPACK's order, so it is factorised where it lies.
        self._roots = np.array(matrices, order="C").reshape(-1, size, size).mT
        for root in self._roots:
            root[:], failure = scipy.linalg.lapack.dpotrf(root, lower=True, overwrite_a=True)
            if failure:
                root[:] = np.nan
        self.log_determinant = 2 * np.log(self._roots.diagonal(0, 1, 2)).sum(axis=1).reshape(self._shape[:-2])

    @cached_property
    def inverse(self) -> Floats:
        lower = np.stack([scipy.linalg.lapack.dpotri(root, lower=True)[0] for root in self._roots])
        whole = np.add(lower, lower.mT, order="C")
        np.einsum("mii->mi", whole)[:] *= 0.5
        return np.asarray(whole.reshape(self._shape))

    def solve(self, columns: Floats) -> Floats:
        if "inverse" in vars(self):
            return self.inverse * columns if self._shape[-1] == 1 else self.inverse @ columns
        which = np.broadcast_to(np.arange(len(self._roots)).reshape(self._shape[:-2]), columns.shape[:-2])
        pairs = zip(which.flat, columns.reshape(-1, *columns.shape[-2:]), strict=True)
        solved = [scipy.linalg.lapack.dpotrs(self._roots[m], own, lower=True)[0] for m, own in pairs]
        return np.array(solved).reshape(columns.shape)


def _suits_lapack(shape: tuple[int, ...]) -> bool:
    """LAPACK is the faster for few or large matrices, but it fails on the whole stack at once."""
    count, size = shape
    return count < 100 or size > SMALL or not size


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
        self._first, self._second, _ = _pair_indices(columns.shape[1])

    def gram(self, weights: Floats) -> Floats:
        return unpacked(self.packed_gram(weights), self.columns.shape[1])

    def packed_gram(self, weights: Floats) -> Floats:
        """Only the lower triangles."""
        if self._uses_pairs(len(weights)):
            return weights @ self._pairs.T
        return np.stack(
            [((self.columns.T * row) @ self.columns)[self._first, self._second] for row in weights]
        )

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


def unpacked(triangles: Floats, size: int) -> Floats:
    return triangles.take(_pair_indices(size)[2], axis=1)


@cache
def _pair_indices(size: int) -> tuple[Ints, Ints, Ints]:
    first, second = np.tril_indices(size)
    place = np.zeros((size, size), dtype=np.intp)
    place[first, second] = place[second, first] = np.arange(len(first))
    return first, second, place


def weighted_grams(columns: Floats, weights: Floats) -> Floats:
    tiles = pieces(len(columns), 4096)
    return np.asarray(sum(CrossProducts(columns[rows]).gram(weights[:, rows]) for rows in tiles))
