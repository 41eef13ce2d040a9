"""How much to resample, and by which method."""

from dataclasses import dataclass

import numpy as np

from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits, Trouble
from akaike.design.subsets import Subsets
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.cost import NANOSECOND, fit_seconds
from akaike.resampling.records import Effort

# In seconds of one core, for one analysis.
QUICK = 0.03  # more replicates than the fewest are worth this much
EXACT_BUDGET = 0.1  # beyond it the quadratic approximation takes over, where it can
FEW_GROUPS_BUDGET = 8.0  # the approximation is at its worst with few groups
TOO_SLOW = 30.0
FEW_GROUPS = 20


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


def planner_for(
    candidates: Candidates, global_fit: Fits, holds_every_term: bool, wanted: int | None
) -> Planner:
    count, blueprint = len(candidates), candidates.blueprints[0]
    if not candidates.subsets:
        exact = sum(fit_seconds(blueprint, 1) for blueprint in candidates.blueprints)
        return Planner(exact, np.inf, EXACT_BUDGET, wanted)
    doubling = _doubling_seconds(candidates.subsets, blueprint) + fit_seconds(blueprint, 1)
    if blueprint.is_least_squares:
        return Planner(doubling, np.inf, EXACT_BUDGET, wanted)
    # Wald's statistic collapses under separation, and means nothing for a penalised term.
    is_quadratic = holds_every_term and not global_fit.has(Trouble.SEPARATED | Trouble.ALIASED)[0]
    has_few_groups = any(grouping.count < FEW_GROUPS for grouping in blueprint.groupings)
    return Planner(
        count * fit_seconds(blueprint, 0.5),
        doubling if is_quadratic and not blueprint.mean.splines else np.inf,
        FEW_GROUPS_BUDGET if has_few_groups else EXACT_BUDGET,
        wanted,
    )


def _doubling_seconds(subsets: Subsets, blueprint: Blueprint) -> float:
    """Each subset costs the square of the columns that are still to come when it is born."""
    widths = blueprint.mean.widths[subsets.kept :]
    to_come = 1 + np.cumsum(widths[::-1])[::-1]
    return NANOSECOND * (5 * len(subsets) + float(np.dot(subsets.births, (widths + 1) * to_come**2)))
