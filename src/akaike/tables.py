"""The result tables, as plain columns. The workflow writes them as CSV, and `compare` as DataFrames."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from akaike.averaging.records import Averages, Band, Coefficient, Effect
from akaike.checks.records import Checks
from akaike.ranking.records import Ranking
from akaike.resampling.records import Resampling

Columns = dict[str, Any]  # each a list or an array, all of one length


def result_tables(
    ranking: Ranking, checks: Checks, averages: Averages, resampling: Resampling
) -> dict[str, Columns]:
    """By file name. Tables of analyses that did not run are left out."""
    tables = {
        "selection": selection_table(ranking, resampling),
        "importance": importance_table(ranking, resampling),
        "coefficients": coefficients_table(averages.coefficients),
        "effects": effects_table(averages.effects),
        "predictions": predictions_table(averages.predictions),
        "checks": checks_table(checks),
    }
    optional = {
        "tests": tests_table(ranking),
        "sample_size": sample_size_table(resampling),
        "cross_validation": cross_validation_table(resampling),
    }
    return tables | {name: table for name, table in optional.items() if len(next(iter(table.values())))}


def selection_table(ranking: Ranking, resampling: Resampling | None) -> Columns:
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
    if resampling and resampling.selected_share is not None:
        table["selected_share"] = resampling.selected_share
    return table


def importance_table(ranking: Ranking, resampling: Resampling | None) -> Columns:
    table = _columns(ranking.importance, "term", "summed_weight", "models")
    if resampling and resampling.baselines:
        noise = {baseline.term: (baseline.median, baseline.upper) for baseline in resampling.baselines}
        table["noise_median"], table["noise_95"] = np.array(
            [noise.get(t, (np.nan, np.nan)) for t in table["term"]]
        ).T
    return table


def coefficients_table(coefficients: Sequence[Coefficient]) -> Columns:
    return _columns(coefficients, "coefficient", "full", "full_se", "conditional", "conditional_se", "note")


def effects_table(effects: Sequence[Effect]) -> Columns:
    numbers = "estimate", "se", "lower", "upper", "global_estimate", "global_lower", "global_upper"
    table = _columns(effects, "predictor", "start", "end", *numbers, "note")
    return {{"start": "from", "end": "to"}.get(name, name): column for name, column in table.items()}


def predictions_table(band: Band | None) -> Columns:
    return dict(vars(band)) if band else {field.name: [] for field in fields(Band)}


def checks_table(checks: Checks) -> Columns:
    table = _columns(checks.items, "check", "status", "value", "message")
    table["value"] = np.array(table["value"], dtype=float)
    table["message"] = [f"{check.message} {check.config_line}".strip() for check in checks.items]
    return table


def tests_table(ranking: Ranking) -> Columns:
    return _columns(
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
    return _columns(resampling.predictive, "strategy", "rmse", "excess", "excess_se")


def _columns(records: Iterable[object], *names: str) -> Columns:
    return {name: [getattr(record, name) for record in records] for name in names}
