"""Names for array types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def any_of(flags: Bools) -> Bools:
    """For each row, whether it has any."""
    return np.asarray(flags.any(axis=1))
