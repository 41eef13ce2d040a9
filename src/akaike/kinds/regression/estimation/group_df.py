"""Degrees of freedom that respect the grouping, by the between-within rule."""

from collections.abc import Collection
from weakref import WeakKeyDictionary

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.estimates import Estimates
from akaike.design.groupings import Grouping, is_nested
from akaike.kinds.regression.blueprint import Blueprint

BETWEEN_SHARE = 0.5  # of a column's sum of squares, above which the groups are its replicates
_between_columns: WeakKeyDictionary[Blueprint, list[Bools]] = WeakKeyDictionary()


def replication(blueprint: Blueprint, estimates: Estimates, columns: Bools) -> tuple[Floats, Floats]:
    """The df, and the number of independent units, behind a quantity that depends on these columns."""
    rows = len(blueprint.matrices)
    df, units = estimates.residual_df.copy(), np.full(len(estimates), float(rows))
    if not blueprint.groupings:
        return df, units
    if blueprint not in _between_columns:
        _between_columns[blueprint] = [_is_between(blueprint, grouping) for grouping in blueprint.groupings]
    between = _between_columns[blueprint]
    active = estimates.active[:, blueprint.slices.mean] & ~blueprint.mean.is_penalised
    for grouping, own in zip(blueprint.groupings, between, strict=True):
        count, counted = grouping.count, own
        for outer, theirs in zip(blueprint.groupings, between, strict=True):
            if outer.count < grouping.count and is_nested(grouping.codes, outer.codes):
                count, counted = min(count, grouping.count - outer.count), counted & ~theirs
        group_df = np.maximum(count - (active & counted).sum(axis=1), 1)
        applies = (active & columns & (own | _has_random_slope(blueprint, grouping))).any(axis=1)
        tighter = applies & (group_df < df)
        df[tighter], units[tighter] = group_df[tighter], count
    return df, units


def interval_rule(
    blueprint: Blueprint, estimates: Estimates, names: Collection[str] | None
) -> tuple[Floats, Floats]:
    """The df of t, and a factor for the standard error.

    Maximum likelihood divides by the number of groups where it should divide by their df. The factor
    undoes that in intervals, while the standard errors that are reported stay those of glmmTMB and lme4.
    """
    columns = np.ones(len(blueprint.mean), bool) if names is None else blueprint.mean.columns_using(names)
    df, units = replication(blueprint, estimates, columns)
    return df, np.sqrt(np.maximum(units / df, 1))


def _is_between(blueprint: Blueprint, grouping: Grouping) -> Bools:
    sizes = np.bincount(grouping.codes)
    shares = [
        np.sum(np.bincount(grouping.codes, column) ** 2 / sizes) / max(column @ column, 1e-300)
        for column in blueprint.matrices.mean.T
    ]
    return np.array(shares) > BETWEEN_SHARE


def _has_random_slope(blueprint: Blueprint, grouping: Grouping) -> Bools:
    slopes = {name for design in grouping.designs for term in design.terms for name in term.columns}
    return blueprint.mean.columns_using(slopes)
