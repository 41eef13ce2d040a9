"""Whether the winner would win again: on bootstrap samples, on subsamples, and without each site or year."""

from typing import NamedTuple, cast

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.candidates import Candidates
from akaike.boundary.replicates import Replicates, Resamplable, Sample, Units
from akaike.design.groupings import is_nested
from akaike.frame.table import Column
from akaike.ranking.criteria import akaike_weights
from akaike.resampling.records import Effort, LeftOut, SampleSizes
from akaike.resampling.reselection import MOST_COPIED, MOST_REPLICATES, Reselection

LEADING_MODELS = 4
SHARES = (0.125, 0.25, 0.4, 0.6, 0.8)
FEWEST_STRATA, MOST_STRATA = 3, 60


class Stratum(NamedTuple):
    column: str
    level: str
    rows: Bools


def outermost_units(candidates: Candidates) -> list[Units]:
    """Those within no other, the most numerous first."""
    every = {units.name: units for space in candidates.spaces for units in cast(Resamplable, space).units()}
    outer = [
        units
        for units in every.values()
        if not any(
            other.size < units.size and is_nested(units.codes, other.codes) for other in every.values()
        )
    ]
    return sorted(outer, key=lambda units: (-units.size, units.name))


def weighted(selection: Reselection, weights: Floats, units: Ints | None = None) -> Replicates:
    return Replicates(Sample(selection.candidates.response.y[None], weights), units)


def selected_shares(selection: Reselection, effort: Effort, units: Ints | None) -> Floats:
    """In the order of the selection table. Whole `units` are drawn, if there are any."""
    codes = np.arange(len(selection.candidates.table)) if units is None else units
    count = int(codes.max()) + 1

    def winners(_: int, part: slice) -> Ints:
        size = part.stop - part.start
        drawn = (
            selection.rng(2, part.start).integers(count, size=(size, count))
            + count * np.arange(size)[:, None]
        )
        times = np.bincount(drawn.ravel(), minlength=size * count).reshape(size, count)
        scores = selection.scores(weighted(selection, times[:, codes].astype(float), units), effort)
        return np.asarray(scores.argmin(axis=0)[np.isfinite(scores.min(axis=0))])

    most = MOST_REPLICATES if units is None else MOST_COPIED
    wins = np.concatenate(selection.in_pieces("bootstrap", winners, 1, effort, most)[0])
    table = selection.ranking.selection
    shares = np.bincount(wins, minlength=len(selection.candidates))[table.index] / len(wins)
    return np.where(np.isnan(table.weight), np.nan, shares)


def subsample_sizes(selection: Reselection) -> list[int]:
    """Large enough for the leading models to be ranked."""
    table, n = selection.ranking.selection, selection.candidates.n
    fewest = max(table.k[: min(LEADING_MODELS, selection.ranking.ranked)].max(), selection.whole.fit.k[0]) + 3
    return sorted({size for share in SHARES if fewest <= (size := round(share * n)) < n})


def weights_by_size(selection: Reselection, effort: Effort) -> SampleSizes:
    table, n = selection.ranking.selection, selection.candidates.n
    leading, sizes = slice(min(LEADING_MODELS, selection.ranking.ranked)), subsample_sizes(selection)

    whole_units = [units.codes for units in outermost_units(selection.candidates) if not units.may_split]
    codes = whole_units[0] if whole_units else np.arange(len(selection.candidates.table))
    count = int(codes.max()) + 1

    def leading_weights(job: int, part: slice) -> Floats:
        first = np.arange(count) < round(sizes[job] * count / n)
        drawn = np.broadcast_to(first, (part.stop - part.start, count))
        chosen = selection.rng(3, job, part.start).permuted(drawn, axis=1)[:, codes].astype(float)
        return akaike_weights(selection.scores(weighted(selection, chosen), effort))[table.index[leading]]

    whole = np.broadcast_to(table.weight[leading], (3, leading.stop))
    found = {}
    for size, parts in zip(
        sizes,
        selection.in_pieces("sample sizes", leading_weights, len(sizes), effort),
        strict=True,
    ):
        weights = np.hstack(parts)
        if (weights := weights[:, np.isfinite(weights[0])]).size:
            found[size] = np.vstack([weights.mean(axis=1), np.quantile(weights, [0.1, 0.9], axis=1)])
    summaries = np.stack([*found.values(), whole], axis=1)
    return SampleSizes(np.array([*found, n]), tuple(table.model[leading]), *summaries)


def strata(candidates: Candidates, columns: dict[str, Column]) -> list[Stratum]:
    """The levels of the site and year columns that ingest found, and of the outermost random effects."""
    found = {u.column: candidates.table.columns[u.column] for u in outermost_units(candidates) if u.column}
    found = {
        name: column for name, column in found.items() if FEWEST_STRATA <= len(column.levels) <= MOST_STRATA
    }
    every = [
        Stratum(name, level, np.asarray(column.codes == code))
        for name, column in (found | columns).items()
        for code, level in enumerate(column.levels)
    ]
    return [stratum for stratum in every if stratum.rows.any() and not stratum.rows.all()]


def without_each(selection: Reselection, effort: Effort, levels: list[Stratum]) -> tuple[LeftOut, ...]:
    chosen = int(selection.ranking.selection.index[0])

    def outcomes(_: int, part: slice) -> list[LeftOut]:
        kept = np.array([~stratum.rows for stratum in levels[part]], dtype=float)
        weights = akaike_weights(selection.scores(weighted(selection, kept), effort))
        best = weights.argmax(axis=0)
        rows = zip(
            levels[part], selection.candidates.names(best), weights[chosen].tolist(), best, strict=True
        )
        return [
            LeftOut(s.column, s.level, name, weight, bool(b == chosen))
            for s, name, weight, b in rows
            if weight >= 0
        ]

    return tuple(row for rows in selection.in_pieces("leaving out", outcomes, 1, effort)[0] for row in rows)
