"""Works out an expression, as R would. Only the functions listed here can ever run."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import reduce

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.config.problems import shown
from akaike.errors import AkaikeError, listed
from akaike.formula.calls import DATE_PARTS
from akaike.formula.structure import COMPARISONS, LOGIC, Expression
from akaike.frame.table import Column, days_of

_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "log": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": np.abs,
    "floor": np.floor,
    "ceiling": np.ceil,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "qlogis": lambda p: np.log(p) - np.log1p(-p),
    "plogis": lambda q: np.exp(-np.logaddexp(0, -q)),
    "as.integer": np.trunc,
    "as.numeric": np.asarray,
}
_OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_CONSTANTS = {"pi": np.pi, "NA": np.nan, "TRUE": 1.0, "FALSE": 0.0}
_TRUTHS = {"true": 1.0, "t": 1.0, "false": 0.0, "f": 0.0}


class Evaluator:
    """Arrays broadcast, and a constant has no axes. `scale()` takes its constants from `fitted`."""

    def __init__(self, columns: Mapping[str, Column], fitted: Mapping[str, Column] | None = None) -> None:
        self.columns, self.fitted = columns, columns if fitted is None else fitted

    def column(self, node: Expression) -> Column:
        match node.kind:
            case "name":
                return self.columns[node.text]
            case "text":
                return Column("factor", None, np.array(0), (node.text,))
            case "number" | "constant":
                return Column("number", np.array(_CONSTANTS.get(node.text, node.text), dtype=np.float64))
        with np.errstate(all="ignore"):
            return self._call(node) if node.kind == "call" else self._operation(node)

    def numbers(self, node: Expression) -> Floats:
        return _numbers(self.column(node), node)

    def scaling(self, node: Expression) -> tuple[float, float]:
        """What a call of `scale()` subtracts, and what it then divides by."""
        subject, *flags = node.arguments
        centres, scales = [flag.text == "1" for flag in flags] or (True, True)
        known = Evaluator(self.fitted).numbers(subject)
        known = known[~np.isnan(known)]
        middle = known.sum() / max(len(known), 1) if centres else 0.0
        return middle, np.sqrt(np.square(known - middle).sum() / max(len(known) - 1, 1)) if scales else 1.0

    def _call(self, node: Expression) -> Column:
        function, (first, *others) = node.text, node.arguments
        if function == "I":
            return self.column(first)
        if function == "is.na":
            return Column("number", self.column(first).is_missing.astype(np.float64))
        if function == "ifelse":
            return _choice(self.numbers(first), *map(self.column, others))
        if function in DATE_PARTS:
            return Column("number", _date_part(node, self.column(first)))
        if function in ("pmin", "pmax"):
            sides = [self.column(side) for side in node.arguments]
            extreme = np.minimum if function == "pmin" else np.maximum
            return _like(sides, reduce(extreme, map(_numbers, sides, node.arguments)))
        values = self.numbers(first)
        if function == "scale":
            middle, spread = self.scaling(node)
            return Column("number", (values - middle) / spread)
        if function == "round":
            return Column("number", np.round(values, int(others[0].text) if others else 0))
        values = _FUNCTIONS[function](values)
        return Column(
            "number", values / np.log(float(others[0].text)) if node.calls("log") and others else values
        )

    def _operation(self, node: Expression) -> Column:
        if node.text == "%in%":
            return Column("number", _is_among(self.column(node.arguments[0]), node.arguments[1].arguments))
        sides = [self.column(side) for side in node.arguments]
        if node.text in COMPARISONS:
            return Column("number", _comparison(node, *sides))
        values = list(map(_numbers, sides, node.arguments))
        if node.text in LOGIC:
            return Column("number", _logic(node.text, values))
        if len(values) == 1:
            return Column("number", -values[0] if node.text == "-" else values[0])
        result = _OPERATORS[node.text](*values)
        if node.text == "^":  # which can turn NaN into 1
            return Column("number", _with_gaps(result, sides))
        is_shifted_date = node.text in "+-" and [side.kind for side in sides].count("date") == 1
        return Column("date" if is_shifted_date else "number", result)


def _numbers(column: Column, node: Expression) -> Floats:
    if column.values is not None:
        return column.values
    assert column.codes is not None
    if not {level.lower() for level in column.levels} <= _TRUTHS.keys():
        raise AkaikeError(
            f"{node} is text, such as {listed(map(shown, column.levels[:3]))}, where a number or TRUE or "
            f'FALSE is needed. Compare it with a level, as in {node} == "{column.levels[-1][:60]}".'
        )
    return np.array([*(_TRUTHS[level.lower()] for level in column.levels), np.nan])[column.codes]


def _like(sides: Sequence[Column], values: Floats) -> Column:
    return Column("date" if any(side.kind == "date" for side in sides) else "number", values)


def _with_gaps(result: Floats, sides: Sequence[Column]) -> Floats:
    return np.where(sides[0].is_missing | sides[1].is_missing, np.nan, result)


def _logic(sign: str, sides: list[Floats]) -> Floats:
    """FALSE & NA is FALSE, and TRUE | NA is TRUE."""
    truths = [np.abs(np.sign(side)) for side in sides]
    if sign == "!":
        return np.asarray(1 - truths[0])
    decisive = float(sign == "|")
    return np.where((truths[0] == decisive) | (truths[1] == decisive), decisive, truths[0] * truths[1])


def _comparison(node: Expression, left: Column, right: Column) -> Floats:
    sign, (first, second) = node.text, node.arguments
    for side, other, typed in ((left, right, second), (right, left, first)):
        if side.kind == "date" and other.kind == "number" and not typed.columns:
            raise AkaikeError(
                f'{node} compares a date with a number. Put a date in quotes, as in "2020-05-01", or '
                "write year(date)."
            )
    if left.kind == "date" and second.kind == "text":
        right = Column("date", np.array(day_of(second.text)))
    elif sign in ("==", "!=") and second.kind in ("text", "number"):
        return _with_gaps(np.abs(_is_among(left, [second]) - (sign == "!=")), [left, right])
    elif sign in ("==", "!=") and left.kind == right.kind == "factor":
        _, codes = _shared_levels([left, right])
        return _with_gaps(_OPERATORS[sign](*codes), [left, right])
    elif second.kind == "text":
        raise AkaikeError(f"{node} needs dates, and {first} holds none. Write a number without quotes.")
    return _with_gaps(_OPERATORS[sign](_numbers(left, first), _numbers(right, second)), [left, right])


def _is_among(column: Column, choices: Sequence[Expression]) -> Floats:
    """As in R, a missing cell is among none."""
    texts = {choice.text for choice in choices}
    if column.is_missing.all():
        return np.zeros(column.is_missing.shape)
    if column.values is None or (column.levels and column.kind == "number" and choices[0].kind == "text"):
        assert column.codes is not None
        return np.array([*(level in texts for level in column.levels), False], np.float64)[column.codes]
    try:
        values = list(map(day_of if column.kind == "date" else float, texts))
    except ValueError:
        raise AkaikeError(f"a number is compared with {listed(map(shown, sorted(texts)))}.") from None
    return np.isin(column.values, values).astype(np.float64)


def _choice(test: Floats, yes: Column, no: Column) -> Column:
    if yes.kind != "factor" and no.kind != "factor":
        assert yes.values is not None and no.values is not None
        return _like([yes, no], np.where(np.isnan(test), np.nan, np.where(test != 0, yes.values, no.values)))
    levels, codes = _shared_levels([yes, no])
    return Column("factor", None, np.where(np.isnan(test), -1, np.where(test != 0, *codes)), levels)


def _shared_levels(columns: Sequence[Column]) -> tuple[tuple[str, ...], list[Ints]]:
    """Each column's codes into one list of levels."""
    found: dict[str, int] = {}
    recoded = []
    for column in map(Column.as_factor, columns):
        assert column.codes is not None
        codes = [found.setdefault(level, len(found)) for level in column.levels]
        recoded.append(np.array([*codes, -1])[column.codes])
    return tuple(found), recoded


def day_of(text: str) -> float:
    try:
        return days_of(datetime.fromisoformat(text).replace(tzinfo=None))
    except ValueError:
        raise AkaikeError(f'{shown(text)} is compared with a date. Write it as "2020-05-01".') from None


def _date_part(node: Expression, dates: Column) -> Floats:
    if dates.values is None or (dates.kind != "date" and not dates.is_missing.all()):
        raise AkaikeError(f"{node} needs dates, such as 2020-05-01, and {node.arguments[0]} holds none.")
    days = np.floor(np.nan_to_num(dates.values)).astype("datetime64[D]")
    years = days.astype("datetime64[Y]")
    if node.text == "year":
        part = years.astype(np.int64) + 1970
    else:
        part = ((days if node.text == "yday" else days.astype("datetime64[M]")) - years).astype(np.int64) + 1
    return np.where(dates.is_missing, np.nan, part)
