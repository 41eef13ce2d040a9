"""Work in fixed pieces, so that results never depend on the number of cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from akaike.processes import can_fork, in_processes

WORTH_A_PROCESS = 0.3  # seconds

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def pieces(count: int, size: int) -> list[slice]:
    """Nearly equal slices of at most `size`."""
    number = -(-count // max(size, 1))
    return [slice(count * i // number, count * (i + 1) // number) for i in range(number)]


def in_parallel(
    work: Callable[[Piece], Result], items: Sequence[Piece], threads: int, seconds: float = 0
) -> Iterator[Result]:
    """In order. Work of many `seconds` repays processes, which unlike threads never wait for each other."""
    if threads < 2 or len(items) < 2:
        yield from map(work, items)
    elif seconds > WORTH_A_PROCESS and can_fork():
        yield from in_processes(work, items, threads)
    else:
        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(np.errstate(all="ignore")(work), items)


@contextmanager
def numerics() -> Iterator[None]:
    """One BLAS thread, since more would change the order of sums, and no warnings from trial steps."""
    with _libraries().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
        yield


@cache
def _libraries() -> ThreadpoolController:
    # Once glibc has freed one large block, it keeps smaller ones instead of faulting them in again and again.
    np.empty(30 << 20, dtype=np.uint8)
    return ThreadpoolController()
