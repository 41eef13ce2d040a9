"""Sums over groups of rows."""

import numpy as np
import scipy

from akaike.arrays import Bools, Floats, Ints

BETWEEN_SHARE = 0.5  # of a column's sum of squares, above which the groups are its replicates


def summing(codes: Ints, count: int | None = None) -> "scipy.sparse.csr_array":
    """The matrix that sums rows by their codes. Given several sets of codes, a row counts once in each."""
    rows, count = codes.shape[-1], int(codes.max()) + 1 if count is None else count
    places = codes.ravel(), np.arange(codes.size) % rows
    return scipy.sparse.csr_array((np.ones(codes.size), places), shape=(count, rows))


def is_between(columns: Floats, codes: Ints) -> Bools:
    """Which centred columns were measured on the groups, more than on the rows."""
    between = (1 / np.bincount(codes)) @ np.square(summing(codes) @ columns)
    return np.asarray(between > BETWEEN_SHARE * np.square(columns).sum(axis=0))
