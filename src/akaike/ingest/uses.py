"""What a dataset's models do with each column."""

from collections.abc import Iterable, Iterator

from akaike.config.kinds import kinds
from akaike.formula.spec import ModelSpec, Use, Variable
from akaike.formula.structure import Expression
from akaike.formula.syntax import walk

ROLES = ("response", "predictor", "offset", "group")


def variables(specs: Iterable[ModelSpec]) -> list[Variable]:
    found = dict.fromkeys(variable for spec in specs for variable in kinds()[spec.kind].variables(spec))
    return sorted(found, key=lambda variable: (*ROLES, variable.role).index(variable.role))


def column_uses(used: Iterable[Variable]) -> dict[str, Use]:
    uses: dict[str, Use] = {}
    for variable in used:
        for name, use in _uses(variable):
            uses[name] = uses.get(name, use) | use
    return uses


def compares_with_text(node: Expression) -> bool:
    return bool(node.arguments) and node.arguments[-1].kind == "text"


def _uses(variable: Variable) -> Iterator[tuple[str, Use]]:
    if variable.expression.kind == "name":
        yield variable.expression.text, variable.use
    for node in walk(variable.expression):
        use = Use.LEVELS if node.calls("factor") or compares_with_text(node) else Use.NUMBERS
        yield from ((side.text, use) for side in node.arguments if side.kind == "name")
