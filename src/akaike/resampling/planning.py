"""How much to resample. Costs are estimated from the size of the job and never timed, so that runs repeat."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from akaike.design.blueprint import Blueprint
from akaike.design.candidates import Candidates
from akaike.design.groupings import is_nested
from akaike.design.subsets import Subsets
from akaike.fitting.records import Fits, Trouble
from akaike.resampling.records import Effort

# In seconds of one core, for one analysis.
QUICK = 0.05  # more replicates than the fewest are worth this much
EXACT_BUDGET = 0.25  # beyond it the quadratic approximation takes over, where it can
FEW_GROUPS_BUDGET = 8.0  # the approximation is at its worst with few groups
TOO_SLOW = 30.0
FEW_GROUPS = 20
NANOSECOND = 1e-9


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
        return Effort("exact" if is_exact else "quadratic", count)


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


def fit_seconds(blueprint: Blueprint, share: float) -> float:
    """One warm-started fit within a batch, for a model with this share of the smooths."""
    rows, columns, layout = len(blueprint.fitted), len(blueprint.mean), blueprint.layout
    has_zero_part = bool(blueprint.distribution.zero_part)
    kernel = (
        2.0 * blueprint.family.cost + 20 * has_zero_part + 15 * (not blueprint.distribution.has_default_link)
    )
    sides, gram = len(blueprint.family.shapes) + has_zero_part, 1.5 + 0.025 * columns**2
    if blueprint.is_least_squares:
        return NANOSECOND * rows * (25 + gram)
    if not blueprint.groupings and not blueprint.mean.splines:
        return NANOSECOND * 4.5 * (rows * (kernel * (1 + sides + sides**2) + gram) + 12 * layout.size**2)
    sizes = sorted(grouping.count * grouping.matrix.shape[1] for grouping in blueprint.groupings)
    is_hierarchy = all(
        is_nested(a.codes, b.codes) or is_nested(b.codes, a.codes)
        for a, b in combinations(blueprint.groupings, 2)
    )
    border = (0 if is_hierarchy else sum(sizes[:-1])) + share * columns * bool(blueprint.mean.splines)
    per_row = kernel * (5 + 2 * sides) + 25 * len(sizes) + 2.5 * gram * bool(blueprint.mean.splines)
    algebra = 250.0 * sum(sizes) * (len(sizes) > 1 or layout.random.stop - layout.random.start > 1)
    algebra += border**2 * (120 + 0.8 * (border + sum(sizes)))
    outer = layout.size - columns * bool(blueprint.mean.splines)
    return NANOSECOND * (12 + 2 * outer) * (rows * per_row + algebra)
