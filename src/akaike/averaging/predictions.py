"""Averaged predictions."""

from typing import cast

import numpy as np

from akaike.arrays import Floats
from akaike.averaging.combine import average
from akaike.averaging.ensemble import Ensemble
from akaike.averaging.records import Band
from akaike.boundary.quantities import Predictive
from akaike.frame.table import Table
from akaike.parallel import in_parallel, pieces

TILE_CELLS = 1 << 19
TILE_ROWS = 8192
CELL_SECONDS = 5e-8


def predict(ensemble: Ensemble, table: Table, threads: int = 1) -> tuple[Band, Floats]:
    """The average for each row, and the leading models' own predictions."""
    if not len(table):
        nothing = np.zeros(0)
        return Band(nothing, nothing, nothing, nothing, []), np.zeros((0, 0))
    rows_of = {space: cast(Predictive, space).rows(table) for space in {m.space for m in ensemble.members}}

    def predict_tile(tile: slice) -> tuple[Band, Floats]:
        return average(ensemble, lambda s, e: s.predict(s.quantities[0], e, rows_of[s].take(tile)))

    tiles = pieces(len(table), min(max(TILE_CELLS // len(ensemble), 32), TILE_ROWS))
    bands, leading = zip(
        *in_parallel(predict_tile, tiles, threads, len(table) * len(ensemble) * CELL_SECONDS), strict=True
    )
    fit, se, lower, upper = np.hstack([[band.fit, band.se, band.lower, band.upper] for band in bands])
    notes = np.array([note for band in bands for note in band.note], dtype=object)
    for column in table.columns.values():
        notes[column.is_missing & np.isnan(fit)] = "withheld: a predictor is missing"
    return Band(fit, se, lower, upper, notes.tolist()), np.hstack(leading)
