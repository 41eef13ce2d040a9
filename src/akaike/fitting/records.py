"""What fitting hands on."""

from dataclasses import dataclass

import numpy as np

from akaike.arrays import Ints
from akaike.boundary.fits import Fits
from akaike.fitting.settling import Settlement


@dataclass(frozen=True)
class Shard:
    settlement: Settlement  # the same in every shard
    fits: Fits


@dataclass(frozen=True)
class Restarts:
    """The fits that a restart improved. The ranking keeps them, so that no later job repeats the work."""

    index: Ints
    fits: Fits

    @classmethod
    def between(cls, before: Fits, after: Fits) -> "Restarts":
        if after is before:
            return cls(np.zeros(0, dtype=np.intp), after.take(slice(0)))
        index = np.flatnonzero((after.loglik != before.loglik) | (after.trouble != before.trouble))
        return cls(index, after.take(index))

    def applied_to(self, fits: Fits) -> Fits:
        return fits.improved(self.index, self.fits) if len(self.index) else fits
