"""Aliased columns, separation and boundaries."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from akaike.arrays import Bools, Floats, Ints, any_of
from akaike.boundary.fits import Trouble, flag
from akaike.design.groupings import group_codes, level_text
from akaike.design.matrix import Design
from akaike.families.base import Derivatives, Mixture
from akaike.formula.structure import Term
from akaike.frame import variables
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import Batch
from akaike.parallel import pieces
from akaike.solvers.linalg import cholesky, weighted_grams

ALIASED_SHARE = 1e-11  # of a column's sum of squares
UNINFORMATIVE = 1e-5  # a row whose outcome the fit is this sure of says nothing about the coefficients
NEGLIGIBLE_DEVIATION = 1e-3
NEGLIGIBLE_THETA = 1e-4
WIDEST_LOG_DISPERSION = 14.0  # standard deviations a million times apart
MOST_CELLS = 1 << 19


def alias_floor(design: Design) -> float:
    return ALIASED_SHARE * len(design.matrix) * design.unit**2


def dependent(design: Design, grams: Floats, columns: Bools) -> Bools:
    """The unpenalised columns that repeat earlier ones, for each model."""
    return cholesky(grams, columns & ~design.is_penalised, alias_floor(design))[1]


def without_aliased(batch: Batch) -> tuple[Batch, Bools]:
    """Drops repeated columns as R does, so that k follows the rank, and says which models had any."""
    blueprint, active = batch.blueprint, batch.active.copy()
    for design, columns, place in parts(blueprint):
        grams = batch.sample.grams(columns)
        # No subset of independent columns is aliased.
        if dependent(design, grams, np.ones(grams.shape[:2], dtype=bool)).any():
            active[:, place] &= ~dependent(design, batch.each(grams), active[:, place])
    return replace(batch, active=active), any_of(active != batch.active)


def parts(blueprint: Blueprint) -> list[tuple[Design, Floats, slice]]:
    predictors = blueprint.predictors.values()
    return [
        (p.design, blueprint.matrices.parts[p.part].columns, p.place) for p in predictors if len(p.design)
    ]


def informative_grams(batch: Batch, parameters: Floats) -> list[Floats]:
    """For each part, X'X over the rows that the fit has not pushed to certainty.

    Coefficients that only those other rows depend on have run off to infinity.
    """
    blueprint, rows = batch.blueprint, batch.blueprint.matrices
    tiles = []
    for tile in pieces(len(batch), MOST_CELLS // len(rows)):
        auxiliary = blueprint.auxiliary(parameters[tile], rows)
        derivatives = batch.take(tile).derivatives(blueprint.eta(parameters[tile], rows), auxiliary)
        if blueprint.response.multipliers is not None:
            derivatives = Derivatives(*(part / blueprint.response.multipliers for part in derivatives))
        unit = blueprint.mean.unit
        is_open = np.abs(derivatives.score) * unit + np.abs(derivatives.weight) * unit**2 > UNINFORMATIVE
        per_part = [is_open] * bool(len(blueprint.mean))
        if blueprint.zero and len(blueprint.zero.design):
            per_part.append(np.abs(auxiliary[-1]) < -np.log(UNINFORMATIVE))
        if blueprint.dispersion:
            per_part.append(is_open & _informs_dispersion(blueprint, auxiliary))
        per_part = [np.broadcast_to(mask, is_open.shape) for mask in per_part]
        tiles.append(
            [
                weighted_grams(x, mask.astype(float))
                for (_, x, _), mask in zip(parts(blueprint), per_part, strict=True)
            ]
        )
    return [np.concatenate(grams) for grams in zip(*tiles, strict=True)]


def _informs_dispersion(blueprint: Blueprint, auxiliary: list[Floats]) -> Bools:
    family, y = blueprint.family, blueprint.response.y
    has_vanished = isinstance(family, Mixture) and family.at_boundary(auxiliary)
    return np.asarray(~(has_vanished | ((y == 0) & (blueprint.distribution.zero_part == "hurdle"))))


def separation(batch: Batch, parameters: Floats) -> Ints:
    blueprint = batch.blueprint
    trouble = np.zeros(len(batch), dtype=np.uint8)
    # A Gaussian mean under a log link runs to zero where the data are negative, as a count's does at zeros.
    is_rescaled_normal = blueprint.family.is_normal and not blueprint.distribution.is_linear
    if blueprint.family.kind == "continuous" and not is_rescaled_normal and not blueprint.zero:
        return trouble
    for (design, _, place), grams in zip(parts(blueprint), informative_grams(batch, parameters), strict=True):
        kind = Trouble.SEPARATED if design is blueprint.mean else Trouble.PART_AT_LIMIT
        trouble |= flag(any_of(dependent(design, grams, batch.active[:, place])), kind)
    return trouble


def separated_levels(blueprint: Blueprint, terms: Sequence[Term]) -> tuple[str, ...]:
    """The levels of these terms, or their combinations, whose responses are all at one end of the range."""
    table, observed = blueprint.table, blueprint.response.observed
    found: list[str] = []
    is_truncated = blueprint.distribution.conditional.lacks_zero and blueprint.family.is_count
    ends = [observed <= is_truncated, *[observed == 1] * (blueprint.distribution.link.highest == 1)]
    is_named = np.zeros(len(table), dtype=bool)
    for term in sorted(terms, key=lambda term: len(term.variables)):
        if not all(variables.is_factor(part, table) for part in term.variables):
            continue
        codes = group_codes(term, table)
        is_certain = np.any([np.bincount(codes, ~end) == 0 for end in ends], axis=0)
        is_new = is_certain & (np.bincount(codes, ~is_named) > 0)
        found += [level_text(term, table, row) for row in np.unique(codes, return_index=True)[1][is_new]]
        is_named |= is_certain[codes]
    return tuple(found)


def boundaries(blueprint: Blueprint, parameters: Floats) -> Ints:
    shape = list(parameters[:, blueprint.slices.shape].T)
    at_limit = np.broadcast_to(blueprint.family.at_boundary(shape), len(parameters))
    trouble = flag(at_limit, Trouble.SHAPE_AT_LIMIT)
    trouble |= flag(is_log_series(blueprint, parameters), Trouble.RIDGE)
    trouble |= flag(_has_collapsed(blueprint, parameters), Trouble.EXACT)
    for root in blueprint.covariance_factors(parameters):
        trouble |= flag(any_of(vanished(blueprint, parameters, root)), Trouble.VARIANCE_AT_ZERO)
    return trouble


def _has_collapsed(blueprint: Blueprint, parameters: Floats) -> Bools:
    """Whether a dispersion formula has shrunk some rows' variance to nothing, about a mean that fits them."""
    predictor, collapsed = blueprint.dispersion, np.zeros(len(parameters), dtype=bool)
    if predictor and predictor.terms and blueprint.family.kind == "continuous":
        columns = blueprint.matrices.parts[predictor.part].columns
        for tile in pieces(len(parameters), MOST_CELLS // len(columns)):
            collapsed[tile] = (
                np.ptp(parameters[tile, predictor.place] @ columns.T, axis=1) > WIDEST_LOG_DISPERSION
            )
    return collapsed


def is_log_series(blueprint: Blueprint, parameters: Floats) -> Bools:
    """Without their zeros, theta and the mean can go to zero together, which leaves Fisher's log series."""
    if not blueprint.distribution.conditional.lacks_zero or blueprint.family.shapes != ("theta",):
        return np.zeros(len(parameters), dtype=bool)
    return blueprint.family.natural(list(parameters[:, blueprint.slices.shape].T))[0] < NEGLIGIBLE_THETA


def vanished(blueprint: Blueprint, parameters: Floats, root: Floats) -> Bools:
    """The random effects that have no variance beyond what they share with earlier ones."""
    scale = np.ones((1, 1))
    if blueprint.family.is_scaled:
        scale = np.exp(parameters[:, blueprint.slices.shape])
        scale /= blueprint.mean.unit if blueprint.distribution.is_linear else 1
    return np.abs(root.diagonal(0, 1, 2)) < NEGLIGIBLE_DEVIATION * np.minimum(scale, 1)
