"""How the predictors go together."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from akaike.arrays import Floats
from akaike.formula.smooths import inputs_of
from akaike.formula.structure import Expression
from akaike.frame.records import Frame
from akaike.frame.variables import factor, is_factor, numbers

STRONG = 0.7


def predictor_correlations(frame: Frame) -> tuple[list[str], Floats]:
    """Pearson's, for numbers and two-level factors. Each column enters once, as its first term has it."""
    found: dict[tuple[str, ...], tuple[str, Floats]] = {}
    for part in dict.fromkeys(
        p for spec in frame.specs for f in spec.formulas for p in inputs_of(f.predictors)
    ):
        if part.columns not in found and (values := _values(part, frame)) is not None and np.ptp(values) > 0:
            found[part.columns] = str(_subject(part)), values
    if len(found) < 2:
        return [name for name, _ in found.values()], np.eye(len(found))
    names, columns = zip(*found.values(), strict=True)
    return list(names), np.asarray(np.corrcoef(columns))


def strong_correlations(frame: Frame) -> Iterator[tuple[str, str, float]]:
    """The strongest first."""
    names, matrix = predictor_correlations(frame)
    pairs = [pair for pair in combinations(range(len(names)), 2) if abs(matrix[pair]) >= STRONG]
    for first, second in sorted(pairs, key=lambda pair: -abs(matrix[pair])):
        yield names[first], names[second], float(matrix[first, second])


def _subject(part: Expression) -> Expression:
    return part.arguments[0] if any(map(part.calls, ("poly", "scale", "factor"))) else part


def _values(part: Expression, frame: Frame) -> Floats | None:
    if is_factor(part, frame.table):
        column = factor(part, frame.table)
        return np.asarray(column.codes, dtype=np.float64) if len(column.levels) == 2 else None
    return numbers(_subject(part), frame.table, frame.table)[:, 0]
