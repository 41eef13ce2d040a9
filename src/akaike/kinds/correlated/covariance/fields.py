"""Correlation in space or along a tree: a dense matrix for each group."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np
from scipy.linalg import lapack, solve_triangular

from akaike.arrays import Floats, Ints
from akaike.errors import AkaikeError
from akaike.kinds.correlated.covariance.process import FURTHEST, Factor, Process, share
from akaike.kinds.correlated.places import Places

SMALL = 24  # places in a group, up to which whole stacks are inverted at once
NEGLIGIBLE_EXPONENT = -100.0  # smaller correlations would underflow, which is slow
SECONDS_A_PAIR, SECONDS_A_TRIPLE = 1.5e-8, 1e-11


class Field(Process):
    def __init__(self, places: Places) -> None:
        super().__init__(places)
        sizes = places.sizes.astype(float)
        self.cells = int(sizes @ sizes)
        self.seconds = SECONDS_A_PAIR * self.cells + SECONDS_A_TRIPLE * float(np.sum(sizes**3))
        self.distances = [places.distances(block[:, :, None], block[:, None]) for block in places.blocks]
        neighbours = np.concatenate(
            [d.min(axis=2, where=d > 0, initial=np.inf).ravel() for d in self.distances]
        )
        if not (neighbours := neighbours[np.isfinite(neighbours)]).size:
            raise AkaikeError("The branches between these species all have length zero. Use a dated tree.")
        self.nearest, self._usual = float(neighbours.min()), float(np.median(neighbours))
        self.widest = max(float(distances.max()) for distances in self.distances)

    @abstractmethod
    def matrices(self, parameter: Floats) -> Iterator[Floats]:
        """For each size of group, new correlation matrices, as models by groups by places by places."""

    def factor(self, parameter: Floats, variance: Floats, precision: Floats) -> Factor:
        stacks = []
        for block, matrices in zip(self.places.blocks, self.matrices(parameter), strict=True):
            matrices *= variance[:, None, None, None]
            np.einsum("mgii->mgi", matrices)[:] += 1 / precision[:, block]
            stacks.append(_Stack(matrices, np.sum(precision[:, block] < 0, axis=2)))
        return _Blocks(self.places.blocks, stacks, precision)

    def colour(self, parameter: Floats, noise: Floats) -> Floats:
        roots = (np.linalg.cholesky(k + 1e-9 * np.eye(k.shape[-1])) for k in self.matrices(parameter))
        parts = [root @ _gather(noise, block) for block, root in zip(self.places.blocks, roots, strict=True)]
        return _scatter(parts, self.places.blocks, len(self.places))


class Decay(Field):
    """exp(-(distance / range)^power). Martins's alpha is one over the range."""

    def __init__(self, places: Places) -> None:
        super().__init__(places)
        self._power = 2 if places.correlation.structure == "corGaus" else 1
        steps = np.arange(-1.2, np.log(self.widest / self._usual) + 1.5 / self._power, 1 / self._power)
        self.scan = 0.5 * self._power * steps

    def _range(self, parameter: Floats) -> Floats:
        return np.asarray(self._usual * np.exp(2 / self._power * parameter.clip(-FURTHEST, FURTHEST)))

    def natural(self, parameter: Floats) -> Floats:
        return self._range(parameter) ** (-1 if self.places.correlation.tree else 1)

    def correlation(self, parameter: Floats, distances: Floats) -> Floats:
        exponent = (distances**2 if self._power == 2 else distances) * -(
            self._range(parameter) ** -self._power
        )
        return np.asarray(np.exp(np.maximum(exponent, NEGLIGIBLE_EXPONENT, out=exponent), out=exponent))

    def matrices(self, parameter: Floats) -> Iterator[Floats]:
        return (self.correlation(parameter[:, None, None, None], distances) for distances in self.distances)


class Descent(Field):
    """Shared branch length, over the mean depth of the tips. Pagel's lambda scales all but the diagonal."""

    def __init__(self, places: Places) -> None:
        super().__init__(places)
        self.size = int(places.correlation.structure == "corPagel")
        self.scan = np.array([-2.8, -1.5, -0.6, 0.3, 1.2, 2.0, 3.0]) if self.size else np.zeros(1)
        everywhere = np.arange(len(places))
        self.depth = float(places.shared_lengths(everywhere, everywhere).mean())
        self.shared = [places.shared_lengths(b[:, :, None], b[:, None]) / self.depth for b in places.blocks]

    def natural(self, parameter: Floats) -> Floats:
        return share(parameter) if self.size else np.ones_like(parameter)

    def correlation(self, parameter: Floats, distances: Floats) -> Floats:
        """Of tips of the mean depth."""
        return self.natural(parameter) * np.maximum(1 - distances / (2 * self.depth), 0)

    def matrices(self, parameter: Floats) -> Iterator[Floats]:
        for shared in self.shared:
            matrices = self.natural(parameter)[:, None, None, None] * shared
            np.einsum("mgii->mgi", matrices)[:] = shared.diagonal(0, 1, 2)
            yield matrices


