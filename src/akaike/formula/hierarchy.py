"""Which terms need, or rule out, which others."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

from akaike.formula.smooths import Smooth, calls_smoother, smooth_of
from akaike.formula.structure import Expression, Term


def is_smooth(term: Term) -> bool:
    return calls_smoother(term.variables[0])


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


@lru_cache(maxsize=4096)
def _effects(term: Term) -> tuple[Counter[Expression], ...]:
    """The main effects and interactions that a term spans, the highest last. te(x, z) has x, z and x:z."""
    if not (smooth := smooth_of(term)):
        is_polynomial = len(term.variables) == 1 and term.variables[0].calls("poly")
        return (_powers(term.variables[0].arguments[0]) if is_polynomial else powers(term),)
    count, by = len(smooth.subjects), (smooth.by,) if smooth.by else ()
    sizes = [count] if smooth.function == "ti" else range(1, count + 1)
    return tuple(powers(Term(some + by)) for size in sizes for some in combinations(smooth.subjects, size))


def degree(term: Term) -> int:
    """1 for a main effect. A term has a higher degree than any that it needs."""
    return (_effects(term)[-1] if is_smooth(term) else powers(term)).total()


def needs(term: Term, lower: Term) -> bool:
    """An interaction needs its lower-order terms, and a power its lower powers.

    `s(x, by = f)` and `ti(x, z)` are interactions, whose lower-order terms may be lines or smooths.
    """
    if term.part != lower.part or (len(term.variables) == 1 and term.variables[0].kind == "name"):
        return False
    if is_smooth(term):
        own = _effects(term)
        return all(effect < own[-1] and effect not in own for effect in _effects(lower))
    high, low = powers(term), powers(lower)
    return low.total() < high.total() and low <= high


def needed_among(term: Term, terms: Iterable[Term]) -> list[Term]:
    """Where it needs two terms that exclude each other, the broader serves."""
    return broadest([lower for lower in terms if needs(term, lower)])


def broadest(terms: Collection[Term]) -> list[Term]:
    """Without those that have a more flexible alternative among them."""

    def breadth(term: Term) -> tuple[int, int]:
        return (len(_effects(term)), smooth.size) if (smooth := smooth_of(term)) else (0, 0)

    if not any(map(is_smooth, terms)):
        return list(terms)
    kept: list[Term] = []
    for term in sorted(terms, key=breadth, reverse=True):
        if not any(are_alternatives(term, other) for other in kept):
            kept.append(term)
    return [term for term in terms if term in kept]


def _spans(term: Term, other: Term) -> bool:
    return term.part == other.part and all(effect in _effects(term) for effect in _effects(other))


def _bends(term: Term) -> bool:
    return is_smooth(term) or (len(term.variables) == 1 and term.variables[0].calls("poly"))


def curves(term: Term, simpler: Term) -> bool:
    """Whether a smooth or a polynomial contains a straight line, or a surface the curve of one margin."""
    if not _bends(term) or not _spans(term, simpler):
        return False
    if _bends(simpler):
        return degree(simpler) < degree(term)
    return not ((smooth := smooth_of(term)) and smooth.is_cyclic)


def straightened(term: Term, known: Iterable[Term]) -> list[Term] | None:
    """What one curve is without its bends: a `known` line or, for a cycle, nothing. Otherwise None."""
    if not (smooth := smooth_of(term)) or len(smooth.inputs) > 1:
        return None
    return [] if smooth.is_cyclic else next(([line] for line in known if curves(term, line)), None)


def are_alternatives(one: Term, other: Term) -> bool:
    """A smooth never enters beside a line, a polynomial or another smooth whose effects it spans."""
    return any(is_smooth(smooth) and _spans(smooth, rival) for smooth, rival in ((one, other), (other, one)))


def isolates_interaction(term: Term, known: Collection[Term]) -> bool:
    """Whether support for a term says that its predictors interact, and not just that they matter.

    te(x, z) holds the curves of x and z, and s(x, by = f) that of x, unless it is tested against them.
    """
    if not (smooth := smooth_of(term)) or (smooth.function == "ti" and not smooth.by):
        return True
    margins = [replace(smooth, by=None)] if smooth.by else [Smooth.plain("s", x) for x in smooth.subjects]
    simpler = [other for other in known if is_smooth(other) and degree(other) < degree(term)]
    return all(any(_spans(other, one.term.of_part(term.part)) for other in simpler) for one in margins)


def without_term(held: Collection[Term], dropped: Term, known: Iterable[Term]) -> list[Term]:
    """Without a term and those that need it. A smooth falls back on the `known` terms that it contains."""
    gone = [t for t in held if t == dropped or needs(t, dropped) or (is_smooth(t) and curves(t, dropped))]
    simpler = broadest([t for t in known if is_smooth(dropped) and dropped in held and curves(dropped, t)])
    return [*(term for term in held if term not in gone), *simpler]


def with_term(held: Collection[Term], wanted: Term) -> list[Term]:
    """With a term in the place of its alternatives, where there are any."""
    rivals = [term for term in held if term != wanted and are_alternatives(term, wanted)]
    return [*(term for term in held if term not in rivals), wanted] if rivals else list(held)
