"""A parsed formula."""

import re
from dataclasses import dataclass, field
from typing import Literal

PLAIN_NAME = r"(?:[^\W\d]|\.(?!\d))[\w.]*"
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
LOGIC = ("&", "|", "!")
PREFIX_PRECEDENCE = {"~": 2, "!": 4, "+": 10, "-": 10}
PRECEDENCE = {
    "~": 1,
    **dict.fromkeys(("|", "||"), 2),
    **dict.fromkeys(("&", "&&"), 3),
    **dict.fromkeys(COMPARISONS, 5),
    **dict.fromkeys("+-", 6),
    **dict.fromkeys("*/", 7),
    "%in%": 8,
    ":": 9,
    "^": 11,
}


def quoted(text: str, mark: str) -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, f"\\{mark}") + mark


def spelled(name: str) -> str:
    """A column's name as a formula must write it."""
    return name if name != "." and re.fullmatch(PLAIN_NAME, name) else quoted(name, "`")


@dataclass(frozen=True)
class Expression:
    """A column, a number, a call or arithmetic. `str()` spells it as R does: `I(x^2)`, `log(y + 1)`.

    Arguments are positional once parsed: `poly(x, degree, raw)` always carries all of its own.
    `log(x, base)` and `scale(x, center, scale)` carry theirs unless they are the defaults. TRUE is 1.
    Only smooths keep named arguments, which `smooths.py` reads.
    """

    kind: Literal["name", "number", "constant", "text", "call", "operator"]
    text: str  # the column, the number, the function or the operator
    arguments: tuple["Expression", ...] = ()
    is_computed: bool = field(default=False, compare=False)  # a column that is named by its own definition

    def __str__(self) -> str:
        match self.kind:
            case "name" if not self.is_computed:
                return spelled(self.text)
            case "text":
                return quoted(self.text, '"')
            case "call":
                return f"{self.text}({', '.join([str(self.arguments[0]), *self._options()])})"
            case "operator" if self.text == "=":
                return " = ".join(map(str, self.arguments))
            case "operator":
                return self._operation()
        return self.text

    @property
    def columns(self) -> tuple[str, ...]:
        if self.kind == "name":
            return (self.text,)
        return tuple(dict.fromkeys(name for argument in self.arguments for name in argument.columns))

    def calls(self, function: str) -> bool:
        return self.kind == "call" and self.text == function

    def _options(self) -> list[str]:
        options = [str(argument) for argument in self.arguments[1:]]
        match self.text, options:
            case "poly", [degree, raw]:
                return [degree] + ["raw = TRUE"] * (raw == "1")
            case "scale", [center, scale]:
                return ["center = FALSE"] * (center == "0") + ["scale = FALSE"] * (scale == "0")
        return options

    def _operation(self) -> str:
        rank = self._precedence()
        if len(self.arguments) == 1:
            return self.text + self.arguments[0]._bracketed_below(rank)
        left, right = self.arguments
        sign = self.text if self.text in "^/" else f" {self.text} "
        return left._bracketed_below(rank + (self.text == "^")) + sign + right._bracketed_below(rank + 1)

    def _precedence(self) -> int:
        return (PREFIX_PRECEDENCE if len(self.arguments) == 1 else PRECEDENCE)[self.text]

    def _bracketed_below(self, rank: int) -> str:
        return f"({self})" if self.kind == "operator" and self._precedence() < rank else str(self)


@dataclass(frozen=True)
class Term:
    """A main effect or an interaction. Within one dataset, variables always come in the same order."""

    variables: tuple[Expression, ...]
    part: str = ""  # of the model, where it is not the first: "detection", say

    def __str__(self) -> str:
        return f"{self.part}: " * bool(self.part) + ":".join(map(str, self.variables))

    def of_part(self, part: str) -> "Term":
        return Term(self.variables, part)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for part in self.variables for name in part.columns))


@dataclass(frozen=True)
class RandomTerm:
    """Correlated effects of one grouping. `(1 | a/b)` and `(x || g)` each expand to two of these."""

    group: Term
    intercept: bool = True
    slopes: tuple[Term, ...] = ()

    def __str__(self) -> str:
        effects = ["0"] * (not self.intercept) + [str(slope) for slope in self.slopes]
        return f"({' + '.join(effects) or '1'} | {self.group})"


@dataclass(frozen=True)
class Formula:
    """`str()` gives text that parses to the same formula."""

    response: Expression | None  # the successes of `cbind`; None in a one-sided formula
    failures: Expression | None = None
    intercept: bool = True
    terms: tuple[Term, ...] = ()  # smooths included; main effects first, as typed, then interactions
    offsets: tuple[Expression, ...] = ()  # what is inside `offset()`
    random: tuple[RandomTerm, ...] = ()
    times: tuple[
        Expression, ...
    ] = ()  # of `Surv`: the stop, or the start and the stop; `response` is the event
    strata: tuple[Expression, ...] = ()  # the columns inside `strata()`
    clusters: tuple[Expression, ...] = ()  # and inside `cluster()`

    def __str__(self) -> str:
        left = f"cbind({self.response}, {self.failures})" if self.failures else str(self.response or "")
        if self.times:
            left = f"Surv({', '.join(map(str, (*self.times, self.response)))})"
        fixed = ["0"] * (not self.intercept) + [str(term) for term in self.terms] or ["1"]
        right = [*fixed, *(f"offset({offset})" for offset in self.offsets), *map(str, self.random)]
        for function, columns in (("strata", self.strata), ("cluster", self.clusters)):
            right += [f"{function}({', '.join(map(str, columns))})"] * bool(columns)
        return f"{left} ~ {' + '.join(right)}".lstrip()

    @property
    def outcomes(self) -> tuple[Expression, ...]:
        """The response, or the successes and the failures."""
        return tuple(side for side in (self.response, self.failures) if side)

    @property
    def predictors(self) -> tuple[Expression, ...]:
        """The variables of the fixed terms and of the random slopes."""
        slopes = [slope for random in self.random for slope in random.slopes]
        return tuple(dict.fromkeys(part for term in (*self.terms, *slopes) for part in term.variables))

    @property
    def groups(self) -> tuple[Expression, ...]:
        return tuple(dict.fromkeys(part for random in self.random for part in random.group.variables))
