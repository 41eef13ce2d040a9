"""Decides which rows a filter keeps."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.config.problems import shown
from akaike.errors import AkaikeError
from akaike.formula.functions import any_value, gives_truth
from akaike.formula.scope import Scope
from akaike.formula.spec import Use
from akaike.formula.structure import Expression
from akaike.formula.syntax import is_operation, parse_tree, walk
from akaike.frame.evaluation import Evaluator
from akaike.frame.filters import FILE, LINE
from akaike.frame.table import Column, Table
from akaike.ingest.preparation.derive import inputs, parse
from akaike.ingest.preparation.keys import loosely
from akaike.ingest.preparation.prepared import Located, Prepared, made_column
from akaike.ingest.sources.cells import Numbers, Texts
from akaike.ingest.uses import compared_texts
from akaike.ingest.validation import absent_levels


@dataclass(frozen=True)
class Outcome:
    kept: Ints
    undecided: Ints  # the filter is missing in these
    absent: list[str]  # levels that it names and no row has


def filtered(text: str, table: Prepared, original: Prepared) -> Outcome:
    """The parts between `&` are taken in turn, so a bad cell matters only in a row that the rest keep."""
    table = _with_places(table, text)
    waiting = list(_conditions(parse(text, table)))
    absent = [level for condition in waiting for level in _absent(condition, table, original)]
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


def _absent(condition: Expression, table: Prepared, original: Prepared) -> Iterator[str]:
    """A level counts as there even if a join has lost its rows."""
    made = {*table.settings.derive, table.settings.gather.get("names"), table.settings.gather.get("values")}
    for node in walk(condition):
        if compared_texts(node) and node.arguments[0].kind == "name":
            name = node.arguments[0].text
            source = original if name not in made and original.header.find(name) else table
            try:
                columns = inputs(node, source)
            except AkaikeError:  # reported later, if it lies in a row that is kept
                continue
            yield from absent_levels(node, columns)
            if not source.listed_levels(name):
                _refuse_other_spellings(name, compared_texts(node), columns[name], source.rows)


def _refuse_other_spellings(name: str, texts: list[str], column: Column, rows: Table) -> None:
    """`== "bog"` would miss a stray `Bog`. To name the stray itself is no slip."""
    assert column.codes is not None
    counts = dict(zip(column.levels, np.bincount(column.codes + 1)[1:].tolist(), strict=False))
    named = {loosely(text): text for text in texts}
    for code, level in enumerate(column.levels):
        text = named.get(loosely(level))
        if text is not None and level not in texts and 0 < counts.get(level, 0) <= counts.get(text, 0):
            raise AkaikeError(
                f"{rows.locate(column.codes == code)}: column {shown(name)} has {shown(level)} as well as "
                f"{shown(text)}. Spell each level one way, or list the column's levels under `levels`: one "
                "spelling to merge them, or both to keep them apart."
            )


def _with_places(table: Prepared, text: str) -> Prepared:
    """`.line` and `.file` say where each row came from."""

    def place(name: str, rows: Ints | None, use: Use) -> Located:
        found = table.rows if rows is None else table.rows.take(rows)
        lines, files = Numbers(found.lines.astype(np.float64)), Texts(found.file_codes, [*found.files, ""])
        return Located(made_column(name, lines if name == LINE else files, found))

    added = [(name, place) for name in (LINE, FILE) if name in text and name not in table.header.names]
    return table.with_columns(added) if added else table
