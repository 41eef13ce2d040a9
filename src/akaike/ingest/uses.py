"""What a dataset's models do with each column."""

from collections.abc import Iterable, Iterator

from akaike.config.kinds import kinds
from akaike.formula.calls import DATE_PARTS
from akaike.formula.spec import ModelSpec, Use, Variable
from akaike.formula.structure import Expression
from akaike.formula.syntax import is_operation

ROLES = ("response", "predictor", "offset", "group")

_TAKES_TEXT = ("==", "!=", "%in%", "&", "|", "!", "ifelse", "is.na", "as.numeric", "as.integer")  # TRUE, say


def variables(specs: Iterable[ModelSpec]) -> list[Variable]:
    found = dict.fromkeys(variable for spec in specs for variable in kinds()[spec.kind].variables(spec))
    return sorted(found, key=lambda variable: (*ROLES, variable.role).index(variable.role))


def column_uses(used: Iterable[Variable]) -> dict[str, Use]:
    uses: dict[str, Use] = {}
    for variable in used:
        for name, use in _uses(variable):
            uses[name] = uses.get(name, use) | use
    return uses


def expression_uses(expression: Expression) -> dict[str, Use]:
    """For `derive` and `filter`, which may give text as well as numbers."""
    uses: dict[str, Use] = {}
    for name, use in _uses_within(expression, Use.AS_IT_IS):
        uses[name] = uses.get(name, use) | use
    return uses


def compared_texts(node: Expression) -> list[str]:
    """The levels that this one step looks for in its first argument."""
    if not is_operation(node, "==", "!=", "%in%"):
        return []
    right = node.arguments[1]
    return [item.text for item in (right.arguments if right.calls("c") else [right]) if item.kind == "text"]


def _uses(variable: Variable) -> Iterator[tuple[str, Use]]:
    is_bare = variable.expression.kind == "name"
    return _uses_within(variable.expression, variable.use if is_bare else Use.NUMBERS)


def _uses_within(node: Expression, use: Use) -> Iterator[tuple[str, Use]]:
    """`use` is what is done with the node's own value."""
    if node.kind == "name":
        yield node.text, use
    for position, argument in enumerate(node.arguments):
        if node.calls("factor") or compared_texts(node):
            inner = Use.LEVELS if argument.kind == "name" else Use.AS_IT_IS
        elif node.text in DATE_PARTS or (node.kind == "operator" and node.arguments[-1].kind == "text"):
            inner = Use.AS_IT_IS  # a date, which a spreadsheet may hold as a number
        elif node.calls("I") or (node.calls("ifelse") and position):
            inner = use
        else:
            inner = Use.AS_IT_IS if node.text in _TAKES_TEXT else Use.NUMBERS
        yield from _uses_within(argument, inner)
