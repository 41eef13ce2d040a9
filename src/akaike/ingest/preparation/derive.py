"""Columns that are worked out from others."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.config.problems import shown
from akaike.errors import AkaikeError
from akaike.formula.functions import any_value, gives_truth
from akaike.formula.scope import Scope
from akaike.formula.spec import Use
from akaike.formula.structure import Expression
from akaike.formula.syntax import number, parse_tree, walk
from akaike.frame.evaluation import Evaluator
from akaike.frame.table import Column, Table
from akaike.ingest.preparation.prepared import Located, Prepared, made_column
from akaike.ingest.sources.cells import Cells, Numbers, Texts
from akaike.ingest.uses import expression_uses
from akaike.ingest.validation import check_finite


def parse(text: str, table: Prepared) -> Expression:
    """As a whole entry, `factor(x)` makes levels of numbers."""
    tree, scope = parse_tree(text), Scope(headers=table.header.names)
    is_factor = (tree.calls("factor") or tree.calls("as.factor")) and len(tree.arguments) == 1
    expression = any_value(tree.arguments[0] if is_factor else tree, scope)
    if unknown := [name for name in expression.columns if len(table.header.find(name)) != 1]:
        hint = " A text goes in quotes." * any(sign in text for sign in ("==", "!=", "ifelse"))
        raise AkaikeError(*(table.not_found(name) + hint for name in unknown[:20]))
    expression = with_fixed_scales(expression, table)
    return Expression("call", "factor", (expression,)) if is_factor else expression


def with_fixed_scales(node: Expression, table: Prepared) -> Expression:
    """Takes the constants of each `scale()` from these rows, so that later rows share them."""
    node = replace(node, arguments=tuple(with_fixed_scales(part, table) for part in node.arguments))
    if not node.calls("scale"):
        return node
    middle, spread = map(number, Evaluator(inputs(node, table)).scaling(node))
    return Expression("operator", "/", (Expression("operator", "-", (node.arguments[0], middle)), spread))


def derived(table: Prepared, name: str, expression: Expression) -> Prepared:
    """It takes the place of a column with just that name."""
    same = [index for index, other in enumerate(table.header.names) if other == name]
    return table.with_columns([(name, _Derived(table, expression))], without=same)


def inputs(expression: Expression, table: Prepared) -> dict[str, Column]:
    return {name: read_input(name, use, table) for name, use in expression_uses(expression).items()}


def read_input(name: str, use: Use, table: Prepared) -> Column:
    """Reads as a model would, but needs less: a cell that is only compared with a text can hold anything."""
    if use == Use.LEVELS and (levels := table.listed_levels(name)):
        with suppress(AkaikeError):  # the list need not name the levels that are filtered out
            return table.column(name, use, levels)
    try:
        return table.column(name, use)
    except AkaikeError:
        if use != Use.LEVELS:
            raise
        return table.as_labels(name)


class _Derived:
    """Keeps its last result, or a chain of entries would work out the first one again and again."""

    def __init__(self, table: Prepared, expression: Expression) -> None:
        self.table, self.expression = table, expression
        self.last: tuple[Ints | None, Table, Column] | None = None

    def __call__(self, name: str, rows: Ints | None, use: Use) -> Located:
        if self.last is None or self.last[0] is not rows:
            table = self.table.take(rows)
            self.last = rows, table.rows, self._column(name, table)
        _, places, column = self.last
        is_truth = gives_truth(self.expression) and not use & (Use.NUMBERS | Use.RESPONSE)
        return Located(made_column(name, _cells(column, is_truth), places))

    def _column(self, name: str, table: Prepared) -> Column:
        is_factor = self.expression.calls("factor")
        expression = self.expression.arguments[0] if is_factor else self.expression
        columns = inputs(self.expression, table)
        try:
            column = Evaluator(columns).column(expression)
        except AkaikeError as error:
            raise AkaikeError(f"In the column {shown(name)}: {error}") from None
        if not columns:
            column = column.repeated(len(table))
        if column.values is not None:
            _check_defined(expression, column.values, replace(table.rows, columns=columns))
        return column.as_factor() if is_factor else column


def _check_defined(expression: Expression, values: Floats, table: Table) -> None:
    if not np.isfinite(values).all():
        may_be_missing = Expression("constant", "NA") in walk(expression)
        doubtful = table.take(np.flatnonzero(np.isinf(values) if may_be_missing else ~np.isfinite(values)))
        check_finite(expression, doubtful, doubtful)


def _cells(column: Column, is_truth: bool) -> Cells:
    if column.kind == "number" and column.values is not None and not is_truth:
        return Numbers(column.values)
    factor = column.as_factor()
    assert factor.codes is not None
    if is_truth:
        return Texts(
            factor.codes + 1, ["", *("FALSE" if level == "0" else "TRUE" for level in factor.levels)]
        )
    are_numbers = all(level.lstrip("-").replace(".", "", 1).isdecimal() for level in factor.levels)
    order = tuple(sorted(factor.levels, key=float)) if are_numbers else None
    return Texts(factor.codes + 1, ["", *factor.levels], ".", order=order)
