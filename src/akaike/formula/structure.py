"""A parsed formula."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Expression:
    """A column, a number, a call or arithmetic. `str()` spells it as R does: `I(x^2)`, `log(y + 1)`.

    Arguments are positional once parsed: `s(x, k)` and `poly(x, degree, raw)` always carry all of theirs.
    """

    kind: Literal["name", "number", "text", "call", "operator"]
    text: str  # the column, the number, the function or the operator
    arguments: tuple["Expression", ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        if self.kind == "name":
            return (self.text,)
        return tuple(dict.fromkeys(name for argument in self.arguments for name in argument.columns))

    def calls(self, function: str) -> bool:
        return self.kind == "call" and self.text == function


@dataclass(frozen=True)
class Term:
    """A main effect or an interaction. Within one dataset, parts always come in the same order."""

    parts: tuple[Expression, ...]

    def __str__(self) -> str:
        return ":".join(map(str, self.parts))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for part in self.parts for name in part.columns))


@dataclass(frozen=True)
class RandomTerm:
    """Correlated effects of one grouping. `(1 | a/b)` and `(x || g)` each expand to two of these."""

    group: Term
    intercept: bool = True
    slopes: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Formula:
    """`str()` gives text that parses to the same formula."""

    response: Expression | None  # the successes of `cbind`; None in a one-sided formula
    failures: Expression | None = None
    intercept: bool = True
    terms: tuple[Term, ...] = ()  # smooths included; main effects first, as typed, then interactions
    offsets: tuple[Expression, ...] = ()  # what is inside `offset()`
    random: tuple[RandomTerm, ...] = ()
