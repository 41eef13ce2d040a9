"""How much to resample, and by which method."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from akaike.boundary.candidates import Candidates
from akaike.boundary.replicates import Resamplable, Shortcut
from akaike.resampling.records import Effort

# In seconds of one core, for one analysis.
QUICK = 0.03  # more replicates than the fewest are worth this much
EXACT_BUDGET = 0.1  # beyond it the quadratic approximation takes over, where it can
DOUBTFUL_BUDGET = 1.0  # the same, where the approximation is poor
TOO_SLOW = 30.0


@dataclass(frozen=True)
class Planner:
    exact: float  # seconds for one replicate of the whole selection
    quadratic: float  # infinite where the approximation does not apply
    budget: float
    wanted: int | None

    def effort(self, counts: tuple[int, ...], repeats: float = 1, is_fixed: bool = False) -> Effort:
        """`counts` are the choices under `auto`, most first. Each replicate is `repeats` selections."""
        if self.wanted is not None and not is_fixed:
            counts = (self.wanted,)
        is_exact = self.exact * repeats * counts[-1] <= self.budget or self.exact <= 2 * self.quadratic
        each = (self.exact if is_exact else self.quadratic) * repeats
        if self.wanted is None and each * counts[-1] > TOO_SLOW:
            return Effort("too slow", max(counts[-1], 200 * is_fixed), each * counts[-1])
        count = next((count for count in counts if each * count <= QUICK), counts[-1])
        return Effort("exact" if is_exact else "quadratic", count, each * count)


def planner_for(candidates: Candidates, shortcut: Shortcut | None, wanted: int | None) -> Planner:
    if shortcut and shortcut.is_exact:
        return Planner(shortcut.seconds, np.inf, EXACT_BUDGET, wanted)
    share = 0.5 if candidates.subsets else 1
    each = sum(cast(Resamplable, space).refit_seconds(share) for space in candidates.spaces)
    return Planner(
        each * (len(candidates) if candidates.subsets else 1),
        shortcut.seconds if shortcut else np.inf,
        DOUBTFUL_BUDGET if shortcut and shortcut.is_doubtful else EXACT_BUDGET,
        wanted,
    )
