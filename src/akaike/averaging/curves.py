"""Averaged predictions along each predictor."""

from dataclasses import fields
from itertools import accumulate, pairwise

import numpy as np

from akaike.arrays import Floats
from akaike.averaging.ensemble import Ensemble
from akaike.averaging.predictions import predict
from akaike.averaging.records import Band, Curve
from akaike.boundary.candidates import Candidates
from akaike.boundary.predictors import Predictor, predictors_of, thinned, typical_rows
from akaike.ranking.records import Ranking

MOST_CURVES = 24
MOST_POINTS = 2000
CURVED_GRID, STRAIGHT_GRID = 81, 25


def averaged_curves(
    candidates: Candidates, ranking: Ranking, ensemble: Ensemble, whole: Ensemble, threads: int = 1
) -> tuple[Curve, ...]:
    """`whole` is the global model alone. All curves are rows of one table, and are averaged at once."""
    predictors = predictors_of(candidates.specs, candidates.table)
    summed = {term.term: term.summed_weight for term in ranking.importance}

    def support(predictor: Predictor) -> float:
        return max(
            (summed[str(term)] for term in candidates.terms if predictor.name in term.columns), default=0
        )

    drawn = sorted(predictors, key=lambda predictor: -round(support(predictor), 9))[:MOST_CURVES]
    grids = [_grid(candidates, predictor) for predictor in drawn]
    spans = [slice(*ends) for ends in pairwise(accumulate(map(len, grids), initial=0))]
    table = typical_rows(candidates.table, predictors, sum(map(len, grids)))
    for predictor, grid, span in zip(drawn, grids, spans, strict=True):
        settings = Predictor(
            predictor.name, table.columns[predictor.name], predictor.is_categorical
        ).settings.copy()
        settings[span] = grid
        table = predictor.set_in(table, settings)
    (averaged, leading), (other, _) = predict(ensemble, table, threads), predict(whole, table)
    shown = thinned(candidates.n, MOST_POINTS)
    observed = candidates.response.observed[shown]
    return tuple(
        Curve(
            p.name,
            p.kind,
            p.levels,
            grid,
            _cut(averaged, span),
            _cut(other, span),
            leading[:, span],
            p.settings[shown],
            observed,
        )
        for p, grid, span in zip(drawn, grids, spans, strict=True)
    )


def _grid(candidates: Candidates, predictor: Predictor) -> Floats:
    if predictor.is_categorical:
        return np.arange(len(predictor.levels), dtype=float)
    parts = [part for term in candidates.terms for part in term.variables if predictor.name in part.columns]
    size = STRAIGHT_GRID if all(part.kind == "name" for part in parts) else CURVED_GRID
    return np.linspace(predictor.settings.min(), predictor.settings.max(), size)


def _cut(band: Band, span: slice) -> Band:
    return Band(*(getattr(band, field.name)[span] for field in fields(band)))
