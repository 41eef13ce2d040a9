"""The functions that an expression may call, and how their arguments are matched, as in R."""

from collections.abc import Sequence

from akaike.errors import AkaikeError, listed, near_match
from akaike.formula.smooths import SMOOTHERS
from akaike.formula.structure import Expression
from akaike.formula.syntax import is_operation

MAX_DEGREE = 20
DATE_PARTS = ("year", "month", "yday")
OF_ANY_NUMBER = ("pmin", "pmax")  # of arguments

_OF_ONE_VALUE = (
    *("I", "log10", "log2", "log1p", "sqrt", "exp", "abs", "floor", "ceiling", "sin", "cos", "tan", "asin"),
    *("is.na", "as.numeric", "as.integer", "as.Date", *DATE_PARTS, "factor"),
)
_ARGUMENTS = {
    **dict.fromkeys(_OF_ONE_VALUE, ("x",)),
    "log": ("x", "base"),
    "qlogis": ("p",),
    "plogis": ("q",),
    "round": ("x", "digits"),
    "ifelse": ("test", "yes", "no"),
    "scale": ("x", "center", "scale"),
    "relevel": ("x", "ref"),
    "poly": ("x", "degree", "raw"),
    "offset": ("object",),
}
SAME_FUNCTIONS = {"as.factor": "factor", "as.character": "factor", "if_else": "ifelse", "logit": "qlogis"}

_FLAGS = {"TRUE": 1, "T": 1, "FALSE": 0, "F": 0}
_INSTEAD = {
    "c": 'It belongs after %in%, as in habitat %in% c("bog", "fen").',
    "cbind": "It belongs on the left of '~', as cbind(successes, failures).",
    "Surv": "It belongs on the left of '~', as Surv(days, died).",
    "ordered": "Write factor(), and give the order under `levels`.",
    "ln": "Write log().",
    "min": "For the smaller of two values in each row, write pmin(a, b).",
    "max": "For the larger of two values in each row, write pmax(a, b).",
    "mean": "To centre a column, write scale(x, scale = FALSE).",
    "between": "Write x >= 1 & x <= 5.",
    "interaction": "Write a:b.",
    "Error": "Write a random effect, as in (1 | block).",
    **dict.fromkeys(
        ("cut", "case_when"), 'Write ifelse(x > 10, "high", "low"), with another inside if need be.'
    ),
    **dict.fromkeys(("ns", "bs"), "For a smooth of one column, write s(x)."),
    "t2": "For a tensor product, write te(x, z).",
}


def arguments_by_name(node: Expression) -> dict[str, Expression]:
    """In the function's own order."""
    names = _ARGUMENTS.get(node.text)
    if names is None:
        raise AkaikeError(_unknown_function(node.text))
    given = _matched(node, names)
    needed = names if node.text in ("ifelse", "relevel") else names[:1]
    if len(given) != len(node.arguments) or not set(needed) <= set(given) <= set(names):
        others = [f"'{name}'" for name in given if name not in names]
        raise AkaikeError(
            f"{node.text}() takes {listed(['one value', *names[1:]])}"
            + (f", and no {listed(others)}." if others else ", and nothing more.")
            + " Give the order of the levels under `levels`." * (node.text == "factor")
        )
    return {name: given[name] for name in names if name in given}


def survival_arguments(node: Expression) -> list[Expression]:
    """The times of `Surv()`, and then its event."""
    names = ["time", "event"] if len(node.arguments) == 2 else ["time", "time2", "event"]
    given = _matched(node, names)
    if len(node.arguments) != len(names) or set(given) != set(names):
        raise AkaikeError(
            "Surv() takes a time and an event, or a start, a stop and an event: Surv(days, died)."
        )
    return [given[name] for name in names]


def _matched(node: Expression, names: Sequence[str]) -> dict[str, Expression]:
    pairs = [argument.arguments for argument in node.arguments if is_operation(argument, "=")]
    given = {name.text: argument for name, argument in pairs}
    unnamed = [argument for argument in node.arguments if not is_operation(argument, "=")]
    return given | dict(zip([name for name in names if name not in given], unnamed, strict=False))


def options(function: str, given: dict[str, Expression]) -> tuple[float, ...]:
    """The arguments after the first, as numbers."""
    match function:
        case "poly":
            degree = _whole_number(function, "degree", given, 1, range(1, MAX_DEGREE + 1))
            return degree, _flag(function, "raw", given, 0)
        case "scale":
            flags = _flag(function, "center", given, 1), _flag(function, "scale", given, 1)
            return () if all(flags) else flags
        case "round" if digits := _whole_number(function, "digits", given, 0, range(-15, 16)):
            return (digits,)
        case "log" if base := given.get("base"):
            if base.kind != "number" or float(base.text) in (0, 1):
                raise AkaikeError("the base of log() must be a positive number other than 1.")
            return (float(base.text),)
    return ()


def signed_number(node: Expression) -> float | None:
    if is_operation(node, "-") and len(node.arguments) == 1 and node.arguments[0].kind == "number":
        return -float(node.arguments[0].text)
    return float(node.text) if node.kind == "number" else None


def _unknown_function(function: str) -> str:
    known = [*_ARGUMENTS, *OF_ANY_NUMBER, *SMOOTHERS]
    advice = f"It can call {listed(known, most=50)}. Put anything else in a column of the data."
    if near := near_match(function, known):
        advice = f"Did you mean {near}()?"
    return f"a formula cannot call {function}(). {_INSTEAD.get(function, advice)}"


def _whole_number(
    function: str, name: str, given: dict[str, Expression], default: int, allowed: range
) -> int:
    found = signed_number(given[name]) if name in given else default
    if found is None or found not in allowed:
        raise AkaikeError(
            f"{name} in {function}() must be a whole number from {allowed[0]} to {allowed[-1]}."
        )
    return int(found)


def _flag(function: str, name: str, given: dict[str, Expression], default: int) -> int:
    if name not in given:
        return default
    if given[name].text not in _FLAGS:
        raise AkaikeError(f"{name} in {function}() must be TRUE or FALSE.")
    return _FLAGS[given[name].text]
