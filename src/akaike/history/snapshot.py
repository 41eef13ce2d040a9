"""The little that must be kept of a run to say how the next one differs."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from akaike.averaging.records import Averages, Effect
from akaike.checks.records import Checks
from akaike.formula.spec import ModelSpec
from akaike.frame.records import Frame
from akaike.history.rows import row_marks
from akaike.ranking.records import Ranking

KEPT_MODELS = 20
_SEVERITY = ("pass", "note", "fail")


@dataclass(frozen=True)
class Causes:
    """All that can make results change."""

    data: dict[str, str]
    config: dict[str, Any]
    software: dict[str, str]


@dataclass(frozen=True)
class Snapshot:
    """Plain JSON values, stored as they are: the fields are the history's format."""

    results: str  # a hash of everything below, the causes apart, and of the result tables
    data: dict[str, str]
    config: dict[str, Any]
    software: dict[str, str]
    response: str
    columns: list[str]
    rows: int
    row_marks: str
    levels: dict[str, list[str]]
    all_subsets: bool
    candidates: int
    members: dict[str, str]  # each named model's specification, or the terms of the global model
    criterion: str
    weights: dict[str, float]  # the leading models, best first
    summed_weights: dict[str, float]
    effects: list[dict[str, Any]]
    checks: dict[str, str]


def take_snapshot(
    frame: Frame,
    ranking: Ranking,
    checks: Checks,
    averages: Averages,
    causes: Causes,
    tables: Iterable[bytes],
) -> Snapshot:
    selection = ranking.selection
    leading = range(min(KEPT_MODELS, ranking.ranked))
    worst_last = sorted(checks.items, key=lambda check: _SEVERITY.index(check.status))
    facts: dict[str, Any] = {
        "response": averages.response,
        "columns": sorted(frame.table.columns),
        "rows": len(frame.table),
        "row_marks": row_marks(frame.table),
        "levels": {
            name: list(column.levels) for name, column in frame.table.columns.items() if column.levels
        },
        "all_subsets": ranking.is_all_subsets,
        "candidates": int(ranking.candidates),
        "members": _members(ranking.settlement.specs, ranking.is_all_subsets),
        "criterion": ranking.criterion,
        "weights": {selection.model[row]: float(selection.weight[row]) for row in leading},
        "summed_weights": {
            term.term: float(term.summed_weight) for term in ranking.importance if ranking.is_all_subsets
        },
        "effects": _effects(averages),
        "checks": {check.check: check.status for check in worst_last},
    }
    results = hashlib.sha256(b"".join([repr(facts).encode(), *tables])).hexdigest()
    return Snapshot(results, causes.data, causes.config, causes.software, **facts)


def _members(specs: tuple[ModelSpec, ...], all_subsets: bool) -> dict[str, str]:
    if all_subsets:
        return {str(term): "" for term in specs[0].terms}
    return {spec.name: _specification(spec) for spec in specs}


def _specification(spec: ModelSpec) -> str:
    others = [f"{name} {value}" for name, value in (spec.parts | spec.options).items()]
    return f"{spec.formula} ({', '.join(filter(None, [spec.family, spec.link, *others]))})"


def _effects(averages: Averages) -> list[dict[str, Any]]:
    def finite(number: float) -> float | None:
        return float(number) if math.isfinite(number) else None

    def outcome(effect: Effect) -> str:
        return f"{effect.outcome.name} {effect.outcome.level}".strip()

    has_several = len(set(map(outcome, averages.effects))) > 1  # such as occupancy and detection
    return [
        {
            "predictor": effect.predictor,
            **({"outcome": outcome(effect)} if has_several else {}),
            "from": effect.start,
            "to": effect.end,
            "levels": effect.span == "levels",
            "estimate": finite(effect.estimate),
            "lower": finite(effect.lower),
            "upper": finite(effect.upper),
        }
        for effect in averages.effects
    ]
