"""Reads `correlation` as nlme and ape write it."""

from collections.abc import Callable
from dataclasses import dataclass

from akaike.errors import AkaikeError, suggestion
from akaike.formula.structure import Expression, Term, spelled
from akaike.formula.syntax import is_operation, parse_tree
from akaike.kinds.correlated.tree import Tree
from akaike.kinds.regression import Weighting

# What each structure runs along.
STRUCTURES = {
    "corAR1": "time",
    "corCAR1": "time",
    "corExp": "space",
    "corGaus": "space",
    "corBrownian": "tree",
    "corPagel": "tree",
    "corMartins": "tree",
}
_FORMS = {"time": "~ year | site", "space": "~ x + y", "tree": "~ species"}
_INSTEAD = {
    "corCompSymm": "Add (1 | group) to the formula, which gives the same correlation.",
    "corARMA": "Use corAR1. With nugget = TRUE it is close to corARMA(p = 1, q = 1).",
    **dict.fromkeys(("corSpher", "corLin", "corRatio"), "Use corExp or corGaus."),
    **dict.fromkeys(("corGrafen", "corBlomberg"), "Use corBrownian, corPagel or corMartins."),
}
_FLAGS = {"TRUE": True, "T": True, "FALSE": False, "F": False}


@dataclass(frozen=True)
class Correlation(Weighting):
    structure: str
    axes: tuple[str, ...]  # the columns of time, coordinates or species; none for the order of the rows
    groups: tuple[str, ...] = ()  # rows that differ in any of these are independent
    has_nugget: bool = False
    is_geographic: bool = False
    tree: Tree | None = None

    @property
    def along(self) -> str:
        return STRUCTURES[self.structure]

    @property
    def group(self) -> Term:
        return Term(tuple(Expression("name", name) for name in self.groups))

    def __str__(self) -> str:
        form = " + ".join(map(spelled, self.axes)) or "1"
        form += " | " * bool(self.groups) + "/".join(map(spelled, self.groups))
        options = ", nugget = TRUE" * self.has_nugget + ', metric = "haversine"' * self.is_geographic
        return f"{self.structure}(form = ~ {form}{options})"


def read_correlation(
    text: str, resolve: Callable[[str], str], weights: Expression | None = None
) -> Correlation:
    name = text.partition("(")[0].strip().rpartition("::")[2]
    if name not in STRUCTURES:
        raise AkaikeError(
            f"there is no structure '{name[:40]}'. {_INSTEAD.get(name) or suggestion(name, STRUCTURES)}"
        )
    example = f"{name}(form = {_FORMS[STRUCTURES[name]]})"
    inside = "".join(text.partition("(")[1:]).strip()
    call = parse_tree(name + ("(~ 1)" if inside.replace(" ", "") in ("", "()") else inside))
    if call.kind != "call":
        raise AkaikeError(f"give one structure, as in {example}.")
    arguments = _arguments(call, example)
    form = arguments.get("form") or parse_tree("~ 1")
    if not is_operation(form, "~") or len(form.arguments) != 1:
        raise AkaikeError(f"`form` starts with '~', as in {example}.")
    left, *right = form.arguments[0].arguments if is_operation(form.arguments[0], "|") else form.arguments
    axes = () if left == Expression("number", "1") else _columns(left, ("+",), example)
    groups = _columns(right[0], ("/", ":"), example) if right else ()
    if not (
        len(axes) <= 1 if name.endswith("AR1") else len(axes) == 1 or (axes and STRUCTURES[name] == "space")
    ):
        wanted = {"time": "one column of times", "space": "the coordinates", "tree": "one column of species"}
        raise AkaikeError(f"{name} takes {wanted[STRUCTURES[name]]} after '~', as in {example}.")
    return Correlation(
        weights,
        name,
        tuple(map(resolve, axes)),
        tuple(map(resolve, groups)),
        _flag(arguments, "nugget"),
        _is_geographic(arguments.get("metric"), name, axes),
    )


def _arguments(call: Expression, example: str) -> dict[str, Expression]:
    """A starting value is not needed and changes no result, so one pasted from R is let through."""
    found: dict[str, Expression] = {}
    for argument in call.arguments:
        key = "form" if is_operation(argument, "~") else "phy" if argument.kind == "name" else "value"
        if is_operation(argument, "="):
            key, argument = argument.arguments[0].text, argument.arguments[1]
        if key == "phy":
            raise AkaikeError(
                f"write {example}." + " Name the tree's file under `tree`." * ("species" in example)
            )
        if key not in ("form", "nugget", "metric", "value", "fixed"):
            raise AkaikeError(f"{call.text} has no '{key}'. {suggestion(key, ['form', 'nugget', 'metric'])}")
        if key in found:
            raise AkaikeError(f"`{key}` is given twice. Write it as in {example}.")
        found[key] = argument
    if _flag(found, "fixed"):
        raise AkaikeError("each model estimates its own correlation. Remove `fixed`.")
    return found


def _columns(node: Expression, signs: tuple[str, ...], example: str) -> tuple[str, ...]:
    if is_operation(node, *signs) and len(node.arguments) == 2:
        return tuple(
            dict.fromkeys(name for side in node.arguments for name in _columns(side, signs, example))
        )
    if node.kind != "name":
        raise AkaikeError(
            f"`form` takes the names of columns, as in {example}. Work out anything else under `derive`."
        )
    return (node.text,)


def _flag(arguments: dict[str, Expression], key: str) -> bool:
    if key in arguments and arguments[key].text.upper() not in _FLAGS:
        raise AkaikeError(f"`{key}` is TRUE or FALSE.")
    return key in arguments and _FLAGS[arguments[key].text.upper()]


def _is_geographic(metric: Expression | None, name: str, axes: tuple[str, ...]) -> bool:
    if metric is None or metric.text == "euclidean":
        return False
    if metric.text != "haversine":
        raise AkaikeError('`metric` is "euclidean", or "haversine" for longitude and latitude.')
    if STRUCTURES[name] != "space" or len(axes) != 2:
        raise AkaikeError(
            'haversine needs two columns, as in corExp(form = ~ lon + lat, metric = "haversine").'
        )
    return True
