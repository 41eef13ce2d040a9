"""Expands `+ - * : / ^ %in%` into a list of terms, as R's `terms()` does."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from akaike.errors import AkaikeError
from akaike.formula.structure import Expression
from akaike.formula.syntax import DOT, is_operation

MAX_TERMS = 2_000
_MAX_STEPS = 2_000_000
_BINARY = ("+", "-", "*", ":", "/", "^", "%in%")


class Expansion(NamedTuple):
    terms: tuple[int, ...] = ()  # each is a set of variables, one to a bit
    intercept: bool | None = None  # None until the formula says


class Expander:
    def __init__(self, leaf: Callable[[Expression], Sequence[int]]) -> None:
        """`leaf` gives the terms for a variable, a random effect or `.`."""
        self.leaf = leaf
        self.steps = 0

    def expand(self, node: Expression) -> Expansion:
        chain = []
        while is_operation(node, *_BINARY) and len(node.arguments) == 2:
            chain.append(node)
            node = node.arguments[0]
        result = self.operand(node)
        for link in reversed(chain):
            right = link.arguments[1]
            if link.text == "^":
                result = self.power(result, right, is_dot=link.arguments[0] is DOT)
            else:
                result = self.combine(result, link.text, self.expand(right))
        return result

    def operand(self, node: Expression) -> Expansion:
        if node.kind == "number":
            if node.text not in ("0", "1"):
                raise AkaikeError(f"{node.text} is not a term. Arithmetic goes inside I(), as in I(2 * x).")
            return Expansion(intercept=node.text == "1")
        if is_operation(node, "+", "-"):
            return self.combine(Expansion(), node.text, self.expand(node.arguments[0]))
        if is_operation(node, "(") and not is_operation(node.arguments[0], "|", "||"):
            return self.expand(node.arguments[0])
        return Expansion(self.distinct(self.leaf(node)))

    def combine(self, left: Expansion, sign: str, right: Expansion) -> Expansion:
        intercept = left.intercept if right.intercept is None else right.intercept != (sign == "-")
        if sign not in "+-" and not (left.terms and right.terms):
            raise AkaikeError(
                f"'{sign}' needs a term on each side. Arithmetic goes inside I(), as in I(1/x)."
            )
        terms: Iterable[int]
        match sign:
            case "+":
                terms = left.terms + right.terms
            case "-":
                removed = set(right.terms)
                terms = [term for term in left.terms if term not in removed]
            case ":":
                terms = self.products(left.terms, right.terms)
            case "*":
                terms = left.terms + right.terms + self.products(left.terms, right.terms)
            case "/":
                terms = left.terms + self.products([reduce(or_, left.terms)], right.terms)
            case _:
                terms = self.products(left.terms, [reduce(or_, right.terms)])
        return Expansion(self.distinct(terms), intercept)

    def power(self, base: Expansion, exponent: Expression, is_dot: bool) -> Expansion:
        is_count = exponent.kind == "number" and exponent.text.isdigit() and exponent.text != "0"
        if not is_count or (len(base.terms) < 2 and not is_dot):
            raise AkaikeError(
                "outside I(), '^' gives interactions, as in (a + b + c)^2, and never a power. "
                "For a square, write I(x^2)."
            )
        terms = base.terms
        for _ in range(int(exponent.text) - 1):
            before, terms = terms, self.products(base.terms, terms)
            if len(terms) == len(before):
                break
        return Expansion(terms, base.intercept)

    def products(self, left: Sequence[int], right: Sequence[int]) -> tuple[int, ...]:
        self.steps += len(left) * len(right)
        return self.distinct(first | second for first in left for second in right)

    def distinct(self, terms: Iterable[int]) -> tuple[int, ...]:
        found = () if self.steps > _MAX_STEPS else tuple(dict.fromkeys(terms))
        if self.steps > _MAX_STEPS or len(found) > MAX_TERMS:
            raise AkaikeError(
                f"the formula expands to too many terms; the limit is {MAX_TERMS:,}. "
                "Name the columns and interactions that you have a reason to expect."
            )
        return found
