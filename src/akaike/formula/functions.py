"""The functions and arithmetic that a formula may use, checked and brought to one spelling."""

from collections.abc import Callable

from akaike.errors import AkaikeError, listed
from akaike.formula.structure import COMPARISONS, DEFAULT_BASIS_SIZE, Expression
from akaike.formula.syntax import MAX_NESTING, is_operation, number, refuse_nesting

MAX_DEGREE = 20
MAX_BASIS_SIZE = 200

Resolver = Callable[[str], str]  # from a name as typed to the name that the dataset uses; may raise

_ARGUMENTS = {
    **dict.fromkeys(("I", "log10", "log1p", "sqrt", "exp", "factor"), ("x",)),
    "log": ("x", "base"),
    "scale": ("x", "center", "scale"),
    "poly": ("x", "degree", "raw"),
    "s": ("x", "k"),
    "offset": ("object",),
}
_STANDS_ALONE = ("factor", "poly", "s", "offset", "cbind")
_FLAGS = {"TRUE": 1, "T": 1, "FALSE": 0, "F": 0}
_INSTEAD = {
    "as.factor": "Write factor().",
    "ordered": "Write factor(), and give the order under `levels`.",
    "relevel": "Give the levels in order under `levels`; the first is the reference.",
    "log2": "Write log(x, 2).",
    "ln": "Write log().",
    **dict.fromkeys(("ns", "bs", "te", "ti"), "For a smooth of one column, write s(x)."),
}


def variable(node: Expression, resolve: Resolver) -> Expression:
    """One part of a term, or a response."""
    found = _call(node, resolve, 0) if node.kind == "call" else value(node, resolve)
    if not found.columns:
        raise AkaikeError(f"{found} uses no column of the data.")
    return found


def value(node: Expression, resolve: Resolver, depth: int = 0) -> Expression:
    """Something that gives one number for each row."""
    if depth > MAX_NESTING:
        refuse_nesting()
    match node.kind, node.text:
        case "name", name:
            return Expression("name", resolve(name))
        case "number", _:
            return node
        case "text", text:
            raise AkaikeError(
                f'"{text}" is in quotes. A column\'s name takes back-ticks or nothing: `{text}`.'
            )
        case "call", function if function in _STANDS_ALONE:
            raise AkaikeError(f"{function}() cannot be inside another function or a calculation.")
        case "call", _:
            return _call(node, resolve, depth)
        case _, "(":
            return value(node.arguments[0], resolve, depth + 1)
        case _, "==" | "!=" if {side.kind for side in node.arguments} == {"name", "text"}:
            column, level = sorted(node.arguments, key=lambda side: side.kind)
            return Expression("operator", node.text, (value(column, resolve), level))
        case _, sign if sign in ("+", "-", "*", "/", "^", *COMPARISONS):
            sides = tuple(value(side, resolve, depth + 1) for side in node.arguments)
            return Expression("operator", sign, sides)
    raise AkaikeError(
        f"'{node.text}' cannot be part of a calculation, which takes + - * / ^ and comparisons."
    )


def _call(node: Expression, resolve: Resolver, depth: int) -> Expression:
    function = node.text
    given = _arguments_by_name(node)
    subject = given[_ARGUMENTS[function][0]]
    if function == "factor" and subject.kind != "name":
        raise AkaikeError("factor() takes the name of one column.")
    subject = value(subject, resolve, depth + 1)
    return Expression("call", function, (subject, *map(number, _options(function, given))))


def _options(function: str, given: dict[str, Expression]) -> tuple[float, ...]:
    match function:
        case "s":
            return (_whole_number(function, "k", given, DEFAULT_BASIS_SIZE, range(3, MAX_BASIS_SIZE + 1)),)
        case "poly":
            degree = _whole_number(function, "degree", given, 1, range(1, MAX_DEGREE + 1))
            return degree, _flag(function, "raw", given, 0)
        case "scale":
            flags = _flag(function, "center", given, 1), _flag(function, "scale", given, 1)
            return () if all(flags) else flags
        case "log" if base := given.get("base"):
            if base.kind != "number" or float(base.text) in (0, 1):
                raise AkaikeError("the base of log() must be a positive number other than 1.")
            return (float(base.text),)
    return ()


def _arguments_by_name(node: Expression) -> dict[str, Expression]:
    names = _ARGUMENTS.get(node.text)
    if names is None:
        raise AkaikeError(_unknown_function(node.text))
    pairs = [argument.arguments for argument in node.arguments if is_operation(argument, "=")]
    given = {name.text: argument for name, argument in pairs}
    unnamed = [argument for argument in node.arguments if not is_operation(argument, "=")]
    if node.text == "s" and len(unnamed) > 1:
        raise AkaikeError("s() smooths one column. Write s(x) + s(z) for two, or s(x, k = 5) for its size.")
    given |= dict(zip([name for name in names if name not in given], unnamed, strict=False))
    if len(given) != len(node.arguments) or names[0] not in given or not set(given) <= set(names):
        others = [f"'{name}'" for name in given if name not in names]
        raise AkaikeError(
            f"{node.text}() takes {listed(['one value', *names[1:]])}"
            + (f", and no {listed(others)}." if others else ", and nothing more.")
            + " Give the order of the levels under `levels`." * (node.text == "factor")
        )
    return given


def _unknown_function(function: str) -> str:
    if function == "cbind":
        return "cbind() belongs on the left of '~', as cbind(successes, failures)."
    known = listed([f"{name}()" for name in (*_ARGUMENTS, "cbind")], most=20)
    advice = _INSTEAD.get(function, f"It can call {known}. Put anything else in a column of the data.")
    return f"a formula cannot call {function}(). {advice}"


def _whole_number(
    function: str, name: str, given: dict[str, Expression], default: int, allowed: range
) -> int:
    node = given.get(name, number(default))
    if node.kind != "number" or float(node.text) not in allowed:
        raise AkaikeError(
            f"{name} in {function}() must be a whole number from {allowed[0]} to {allowed[-1]}."
        )
    return int(node.text)


def _flag(function: str, name: str, given: dict[str, Expression], default: int) -> int:
    if name not in given:
        return default
    if given[name].text not in _FLAGS:
        raise AkaikeError(f"{name} in {function}() must be TRUE or FALSE.")
    return _FLAGS[given[name].text]
