"""Which terms need, or rule out, which others."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

from akaike.formula.structure import Expression, Term


def is_smooth(term: Term) -> bool:
    return term.variables[0].calls("s")


@lru_cache(maxsize=4096)
def powers(term: Term) -> Counter[Expression]:
    """A term as a product of powers: `f:I(x^2)` is f¹ x²."""
    return sum(map(_powers, term.variables), Counter())


def _powers(expression: Expression) -> Counter[Expression]:
    if expression.calls("I") or expression.calls("scale"):
        return _powers(expression.arguments[0])
    if expression.kind == "operator" and expression.text == "*":
        factors = [_powers(side) for side in expression.arguments if side.kind != "number"]
        return sum(factors, Counter()) or Counter([expression])
    if expression.kind == "operator" and expression.text == "^":
        base, exponent = expression.arguments
        if exponent.kind == "number" and float(exponent.text).is_integer() and float(exponent.text) > 0:
            return Counter({part: n * int(float(exponent.text)) for part, n in _powers(base).items()})
    return Counter([expression])


def needs(term: Term, lower: Term) -> bool:
    """An interaction needs its lower-order terms, and a power its lower powers."""
    high, low = powers(term), powers(lower)
    return term.part == lower.part and low.total() < high.total() and low <= high


def _subject(term: Term) -> Counter[Expression] | None:
    """What a smooth or a polynomial is a curve of."""
    curve = term.variables[0]
    return _powers(curve.arguments[0]) if len(term.variables) == 1 and curve.text in ("s", "poly") else None


def curves(term: Term, line: Term) -> bool:
    """Whether `term` is a smooth or a polynomial that contains the straight line `line`."""
    return term.part == line.part and term.variables[0].kind == "call" and _subject(term) == powers(line)


def are_alternatives(one: Term, other: Term) -> bool:
    """A smooth never enters beside a line, a polynomial or another smooth of the same variable."""
    return one.part == other.part and any(
        is_smooth(smooth) and _subject(smooth) in (powers(rival), _subject(rival))
        for smooth, rival in ((one, other), (other, one))
    )


def without_term(held: Collection[Term], dropped: Term, known: Iterable[Term]) -> list[Term]:
    """Without a term and those that need it. A smooth falls back on its line, if that is a `known` term."""
    gone = [t for t in held if t == dropped or needs(t, dropped) or (is_smooth(t) and curves(t, dropped))]
    lines = [t for t in known if is_smooth(dropped) and dropped in held and curves(dropped, t)]
    return [*(term for term in held if term not in gone), *lines]


def with_term(held: Collection[Term], wanted: Term) -> list[Term]:
    """With a term in the place of its alternatives, where there are any."""
    rivals = [term for term in held if term != wanted and are_alternatives(term, wanted)]
    return [*(term for term in held if term not in rivals), wanted] if rivals else list(held)
