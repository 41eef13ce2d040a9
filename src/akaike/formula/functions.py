"""The calculations that a formula, `derive` or `filter` may hold, checked and brought to one spelling."""

from collections.abc import Iterator
from dataclasses import replace

from akaike.errors import AkaikeError
from akaike.formula.calls import OF_ANY_NUMBER, SAME_FUNCTIONS, arguments_by_name, options, signed_number
from akaike.formula.scope import Scope
from akaike.formula.smooths import SMOOTHERS, calls_smoother, read_smooth
from akaike.formula.structure import COMPARISONS, LOGIC, Expression
from akaike.formula.syntax import MAX_NESTING, is_operation, number, refuse_nesting, walk

MAX_RANGE = 10_000

_STANDS_ALONE = ("factor", "relevel", "poly", *SMOOTHERS, "offset", "cbind")
_WRAPPERS = ("poly", "offset")
_SAME_SIGNS = {"&&": "&", "||": "|"}


def variable(node: Expression, scope: Scope) -> Expression:
    """One part of a term, or a response."""
    try:
        return _variable(node, scope)
    except AkaikeError:
        # A model frame has what was worked out beforehand, but not the columns that it came from.
        bare = Scope()
        found = _variable(node, bare)
        if bare.computed and all(map(scope.resolve, found.columns)):
            return found
        raise


def _variable(node: Expression, scope: Scope) -> Expression:
    node = _respelled(node)
    if node.kind == "name":
        return scope.column(node.text)
    if node.calls("relevel"):
        return _releveled(node, scope)
    if node.calls("factor"):
        subject = _of_columns(any_value(arguments_by_name(node)["x"], scope))
        return replace(node, arguments=(subject if subject.kind == "name" else scope.as_column(subject),))
    if calls_smoother(node):
        return _smooth(node, scope)
    if any(map(node.calls, _WRAPPERS)):
        found = _of_columns(_call(node, scope, 0))
        return replace(found, arguments=(_in_time(found.arguments[0], scope), *found.arguments[1:]))
    return _in_time(_of_columns(value(node, scope) if node.kind == "text" else any_value(node, scope)), scope)


def value(node: Expression, scope: Scope, depth: int = 0) -> Expression:
    """Something that gives one number for each row."""
    found = any_value(node, scope, depth)
    if found.kind == "text":
        raise AkaikeError(
            f"{found} is in quotes. A column's name takes back-ticks or nothing: `{found.text}`."
        )
    if gives_text(found):
        raise AkaikeError(f"{found} gives text, where a number is needed.")
    return found


def any_value(node: Expression, scope: Scope, depth: int = 0) -> Expression:
    """Something that gives a number, a date or a text for each row."""
    if depth > MAX_NESTING:
        refuse_nesting()
    node = _respelled(node)
    match node.kind, _SAME_SIGNS.get(node.text, node.text):
        case "name", _:
            return scope.meaning(node.text)
        case (("number" | "text"), _):
            return node
        case "call", function if function in _STANDS_ALONE and (depth or function != "cbind"):
            raise AkaikeError(f"{function}() cannot be inside another function or a calculation.")
        case "call", _:
            return _call(node, scope, depth)
        case _, "(":
            return any_value(node.arguments[0], scope, depth + 1)
        case _, "%in%":
            choices = Expression("call", "c", tuple(_choices(node.arguments[1])))
            return replace(node, arguments=(any_value(node.arguments[0], scope, depth + 1), choices))
        case _, sign if sign in COMPARISONS:
            return _comparison(sign, *(any_value(side, scope, depth + 1) for side in node.arguments))
        case _, sign if sign in ("+", "-", "*", "/", "^", *LOGIC):
            return Expression(
                "operator", sign, tuple(value(side, scope, depth + 1) for side in node.arguments)
            )
    raise AkaikeError(
        f"'{node.text}' cannot be part of a calculation, which takes + - * / ^, comparisons and & | !."
    )


def gives_text(expression: Expression) -> bool:
    """Whatever the data hold."""
    if expression.calls("ifelse") or expression.calls("I"):
        return any(map(gives_text, expression.arguments[-2:]))
    return expression.kind == "text"


