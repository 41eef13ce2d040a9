"""Room for long columns. NumPy itself asks for huge pages, which virtual machines are slow to give."""

import mmap
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from akaike.arrays import Ints

_HUGE_FROM = 1 << 22  # bytes


def unfilled(length: int, dtype: DTypeLike = float) -> NDArray[Any]:
    size = length * np.dtype(dtype).itemsize
    if size < _HUGE_FROM:
        return np.empty(length, dtype)
    return np.frombuffer(mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE), dtype)


def gathered(values: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """`values[rows]`. Checking the bounds would make NumPy fill a copy first."""
    return values.take(rows, out=unfilled(len(rows), values.dtype), mode="wrap")
