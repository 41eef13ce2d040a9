"""The script's data frame, `d`, and formulas in its names."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from akaike.formula.functions import gives_truth
from akaike.formula.structure import COMPARISONS, Expression, Formula, Term
from akaike.formula.syntax import is_operation
from akaike.frame import variables
from akaike.frame.evaluation import Evaluator, day_of
from akaike.frame.table import Table
from akaike.outputs.csv_text import csv_bytes
from akaike.outputs.r_script.syntax import call, number, plain_name, string, vector


def as_read(text: str) -> str:
    """What R reads from a cell of this text: with its guard against spreadsheets, and R's line ends."""
    written = io.StringIO(csv_bytes({text: []}).decode(), newline=None)
    return "".join(next(csv.reader(written)))


def cell(text: str) -> str:
    return string(as_read(text))


def code(text: str) -> Expression:
    """A leaf that is spelled as it stands."""
    return Expression("constant", text)


class Data:
    """A column joins `d` when a call first uses it."""

    def __init__(self, table: Table, headers: Mapping[str, str]) -> None:
        self.table, self._headers = table, headers
        self._names: dict[tuple[str, str], str] = {}
        self._definitions: dict[str, str] = {}

    @property
    def lines(self) -> list[str]:
        return [f"d${name} <- {definition}" for name, definition in self._definitions.items()]

    def name(self, text: str, role: str) -> str:
        """One that nothing else in the script has."""
        return self._names.setdefault((text, role), plain_name(text, set(self._names.values())))

    def names_of(self, column: str) -> list[str]:
        """Those that it has so far: as numbers, as a factor, or both."""
        return [name for (text, role), name in self._names.items() if text == column and role != "parameter"]

    def derived(self, text: str, definition: str) -> str:
        name = self.name(text, definition)
        self._definitions[name] = definition
        return name

    def column(self, name: str) -> str:
        """A factor, or numbers. Dates are days since 1970."""
        column = self.table.columns[name]
        if column.kind == "factor":
            return self.factor(name)
        return self.derived(
            name, call("as_days" if column.kind == "date" else "as.numeric", self._cells(name))
        )

    def factor(self, name: str) -> str:
        """With its levels in order, the reference first."""
        own, column = self.name(name, "factor"), self.table.columns[name]
        coded, cells = column.as_factor(), self._cells(name)
        levels = labels = vector(map(cell, coded.levels))
        if column.kind == "number" and column.values is not None and coded.codes is not None:
            values = column.values[np.unique(coded.codes, return_index=True)[1]]
            cells, levels = call("as.numeric", cells), vector(map(number, values))
        self._definitions[own] = call("factor", cells, levels=levels, labels=labels * (labels != levels))
        return own

    def group(self, name: str) -> str:
        """A factor whose levels have no order that matters, and so stay out of the script."""
        own = self.name(name, "factor")
        self._definitions.setdefault(own, call("factor", self._cells(name)))
        return own

    def _cells(self, name: str) -> str:
        return f"rows[[{cell(self._headers[name])}]]"

    def variable(self, node: Expression) -> str:
        """A factor, or numbers, as a formula takes them."""
        if variables.is_factor(node, self.table):
            return self.factor(node.columns[0])
        found = self.numbers(node)
        return found if gives_truth(node) or node.kind != "operator" else f"I({found})"

    def numbers(self, node: Expression, bound: Mapping[str, Expression] | None = None) -> str:
        """`bound` gives the R for names that are not columns."""
        found = str(self.translated(node, bound))
        return f"as.numeric({found})" if gives_truth(node) else found  # or R would code it as a factor

    def outcome(self, node: Expression, success: str) -> str:
        """A response of 0 and 1, which may be text with `success` as the level that counts."""
        if success:
            return f"as.numeric({self.factor(node.columns[0])} == {cell(success)})"
        return self.variable(node)

    def formula(self, formula: Formula, response: str = "", extra: Iterable[str] = ()) -> str:
        """Its fixed terms and offsets, and then `extra`."""
        terms = ["0"] * (not formula.intercept) + list(map(self.term, formula.terms))
        offsets = (f"offset({self.numbers(offset)})" for offset in formula.offsets)
        return f"{response} ~ {' + '.join([*(terms or ['1']), *offsets, *extra])}".lstrip()

    def term(self, term: Term) -> str:
        return ":".join(map(self.variable, term.variables))

    def groups(self, term: Term) -> list[str]:
        return [self.group(name) for name in term.columns]

    def translated(self, node: Expression, bound: Mapping[str, Expression] | None = None) -> Expression:
        if node.kind == "name":
            return bound[node.text] if bound and node.text in bound else self._as_numbers(node)
        if node.kind == "text":
            return code(cell(node.text))
        if is_operation(node, *COMPARISONS, "%in%") and not set(node.columns) & set(bound or ()):
            return replace(node, arguments=self._compared(*node.arguments))
        return replace(node, arguments=tuple(self.translated(side, bound) for side in node.arguments))

    def _as_numbers(self, node: Expression) -> Expression:
        name, column = self.column(node.text), self.table.columns[node.text]
        if column.kind != "factor":
            return code(name)
        truths = [level for level in column.levels if level.lower() in ("t", "true")] or ["TRUE"]
        return code(f"({name} %in% {vector(map(cell, truths))})")

    def _compared(self, left: Expression, right: Expression) -> tuple[Expression, Expression]:
        """Text is compared with levels as text, and with dates and numbers as the number that it spells."""
        evaluator = Evaluator(self.table.columns)
        choices, subject = right.arguments if right.calls("c") else (right,), evaluator.column(left)
        is_text = choices[0].kind == "text"
        by_level = subject.kind == "factor" or (is_text and subject.kind == "number" and subject.levels)
        if left.kind == "name" and not right.columns and by_level:
            return code(self.factor(left.text)), code(vector(cell(one.text) for one in choices))
        if is_text and subject.kind != "factor":
            values = (day_of(one.text) if subject.kind == "date" else float(one.text) for one in choices)
            return self.translated(left), code(vector(map(number, values)))
        if all(side.kind == "name" and variables.is_factor(side, self.table) for side in (left, right)):
            first, second = (code(f"as.character({self.factor(side.text)})") for side in (left, right))
            return first, second
        return self.translated(left), self.translated(right)