def gives_truth(expression: Expression) -> bool:
    if expression.calls("ifelse") or expression.calls("I"):
        return all(map(gives_truth, expression.arguments[-2:]))
    is_constant = expression.kind == "constant" and expression.text != "pi"
    return is_constant or is_operation(expression, *COMPARISONS, *LOGIC, "%in%") or expression.calls("is.na")


def _respelled(node: Expression) -> Expression:
    return replace(node, text=SAME_FUNCTIONS.get(node.text, node.text)) if node.kind == "call" else node


def _of_columns(found: Expression) -> Expression:
    if not found.columns:
        raise AkaikeError(f"{found} uses no column of the data.")
    return found


def _in_time(found: Expression, scope: Scope) -> Expression:
    """Levels, and whatever looks at missing cells, are needed before the complete rows are chosen."""
    has_gaps = any(node.calls("is.na") or node == Expression("constant", "NA") for node in walk(found))
    return scope.as_column(found) if has_gaps or gives_text(found) else found


def _smooth(node: Expression, scope: Scope) -> Expression:
    def subject(given: Expression) -> Expression:
        return _in_time(_of_columns(value(given, scope, 1)), scope)

    def by(given: Expression) -> Expression:
        if calls_smoother(given) or any(map(given.calls, _WRAPPERS)):
            raise AkaikeError(f"by in {node.text}() takes a factor or a number, not {given.text}().")
        return _variable(given, scope)

    return read_smooth(node, subject, by).expression


def _releveled(node: Expression, scope: Scope) -> Expression:
    given = arguments_by_name(node)
    subject = variable(given["x"], scope)
    column = subject.arguments[0] if subject.calls("factor") else subject
    if column.kind != "name" or given["ref"].kind != "text":
        raise AkaikeError('relevel() takes a factor and a level in quotes: relevel(habitat, ref = "bog").')
    scope.set_reference(column, given["ref"].text)
    return subject


def _comparison(sign: str, left: Expression, right: Expression) -> Expression:
    """A text goes on the right."""
    if Expression("constant", "NA") in (left, right):
        raise AkaikeError("a comparison with NA is always missing. Write is.na(x) or !is.na(x).")
    if left.kind == "text":
        return Expression("operator", sign.translate(str.maketrans("<>", "><")), (right, left))
    return Expression("operator", sign, (left, right))


def _choices(node: Expression) -> Iterator[Expression]:
    for item in node.arguments if node.calls("c") or is_operation(node, "(") else [node]:
        ends = [signed_number(end) for end in item.arguments] if is_operation(item, ":") else [None]
        whole = sorted(int(end) for end in ends if end is not None and end.is_integer())
        if item.kind == "text":
            yield item
        elif (found := signed_number(item)) is not None:
            yield number(found)
        elif len(whole) == 2 and whole[1] - whole[0] < MAX_RANGE:
            yield from map(number, range(whole[0], whole[1] + 1))
        else:
            raise AkaikeError(
                '%in% takes numbers, or texts in quotes, as in c("bog", "fen"), c(1, 4) or 2010:2015.'
            )


def _call(node: Expression, scope: Scope, depth: int) -> Expression:
    function = node.text
    if function in OF_ANY_NUMBER:
        if len(node.arguments) < 2 or any(is_operation(item, "=") for item in node.arguments):
            raise AkaikeError(f"{function}() takes two or more values, and nothing else.")
        return replace(node, arguments=tuple(value(item, scope, depth + 1) for item in node.arguments))
    given = arguments_by_name(node)
    first, *others = given.values()
    if function == "as.Date":  # dates are read as dates anyway
        return any_value(first, scope, depth + 1)
    subject = (any_value if function in ("I", "is.na") else value)(first, scope, depth + 1)
    if function == "ifelse":
        return replace(node, arguments=(subject, *(any_value(item, scope, depth + 1) for item in others)))
    return replace(node, arguments=(subject, *map(number, options(function, given))))
