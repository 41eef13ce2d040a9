"""The tables of the ranking, and of the checks and resampling that test it."""

from collections.abc import Mapping

import numpy as np

from akaike.arrays import Floats
from akaike.checks.records import Checks
from akaike.ranking.records import Ranking
from akaike.repairs.records import Search
from akaike.resampling.records import Resampling
from akaike.tables.columns import Columns, columns_of


def selection_table(ranking: Ranking, resampling: Resampling | None, r2: Floats | None = None) -> Columns:
    selection, count = ranking.selection, len(ranking.selection.index)
    is_whole = np.all(selection.k == np.round(selection.k))
    table = {
        "model": selection.model,
        "terms": selection.terms,
        "family": selection.family,
        "n": np.full(count, ranking.n),
        "k": selection.k.astype(int) if is_whole else selection.k,
        "loglik": selection.loglik,
        "criterion": [ranking.criterion] * count,
        "score": selection.score,
        "delta": selection.delta,
        "weight": selection.weight,
        "cumulative_weight": selection.cumulative_weight,
        "evidence_ratio": selection.evidence_ratio,
        "status": selection.status,
        "support": selection.support,
        "simpler_model": np.array([*selection.model, ""], dtype=object)[selection.simpler].tolist(),
    }
    if r2 is not None:
        table["r2"] = np.append(r2, np.full(count - len(r2), np.nan))
    if resampling and resampling.selected_share is not None:
        table["selected_share"] = resampling.selected_share
    return table


def importance_table(
    ranking: Ranking, resampling: Resampling | None, supported: Mapping[str, bool]
) -> Columns:
    table = columns_of(ranking.importance, "term", "summed_weight", "models")
    table["supported"] = np.array([supported.get(term, False) for term in table["term"]], dtype=bool)
    table |= columns_of(ranking.importance, "p_value")
    if resampling and resampling.baselines:
        noise = {baseline.term: (baseline.median, baseline.upper) for baseline in resampling.baselines}
        table["noise_median"], table["noise_95"] = np.array(
            [noise.get(t, (np.nan, np.nan)) for t in table["term"]]
        ).T
    return table


def checks_table(checks: Checks) -> Columns:
    table = columns_of(checks.items, "check", "status", "value", "message")
    table["value"] = np.array(table["value"], dtype=float)
    table["message"] = [f"{check.message} {check.config_line}".strip() for check in checks.items]
    return table


def tests_table(ranking: Ranking) -> Columns:
    return columns_of(
        ranking.tests, "simpler", "fuller", "statistic", "df", "test", "test_statistic", "p_value"
    )


def sample_size_table(resampling: Resampling) -> Columns:
    if (curves := resampling.sample_sizes) is None:
        return {name: [] for name in ("n", "model", "weight", "lower", "upper")}
    return {
        "n": np.repeat(curves.sizes, len(curves.models)),
        "model": list(curves.models) * len(curves.sizes),
        **{name: getattr(curves, name).ravel() for name in ("weight", "lower", "upper")},
    }


def cross_validation_table(resampling: Resampling) -> Columns:
    return columns_of(resampling.predictive, "strategy", "rmse", "excess", "excess_se")


def repairs_table(search: Search, may_adopt: bool) -> Columns:
    return {
        "problem": [repair.problem.words for repair in search.tried],
        **columns_of(search.tried, "setting", "gain"),
        "adopted": np.array([repair.adopted and may_adopt for repair in search.tried], dtype=bool),
        **columns_of(search.tried, "change"),
    }
