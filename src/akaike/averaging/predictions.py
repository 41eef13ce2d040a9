"""Averaged predictions."""

from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import cast

import numpy as np

from akaike.averaging.combine import IMPOSSIBLE, average
from akaike.averaging.ensemble import Ensemble, Members
from akaike.averaging.records import Band, Predictions, blank, joined
from akaike.averaging.subject import quantities_of
from akaike.boundary.quantities import Predictive, Quantity, Targets
from akaike.frame.table import Table
from akaike.parallel import in_parallel, pieces

TILE_CELLS = 1 << 19
TILE_ROWS = 8192
CELL_SECONDS = 5e-8


def predict(ensemble: Ensemble, table: Table, confidence: float, threads: int = 1) -> tuple[Predictions, ...]:
    """Of each quantity, but for any after the first that is empty in every row."""
    found: list[Predictions] = []
    for name, same in groupby(quantities_of(ensemble), lambda quantity: quantity.name):
        quantities = [quantity for quantity in same if not quantity.is_relative]
        bands = tuple(_band(ensemble.offering(q), q, table, confidence, threads) for q in quantities)
        if bands and (not found or np.isfinite(bands[0].fit).any()):
            found.append(Predictions(name, tuple(quantity.level for quantity in quantities), bands))
    return tuple(found)


def _band(ensemble: Ensemble, quantity: Quantity, table: Table, confidence: float, threads: int) -> Band:
    if not len(table):
        return blank(0)
    rows_of = {space: cast(Predictive, space).rows(table) for space in {m.space for m in ensemble.members}}
    observed = cast(Predictive, ensemble.members[0].space).observed(quantity)
    reach = np.inf if observed is None else float(np.ptp(observed))

    def targets(members: Members, tile: slice) -> Targets:
        space, own = cast(Predictive, members.space), members.own(quantity) or quantity
        return space.predict(own, members.estimates, rows_of[space].take(tile))

    def predict_tile(tile: slice) -> Band:
        votes = [m.votes(partial(targets, tile=tile)) for m in ensemble.members]
        return average(votes, ensemble.pooled and targets(ensemble.pooled, tile), confidence, reach)

    tiles = pieces(len(table), min(max(TILE_CELLS // len(ensemble), 32), TILE_ROWS))
    band = joined(list(in_parallel(predict_tile, tiles, threads, len(table) * len(ensemble) * CELL_SECONDS)))
    notes = np.array(band.note, dtype=object)
    is_unknown = notes == IMPOSSIBLE
    for name, column in table.columns.items():
        if name in ensemble.members[0].space.table.columns:
            notes[column.is_missing & is_unknown] = "withheld: a predictor is missing"
    return replace(band, note=notes.tolist())
