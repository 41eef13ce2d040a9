"""What every kind of fitter hands on."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntFlag
from typing import Any

import numpy as np
from numpy.typing import NDArray

from akaike.arrays import Bools, Floats, Ints


class Trouble(IntFlag):
    UNCONVERGED = 1
    EXACT = 2  # no residual variation is left
    SEPARATED = 4
    ALIASED = 8
    VARIANCE_AT_ZERO = 16
    SHAPE_AT_LIMIT = 32
    PART_AT_LIMIT = 64  # a further part, such as the zeros' or detection, is certain or vanishes
    RIDGE = 128  # two parameters run off together, while the likelihood levels out


@dataclass(frozen=True)
class Fits:
    """A row for each model, in the layout of its space. What is cheap to recompute has no columns."""

    loglik: Floats
    k: Floats
    trouble: Ints
    parameters: Floats
    information: Floats  # minus the Hessian, with any penalty
    edf: Floats  # of each column of the mean, where there are smooths

    def __len__(self) -> int:
        return len(self.loglik)

    def has(self, trouble: Trouble) -> Bools:
        return np.asarray(self.trouble & int(trouble) != 0)

    @property
    def is_sound(self) -> Bools:
        return ~self.has(Trouble.UNCONVERGED | Trouble.EXACT)

    def has_failed(self, rows: int) -> Bools:
        """A model with a parameter for every row has no maximum to miss."""
        return ~self.is_sound & (self.k < (rows or np.inf))

    def take(self, models: Ints | Bools | slice) -> "Fits":
        return Fits(*(getattr(self, field.name)[models] for field in fields(self)))

    def without_information(self) -> "Fits":
        return replace(self, information=self.information[:, :0, :0].copy())

    def improved(self, models: Ints, others: "Fits") -> "Fits":
        """These fits, with each of `others` in place of that of its model where it is the better one."""
        both = join_shards([self, others])
        owner = np.concatenate([np.arange(len(self)), models])
        return both.take(best_of(owner, both.loglik, both.is_sound))


def bare_fits(loglik: Floats, k: Floats, trouble: Ints, parameters: Floats | None = None) -> Fits:
    nothing = np.zeros((len(loglik), 0))
    parameters = nothing if parameters is None else parameters
    return Fits(loglik, k, trouble, parameters, np.zeros((len(loglik), 0, 0)), nothing)


def no_fits() -> Fits:
    return bare_fits(np.zeros(0), np.zeros(0), np.zeros(0, dtype=np.uint8))


def best_of(owner: Ints, value: Floats, converged: Bools) -> Ints:
    """For each owner, the position of its highest value. One that converged wins a near tie."""
    merit = np.where(np.isfinite(value), value + 0.005 * converged, -np.inf)
    order = np.lexsort((-merit, owner))
    return order[np.flatnonzero(np.diff(owner[order], prepend=-1))]


def join_shards(shards: Sequence[Fits]) -> Fits:
    shards = [shard for shard in shards if len(shard)] or shards[:1]
    if len(shards) == 1:
        return shards[0]
    return Fits(*(_stacked([getattr(shard, field.name) for shard in shards]) for field in fields(Fits)))


def _stacked(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    """Named models differ in size, so the smaller are padded with zeros."""
    widths = np.max([array.shape for array in arrays], axis=0)[1:]
    stacked = np.zeros((sum(map(len, arrays)), *widths), dtype=np.result_type(*arrays[:32]))
    start = 0
    for array in arrays:
        stacked[start : start + len(array), *map(slice, array.shape[1:])] = array
        start += len(array)
    return stacked


def flag(where: Bools, trouble: Trouble) -> Ints:
    return np.where(where, np.uint8(trouble), np.uint8(0))