def field_of(places: Places) -> Field:
    return Descent(places) if places.correlation.structure in ("corBrownian", "corPagel") else Decay(places)


class _Stack:
    """Symmetric matrices of one size, which it overwrites.

    A likelihood that is not log-concave gives some rows a negative precision, and S as many negative roots.
    """

    def __init__(self, matrices: Floats, negatives: Ints) -> None:
        self._matrices, self.are_roots = matrices, matrices.shape[-1] > SMALL and not negatives.any()
        self.log_determinant = np.full(matrices.shape[:2], np.nan)
        if self.are_roots:
            for at in np.ndindex(
                matrices.shape[:2]
            ):  # the transpose is in LAPACK's order, so nothing is copied
                root, failure = lapack.dpotrf(matrices[at].T, lower=True, clean=False, overwrite_a=True)
                matrices[at] = root.T
                self.log_determinant[at] = np.nan if failure else 2 * np.log(root.diagonal()).sum()
            return
        sign, size = np.linalg.slogdet(matrices)
        is_good = np.isfinite(size) & (sign == (-1.0) ** negatives)
        self.log_determinant[is_good] = size[is_good]
        matrices[~is_good] = np.eye(matrices.shape[-1])

    @cached_property
    def _inverse(self) -> Floats:
        with suppress(np.linalg.LinAlgError):
            return np.asarray(np.linalg.inv(self._matrices))
        return np.asarray(np.linalg.pinv(self._matrices, hermitian=True))

    def _by_root(self, values: Floats, work: Callable[[Floats, Floats], Floats]) -> Floats:
        values = np.broadcast_to(values, self._matrices.shape[:2] + values.shape[2:])
        found = np.empty(values.shape)
        for at in np.ndindex(values.shape[:2]):
            found[at] = work(self._matrices[at].T, values[at])
        return found

    def solve(self, values: Floats) -> Floats:
        if not self.are_roots:
            return self._inverse @ values
        return self._by_root(values, lambda root, columns: lapack.dpotrs(root, columns, lower=True)[0])

    def inverse_diagonal(self) -> Floats:
        if not self.are_roots:
            return self._inverse.diagonal(0, 2, 3)[..., None]

        def diagonal(root: Floats, _: Floats) -> Floats:
            half = lapack.dtrtri(root, lower=True)[0] * self._lower
            return np.asarray(np.vecdot(half.T, half.T))[:, None]

        return self._by_root(self._matrices[..., :1], diagonal)

    @cached_property
    def _lower(self) -> Floats:
        return np.asfortranarray(np.tri(self._matrices.shape[-1]))

    def whiten(self, values: Floats) -> Floats:
        if not self.are_roots:
            return np.asarray(np.linalg.solve(np.linalg.cholesky(self._matrices), values))
        return self._by_root(values, lambda root, columns: solve_triangular(root, columns, lower=True))


class _Blocks(Factor):
    def __init__(self, blocks: list[Ints], stacks: list[_Stack], precision: Floats) -> None:
        self._blocks, self._stacks, self._size = blocks, stacks, precision.shape[1]
        self.log_determinant = np.log(np.abs(precision)).sum(axis=1) + sum(
            stack.log_determinant.sum(axis=1) for stack in stacks
        )

    def solve(self, values: Floats) -> Floats:
        pairs = zip(self._stacks, self._blocks, strict=True)
        return _scatter(
            [stack.solve(_gather(values, block)) for stack, block in pairs], self._blocks, self._size
        )

    def inverse_diagonal(self) -> Floats:
        return np.asarray(
            _scatter([stack.inverse_diagonal() for stack in self._stacks], self._blocks, self._size)[0]
        )

    def whiten(self, values: Floats) -> Floats:
        pairs = zip(self._stacks, self._blocks, strict=True)
        return _scatter(
            [stack.whiten(_gather(values, block)) for stack, block in pairs], self._blocks, self._size
        )


def _gather(values: Floats, block: Ints) -> Floats:
    """To models by groups by places by columns."""
    return values[:, :, block].transpose(1, 2, 3, 0)


def _scatter(parts: list[Floats], blocks: list[Ints], size: int) -> Floats:
    values = np.empty((parts[0].shape[3], len(parts[0]), size))
    for part, block in zip(parts, blocks, strict=True):
        values[:, :, block] = part.transpose(3, 0, 1, 2)
    return values
