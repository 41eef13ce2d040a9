"""Decides which rows a filter keeps."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.errors import AkaikeError
from akaike.formula.functions import any_value, gives_truth
from akaike.formula.scope import Scope
from akaike.formula.spec import Use
from akaike.formula.structure import Expression
from akaike.formula.syntax import is_operation, parse_tree, walk
from akaike.frame.evaluation import Evaluator
from akaike.frame.filters import FILE, LINE
from akaike.ingest.preparation.derive import inputs, parse
from akaike.ingest.preparation.prepared import Located, Prepared, made_column
from akaike.ingest.sources.cells import Numbers, Texts
from akaike.ingest.uses import compared_texts
from akaike.ingest.validation import absent_levels


@dataclass(frozen=True)
class Outcome:
    kept: Ints
    undecided: Ints  # the filter is missing in these
    absent: list[str]  # levels that it names and no row has


def filtered(text: str, table: Prepared) -> Outcome:
    """The parts between `&` are taken in turn, so a bad cell matters only in a row that the rest keep."""
    table = _with_places(table, text)
    waiting = list(_conditions(parse(text, table)))
    absent = [level for condition in waiting for level in _absent(condition, table)]
    rows, is_undecided, left = np.arange(len(table)), np.zeros(len(table), dtype=bool), table
    while waiting and len(rows):
        is_kept, failed = np.ones(len(rows), dtype=bool), {}
        for condition in waiting:
            try:
                truths = _truths(condition, left)
            except AkaikeError as error:
                failed[condition] = error
            else:
                is_kept &= truths != 0
                is_undecided[rows[np.isnan(truths)]] = True
        if failed and is_kept.all():
            raise next(iter(failed.values()))
        rows, waiting = rows[is_kept], list(failed)
        left = table.take(rows) if waiting else left
    return Outcome(rows[~is_undecided[rows]], rows[is_undecided[rows]], absent)


def removed_anyway(table: Prepared) -> Bools:
    """The rows that the filter rules out by the columns that this table already has."""
    settings, is_removed = table.settings, np.zeros(len(table), dtype=bool)
    table = _with_places(table, settings.filter or "")
    with suppress(AkaikeError):  # `filtered` reports any fault
        whole = any_value(parse_tree(settings.filter or "TRUE"), Scope(headers=table.header.names))
        for condition in _conditions(whole):
            is_settled = not any(
                node.calls("scale") or node.text in settings.derive for node in walk(condition)
            )
            with suppress(AkaikeError):
                is_removed |= is_settled and _truths(condition, table) == 0
    return is_removed


def _conditions(expression: Expression) -> Iterator[Expression]:
    if is_operation(expression, "&"):
        for side in expression.arguments:
            yield from _conditions(side)
    else:
        yield expression


def _truths(condition: Expression, table: Prepared) -> Floats:
    if not condition.calls("factor"):
        truths = np.broadcast_to(Evaluator(inputs(condition, table)).numbers(condition), len(table))
        if gives_truth(condition) or np.isin(truths[~np.isnan(truths)], (0, 1)).all():
            return truths
    raise AkaikeError(f"{condition} is not TRUE or FALSE. Compare it with something, as in {condition} > 0.")


def _absent(condition: Expression, table: Prepared) -> Iterator[str]:
    for node in walk(condition):
        if compared_texts(node) and node.arguments[0].kind == "name":
            try:
                columns = inputs(node, table)
            except AkaikeError:  # reported later, if it lies in a row that is kept
                continue
            yield from absent_levels(node, columns)


def _with_places(table: Prepared, text: str) -> Prepared:
    """`.line` and `.file` say where each row came from."""

    def place(name: str, rows: Ints | None, use: Use) -> Located:
        found = table.rows if rows is None else table.rows.take(rows)
        lines, files = Numbers(found.lines.astype(np.float64)), Texts(found.file_codes, [*found.files, ""])
        return Located(made_column(name, lines if name == LINE else files, found))

    added = [(name, place) for name in (LINE, FILE) if name in text and name not in table.header.names]
    return table.with_columns(added) if added else table
