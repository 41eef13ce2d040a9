"""What a curve's expression shows by itself: its derivatives, its linear parameters, its kinks and poles."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce

from akaike.formula.reader import FormulaReader
from akaike.formula.structure import Expression
from akaike.formula.syntax import is_operation, number, walk
from akaike.kinds.curves.definition import substituted

ZERO, ONE = number(0), number(1)
_SLOPES = {
    "I": "1",
    "as.numeric": "1",
    "exp": "exp(u)",
    "log": "1 / u",
    "log2": "1 / (u * log(2))",
    "log10": "1 / (u * log(10))",
    "log1p": "1 / (1 + u)",
    "sqrt": "0.5 / sqrt(u)",
    "sin": "cos(u)",
    "cos": "-sin(u)",
    "tan": "1 / cos(u)^2",
    "asin": "1 / sqrt(1 - u^2)",
    "plogis": "plogis(u) * plogis(-u)",
    "qlogis": "1 / (u * (1 - u))",
    "abs": "(u > 0) - (u < 0)",
}


def derivative(node: Expression, name: str) -> Expression:
    """Zero across a step, such as a comparison."""
    if name not in node.columns:
        return ZERO
    if node.kind == "name":
        return ONE
    u, *others = node.arguments
    if node.calls("ifelse"):
        return _call("ifelse", u, *(derivative(branch, name) for branch in others))
    if node.calls("pmin") or node.calls("pmax"):
        if not others:
            return derivative(u, name)
        rest = others[0] if len(others) == 1 else _call(node.text, *others)
        is_first = Expression("operator", "<" if node.text == "pmin" else ">", (u, rest))
        return _call("ifelse", is_first, derivative(u, name), derivative(rest, name))
    du = derivative(u, name)
    if node.kind == "call":
        slope = _times(substituted(_slope(node.text), {"u": u}), du)
        return _over(slope, _call("log", *others)) if node.calls("log") and others else slope
    if not others:
        return {"+": du, "-": _minus(ZERO, du)}.get(node.text, ZERO)
    v, dv = others[0], derivative(others[0], name)
    match node.text:
        case "+":
            return _plus(du, dv)
        case "-":
            return _minus(du, dv)
        case "*":
            return _plus(_times(du, v), _times(u, dv))
        case "/":
            return _over(_minus(du, _times(node, dv)), v)
        case "^":
            lower = u if v == number(2) else Expression("operator", "^", (u, _minus(v, ONE)))
            return _plus(_times(_times(v, lower), du), _times(_times(node, _call("log", u)), dv))
    return ZERO


def kinks(mean: Expression) -> Iterator[Expression]:
    """The parts whose value decides where the curve bends sharply, or steps."""
    for node in walk(mean):
        is_smooth = is_operation(node, "+", "-", "*", "/", "^") or (
            node.text in _SLOPES and node.text != "abs"
        )
        if node.arguments and not is_smooth:
            yield node.arguments[0] if node.calls("ifelse") else node


def linear_parameters(mean: Expression, names: Sequence[str]) -> list[str]:
    """Some that least squares can find together, once the others are given."""
    found: list[str] = []
    kinked = {name for node in kinks(mean) for name in node.columns}
    for name in names:
        if name not in kinked and {name, *found}.isdisjoint(derivative(mean, name).columns):
            found.append(name)
    return found


def denominators(mean: Expression) -> list[Expression]:
    return [node.arguments[1] for node in walk(mean) if is_operation(node, "/")]


def flattened(node: Expression, joins: str, inverts: str) -> list[tuple[Expression, int]]:
    """A sum's terms with their signs, or a product's factors with their powers."""
    if not is_operation(node, joins, inverts):
        return [(node, 1)]
    sides = [flattened(side, joins, inverts) for side in node.arguments]
    if node.text == inverts:
        sides[-1] = [(part, -sign) for part, sign in sides[-1]]
    return reduce(list.__add__, sides)


@cache
def _slope(function: str) -> Expression:
    return FormulaReader().expression(_SLOPES.get(function, "0"), bound=["u"])


def _call(function: str, *arguments: Expression) -> Expression:
    is_nothing = function == "ifelse" and arguments[1:] == (ZERO, ZERO)
    return ZERO if is_nothing else Expression("call", function, arguments)


def _plus(u: Expression, v: Expression) -> Expression:
    return v if u == ZERO else u if v == ZERO else Expression("operator", "+", (u, v))


def _minus(u: Expression, v: Expression) -> Expression:
    return u if v == ZERO else Expression("operator", "-", (v,) if u == ZERO else (u, v))


def _times(u: Expression, v: Expression) -> Expression:
    return (
        ZERO if ZERO in (u, v) else v if u == ONE else u if v == ONE else Expression("operator", "*", (u, v))
    )


def _over(u: Expression, v: Expression) -> Expression:
    return ZERO if u == ZERO else Expression("operator", "/", (u, v))
