"""What a dataset's models do with each column."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from akaike.formula.structure import Expression, Formula
from akaike.formula.syntax import walk
from akaike.ingest.columns.kinds import Use
from akaike.ingest.records import ModelSpec

ROLES = ("response", "predictor", "offset", "group")


@dataclass(frozen=True)
class Variable:
    expression: Expression
    role: str
    use: Use  # of the column, if the expression is a bare name


def variables(specs: Iterable[ModelSpec]) -> list[Variable]:
    formulas = [formula for spec in specs for formula in (spec.formula, spec.zero) if formula]
    found = dict.fromkeys(variable for formula in formulas for variable in _variables(formula))
    return sorted(found, key=lambda variable: ROLES.index(variable.role))


def column_uses(used: Iterable[Variable]) -> dict[str, Use]:
    uses: dict[str, Use] = {}
    for variable in used:
        for name, use in _uses(variable):
            uses[name] = uses.get(name, use) | use
    return uses


def compares_with_text(node: Expression) -> bool:
    return bool(node.arguments) and node.arguments[-1].kind == "text"


def _variables(formula: Formula) -> Iterator[Variable]:
    for side in formula.outcomes:
        yield Variable(side, "response", Use.NUMBERS if formula.failures else Use.RESPONSE)
    yield from (Variable(part, "predictor", Use.AS_IT_IS) for part in formula.predictors)
    yield from (Variable(offset, "offset", Use.NUMBERS) for offset in formula.offsets)
    yield from (Variable(group, "group", Use.LEVELS) for group in formula.groups)


def _uses(variable: Variable) -> Iterator[tuple[str, Use]]:
    if variable.expression.kind == "name":
        yield variable.expression.text, variable.use
    for node in walk(variable.expression):
        use = Use.LEVELS if node.calls("factor") or compares_with_text(node) else Use.NUMBERS
        yield from ((side.text, use) for side in node.arguments if side.kind == "name")
