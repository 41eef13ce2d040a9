"""Evaluates a formula's expressions on a table. Ingest has already refused what cannot be evaluated."""

from collections.abc import Callable

import numpy as np

from akaike.arrays import Floats
from akaike.formula.structure import COMPARISONS, Expression
from akaike.frame.table import Column, Table

_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "I": np.asarray,
    "log": np.log,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "s": np.asarray,  # the values to be smoothed
}
_OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}


def is_factor(expression: Expression, table: Table) -> bool:
    if expression.kind == "name":
        return table.columns[expression.text].kind == "factor"
    return expression.calls("factor")


def factor(expression: Expression, table: Table) -> Column:
    """The codes and levels of a factor, of `factor(column)` or of a column used as a group."""
    return table.columns[expression.columns[0]]


def numbers(expression: Expression, table: Table, fitted: Table) -> Floats:
    """Rows by columns; only `poly` has several. `scale` and `poly` take their constants from `fitted`."""
    with np.errstate(all="ignore"):
        if not expression.calls("poly"):
            return _vector(expression, table, fitted)[:, None]
        subject, degree, raw = expression.arguments
        values = _vector(subject, table, fitted)
        if raw.text == "1":
            return values[:, None] ** np.arange(1.0, int(degree.text) + 1)
        return _orthogonal_polynomials(values, _vector(subject, fitted, fitted), int(degree.text))


def _vector(expression: Expression, table: Table, fitted: Table) -> Floats:
    if expression.kind == "name":
        values = table.columns[expression.text].values
        assert values is not None
        return values
    if expression.kind == "number":
        return np.full(len(table), float(expression.text))
    if expression.kind == "operator":
        return _operation(expression, table, fitted)
    subject, *options = expression.arguments
    values = _vector(subject, table, fitted)
    if expression.calls("scale"):
        known = values if table is fitted else _vector(subject, fitted, fitted)
        return _scaled(values, known, *(option.text == "1" for option in options))
    values = _FUNCTIONS[expression.text](values)
    return values / np.log(float(options[0].text)) if expression.calls("log") and options else values


def _operation(expression: Expression, table: Table, fitted: Table) -> Floats:
    if expression.arguments[-1].kind == "text":
        column = factor(expression, table)
        assert column.codes is not None
        level = expression.arguments[-1].text
        matches = [(level == other) == (expression.text == "==") for other in column.levels]
        return np.array([*matches, np.nan], dtype=np.float64)[column.codes]
    sides = [_vector(side, table, fitted) for side in expression.arguments]
    if len(sides) == 1:
        return -sides[0] if expression.text == "-" else sides[0]
    result: Floats = _OPERATORS[expression.text](*sides)
    if expression.text in (*COMPARISONS, "^"):  # these can turn NaN into a number
        return np.where(np.isnan(sides[0]) | np.isnan(sides[1]), np.nan, result)
    return result


def _scaled(values: Floats, known: Floats, center: bool = True, scale: bool = True) -> Floats:
    middle = known.mean() if center else 0.0
    spread = np.sqrt(np.square(known - middle).sum() / max(len(known) - 1, 1)) if scale else 1.0
    return np.asarray((values - middle) / spread)


def _orthogonal_polynomials(values: Floats, known: Floats, degree: int) -> Floats:
    """R's `poly`: orthonormal over `known`, by the three-term recurrence."""
    fitted = slice(len(known))
    x = np.concatenate([known, values]) - known.mean()
    previous, current = np.zeros_like(x), np.full_like(x, len(known) ** -0.5)
    columns = []
    for _ in range(degree):
        following = x * current
        for earlier in (current, previous):
            following -= (following[fitted] @ earlier[fitted]) * earlier
        previous, current = current, following / np.linalg.norm(following[fitted])
        columns.append(current[len(known) :])
    return np.column_stack(columns)
