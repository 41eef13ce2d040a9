"""How long a fit takes, estimated from its size and never timed, so that runs repeat exactly."""

from itertools import combinations

from akaike.design.groupings import is_nested
from akaike.kinds.regression.blueprint import Blueprint

NANOSECOND = 1e-9


def fit_seconds(blueprint: Blueprint, share: float, is_rough: bool = False) -> float:
    """One warm-started fit within a batch, for a model with this share of the smooths."""
    rows, columns, slices = len(blueprint.matrices), len(blueprint.mean), blueprint.slices
    has_zero_part = bool(blueprint.distribution.zero_part)
    kernel = (
        2.0
        * blueprint.distribution.conditional.cost
        * (1 + 2 * bool(blueprint.dispersion and blueprint.family.has_normaliser))
        + 20 * has_zero_part
        + 15 * (not blueprint.distribution.has_default_link)
    )
    auxiliary, gram = len(blueprint.family.shapes) + has_zero_part, 1.5 + 0.025 * columns**2
    if blueprint.is_least_squares:
        return NANOSECOND * rows * (25 + gram)
    if not blueprint.groupings and not blueprint.mean.splines:
        return (
            NANOSECOND * 4.5 * (rows * (kernel * (1 + auxiliary + auxiliary**2) + gram) + 12 * slices.size**2)
        )
    sizes = sorted(grouping.count * grouping.matrix.shape[1] for grouping in blueprint.groupings)
    is_hierarchy = all(
        is_nested(a.codes, b.codes) or is_nested(b.codes, a.codes)
        for a, b in combinations(blueprint.groupings, 2)
    )
    border = (0 if is_hierarchy else sum(sizes[:-1])) + share * columns * bool(blueprint.mean.splines)
    per_row = (
        kernel * (5 - 2 * is_rough + 2 * auxiliary)
        + 25 * len(sizes)
        + 2.5 * gram * bool(blueprint.mean.splines)
    )
    nodes = blueprint.integrates_exactly(is_rough) * (13 if is_rough else 25)
    per_row += nodes * (kernel * (1 + 2 * auxiliary) + 8)
    algebra = 250.0 * sum(sizes) * (len(sizes) > 1 or slices.random.stop - slices.random.start > 1)
    algebra += border**2 * (100 + 0.12 * (border + sum(sizes)))
    outer = slices.size - columns * bool(blueprint.mean.splines)
    differences = 0 if is_rough and not blueprint.mean.splines else 2 * outer
    return NANOSECOND * (12 + differences) * (rows * per_row + algebra)
