"""Averaged predictions."""

import numpy as np

from akaike.arrays import Floats
from akaike.averaging.combine import Targets, average
from akaike.averaging.ensemble import Ensemble
from akaike.averaging.means import is_loose, means_of, other_parameters
from akaike.averaging.records import Band
from akaike.frame.table import Table
from akaike.kinds.regression.blueprint import Rows
from akaike.kinds.regression.estimation.estimates import Estimates
from akaike.kinds.regression.estimation.group_df import interval_rule
from akaike.parallel import in_parallel, pieces
from akaike.solvers.linalg import CrossProducts

TILE_CELLS = 1 << 19
TILE_ROWS = 8192
CELL_SECONDS = 5e-8
BOUNDLESS = 10  # a standard error on the link scale


def predict(ensemble: Ensemble, table: Table, threads: int = 1) -> tuple[Band, Floats]:
    """The average for each row, and the leading models' own predictions."""
    if not len(table):
        nothing = np.zeros(0)
        return Band(nothing, nothing, nothing, nothing, []), np.zeros((0, 0))
    rows_of = {
        blueprint: blueprint.rows(table) for blueprint in {m.estimates.blueprint for m in ensemble.members}
    }

    def predict_tile(tile: slice) -> tuple[Band, Floats]:
        return average(
            ensemble, lambda estimates: _targets(estimates, rows_of[estimates.blueprint].take(tile))
        )

    tiles = pieces(len(table), min(max(TILE_CELLS // len(ensemble), 32), TILE_ROWS))
    bands, leading = zip(
        *in_parallel(predict_tile, tiles, threads, len(table) * len(ensemble) * CELL_SECONDS), strict=True
    )
    fit, se, lower, upper = np.hstack([[band.fit, band.se, band.lower, band.upper] for band in bands])
    notes = np.array([note for band in bands for note in band.note], dtype=object)
    for column in table.columns.values():
        notes[column.is_missing & np.isnan(fit)] = "withheld: a predictor is missing"
    return Band(fit, se, lower, upper, notes.tolist()), np.hstack(leading)


def _targets(estimates: Estimates, rows: Rows) -> Targets:
    blueprint, link = estimates.blueprint, estimates.blueprint.distribution.link
    mean_part, other_part = blueprint.layout.mean, other_parameters(blueprint)
    centre, mean, slope, others = means_of(blueprint, estimates.parameters, rows)
    link_variance = np.maximum(
        CrossProducts(rows.mean).quadratic(estimates.covariance[:, mean_part, mean_part]), 0
    )
    variance = link_variance * slope * slope
    if others is not None:
        shared = 2 * slope[:, :, None] * (rows.mean @ estimates.covariance[:, mean_part, other_part])
        variance += np.vecdot(shared + others @ estimates.covariance[:, other_part, other_part], others)
        variance = np.maximum(variance, 0)
        inside = np.clip(mean, link.lowest + 1e-150, link.highest - 1e-15)
        centre = link.apply(inside)
        link_variance = variance / link.slope(centre, inside) ** 2
    df, widening = interval_rule(estimates, np.ones(len(blueprint.mean), dtype=bool))
    se = np.sqrt(link_variance) * widening[:, None]
    is_runaway, is_aliased = (
        is_loose(p, rows.mean, mean_part) for p in (estimates.runaway, estimates.aliased)
    )
    if (
        blueprint.distribution.zero_part
    ):  # on the brink of a step in the zero part, the mean could be anything
        is_runaway = is_runaway | (se > BOUNDLESS * blueprint.mean.unit)
    return Targets(mean, variance, link, centre, se, df[:, None], is_runaway, is_aliased)
