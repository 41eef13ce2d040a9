"""Evaluates a formula's expressions on a table. Ingest has already refused what cannot be evaluated."""

from collections.abc import Mapping

import numpy as np

from akaike.arrays import Floats
from akaike.formula.structure import Expression
from akaike.frame.evaluation import Evaluator
from akaike.frame.table import Column, Table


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


def evaluate(
    expression: Expression,
    bound: Mapping[str, Floats],
    table: Table | None = None,
    fitted: Table | None = None,
) -> Floats:
    """The names in `bound` stand for arrays that broadcast with the rows: models by rows, say."""
    given = {name: Column("number", np.asarray(values)) for name, values in bound.items()}
    columns = given if table is None else table.columns | given
    return Evaluator(columns, None if fitted is None else fitted.columns).numbers(expression)


def _vector(expression: Expression, table: Table, fitted: Table) -> Floats:
    values = Evaluator(table.columns, fitted.columns).numbers(expression)
    return values if values.ndim else np.full(len(table), values)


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
