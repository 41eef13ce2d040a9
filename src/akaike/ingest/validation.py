"""Refuses what the formulas cannot evaluate or estimate on these rows."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from akaike.arrays import Bools
from akaike.config.problems import Problems, shown
from akaike.errors import AkaikeError, near_match, suggestion
from akaike.formula.functions import gives_text
from akaike.formula.spec import Variable
from akaike.formula.structure import Expression, spelled
from akaike.formula.syntax import walk
from akaike.frame.table import Column, Table
from akaike.frame.variables import factor, is_factor, numbers
from akaike.ingest.uses import compared_texts

MAX_LEVELS = 1_000
_MOST_SLIPS = 50
_DIGITS = re.compile(r"\d+")
_LARGEST = 1e100  # whose square, summed over rows, is still a number

_DOMAINS = {
    "log": "zero or negative",
    "log10": "zero or negative",
    "log2": "zero or negative",
    "asin": "outside -1 to 1",
    "qlogis": "not between 0 and 1",
    "log1p": "-1 or less",
    "sqrt": "negative",
    "/": "zero",
}


def check_variables(used: list[Variable], table: Table) -> None:
    problems = Problems()
    for variable in used:
        with problems.gathered():
            if variable.role in ("predictor", "group"):
                _check_varies(variable, table)
            check_finite(variable.expression, table, table)
    problems.raise_any()


def check_finite(expression: Expression, table: Table, fitted: Table) -> None:
    """Names the innermost step that fails. Rows with a missing cell are expected to give nothing."""
    if expression.calls("factor") or is_factor(expression, table):
        return
    for step in reversed(list(_steps(expression))):
        values = numbers(step, table, fitted)
        if np.vdot(values, values) < _LARGEST:  # one quick pass clears most columns
            continue
        is_bad: Bools = ~np.all(np.abs(values) < _LARGEST, axis=1)
        for name in step.columns if is_bad.any() else ():
            is_bad &= ~table.columns[name].is_missing
        if is_bad.any():
            raise AkaikeError(f"{table.locate(is_bad)}: {_not_finite(step)}")


def absent_levels(node: Expression, columns: Mapping[str, Column], is_strict: bool = False) -> list[str]:
    """The texts that a comparison looks for in vain. Refuses a likely slip, and if strict, finding none."""
    texts = compared_texts(node)
    if not texts or node.arguments[0].kind != "name" or columns[node.arguments[0].text].kind == "date":
        return []
    levels = columns[node.arguments[0].text].levels
    absent = sorted(set(texts).difference(levels))
    others = sorted(set(levels).difference(texts))[:MAX_LEVELS]
    for text in absent[:_MOST_SLIPS]:
        near = near_match(text, others)
        is_slip = near is not None and _DIGITS.findall(near) == _DIGITS.findall(text)
        if is_slip or (is_strict and len(absent) == len(set(texts))):
            raise AkaikeError(f"no row has the level {shown(text)}. {suggestion(text, others)}")
    return absent


def _steps(expression: Expression) -> Iterator[Expression]:
    yield expression
    if not expression.calls("ifelse"):  # whose other branch may well be undefined
        steps = (part for part in expression.arguments if part.arguments and not gives_text(part))
        yield from (step for part in steps if not part.calls("c") for step in _steps(part))


def _not_finite(step: Expression) -> str:
    if step.kind == "name" or step.text not in _DOMAINS:
        return f"{step} is undefined or too large there. Correct those rows, or change the units."
    subject = step.arguments[-1 if step.text == "/" else 0]
    advice = (
        f", or use {step.text}({subject} + 1) if that suits the data"
        if step.text in ("log", "log10", "log2")
        else ""
    )
    return f"{step} is undefined, because {subject} is {_DOMAINS[step.text]}. Correct those rows{advice}."


def _check_varies(variable: Variable, table: Table) -> None:
    expression = variable.expression
    for node in walk(expression):
        try:
            absent_levels(node, table.columns, is_strict=True)
        except AkaikeError as error:
            raise AkaikeError(f"In {expression}, {error}") from None
    if variable.role == "group" or is_factor(expression, table):
        levels = factor(expression, table).levels
        if len(levels) < 2:
            raise _constant(expression, shown(levels[0]), table)
        if variable.role == "predictor" and len(levels) > MAX_LEVELS:
            raise AkaikeError(
                f"{expression} has {len(levels):,} levels, and the limit for a predictor is {MAX_LEVELS:,}. "
                f"Leave it out, or make it a random effect: (1 | {spelled(expression.columns[0])})."
            )
        return
    subject = expression.arguments[0] if expression.calls("poly") or expression.calls("scale") else expression
    values = numbers(subject, table, table)
    if values[0, 0] == values[-1, 0] and values.min() == values.max() and np.isfinite(values[0, 0]):
        raise _constant(subject, "the same", table)
    if expression.calls("poly") and (distinct := len(np.unique(values))) <= int(expression.arguments[1].text):
        raise AkaikeError(f"{expression} needs a degree below {distinct}, the number of values of {subject}.")


def _constant(expression: Expression, value: str, table: Table) -> AkaikeError:
    return AkaikeError(
        f"{expression} is {value} in every usable row ({len(table):,}), so it can explain nothing. "
        f"Take it out of the formula; after '.', write - {expression}."
    )
