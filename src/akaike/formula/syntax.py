"""From a formula's text to a tree, by R's grammar. What the tree means is decided later."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from akaike.errors import AkaikeError
from akaike.formula.structure import PLAIN_NAME, PRECEDENCE, PREFIX_PRECEDENCE, Expression

MAX_LENGTH = 20_000
MAX_NESTING = 100
DOT = Expression("operator", ".")

_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
    |(?P<name>{PLAIN_NAME})
    |(?P<ticked>`(?:[^`\\]|\\.)+`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\u201c[^\u201d]*\u201d)
    |(?P<sign>\*\*|\|\||&&|%in%|[=!<>]=|\S)""",
    re.VERBOSE | re.DOTALL,
)
_SAME_SIGNS = {
    "**": "^",
    # As they come from a PDF or a word processor.
    "\N{TILDE OPERATOR}": "~",
    "\N{SMALL TILDE}": "~",
    "\N{MINUS SIGN}": "-",
    "\N{EN DASH}": "-",
    "\N{MULTIPLICATION SIGN}": "*",
    "\N{ASTERISK OPERATOR}": "*",
}
_HINTS = {
    "$": "Name the column alone, without the table and '$'.",
    "`": "A back-tick needs its partner.",
    "=": "Write the response, then '~', then the predictors. To compare two values, write '=='.",
    "and": "Write '&'.",
    "or": "Write '|'.",
    "in": 'Write %in%, as in habitat %in% c("bog", "fen").',
    ")": "Check that the brackets are in pairs and that no term is missing.",
}
_GENERAL_HINT = "Join terms with '+', and put back-ticks around a name with spaces or signs: `body mass`."


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def parse_tree(text: str) -> Expression:
    """Brackets stay in the tree as the operator `(`, and named arguments as the operator `=`."""
    if len(text) > MAX_LENGTH:
        raise AkaikeError(
            f"the formula has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. "
            "Write '.' for all the other columns."
        )
    return _Parser(unicodedata.normalize("NFC", text)).whole()


def walk(tree: Expression) -> Iterator[Expression]:
    """Every node. A long sum is a deep tree, so this does not recurse."""
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(reversed(node.arguments))


def is_operation(node: Expression, *signs: str) -> bool:
    return node.kind == "operator" and node.text in signs


def number(value: float) -> Expression:
    return Expression("number", repr(float(value)).removesuffix(".0"))


def refuse_nesting() -> NoReturn:
    raise AkaikeError(
        f"the formula is nested more than {MAX_NESTING} deep. Put the calculation in a column of the data."
    )


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        kind, found = str(match.lastgroup), match.group()
        if kind in ("ticked", "text"):
            found = re.sub(r"\\([\\`'\"])", r"\1", found[1:-1])
        yield _Token(kind, _SAME_SIGNS.get(found, found) if kind == "sign" else found, match.start())
    yield _Token("end", "", len(text))


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.waiting = list(_tokens(text))[::-1]

    def whole(self) -> Expression:
        tree = self.expression(0, 0)
        if self.waiting[-1].kind != "end":
            self.refuse(self.waiting[-1])
        return tree

    def expression(self, weakest: int, depth: int) -> Expression:
        if depth > MAX_NESTING:
            refuse_nesting()
        left = self.operand(depth + 1)
        while (rank := PRECEDENCE.get(self.next_sign(), -1)) >= weakest:
            sign = self.waiting.pop().text
            right = self.expression(rank + (sign != "^"), depth + 1)
            left = Expression("operator", sign, (left, right))
        return left

    def operand(self, depth: int) -> Expression:
        token = self.waiting.pop()
        match token.kind, token.text:
            case "number", digits if math.isfinite(value := float(digits.removesuffix("L"))):
                return number(value)
            case "text", text:
                return Expression("text", text)
            case "name", ".":
                return DOT
            case "name", function if self.take("("):
                return Expression("call", function, self.arguments(function, depth))
            case (("name" | "ticked"), name):
                return Expression("name", name)
            case "sign", sign if sign in PREFIX_PRECEDENCE:
                return Expression("operator", sign, (self.expression(PREFIX_PRECEDENCE[sign], depth),))
            case "sign", "(":
                inside = self.expression(0, depth)
                self.close()
                return Expression("operator", "(", (inside,))
        self.refuse(token)

    def arguments(self, function: str, depth: int) -> tuple[Expression, ...]:
        if self.take(")"):
            raise AkaikeError(f"{function}() has nothing between its brackets.")
        found: list[Expression] = []
        while not found or self.take(","):
            argument = self.expression(0, depth)
            if argument.kind == "name" and self.take("="):
                argument = Expression("operator", "=", (argument, self.expression(0, depth)))
            found.append(argument)
        self.close()
        return tuple(found)

    def next_sign(self) -> str:
        return self.waiting[-1].text if self.waiting[-1].kind == "sign" else ""

    def take(self, sign: str) -> bool:
        return self.next_sign() == sign and bool(self.waiting.pop())

    def close(self) -> None:
        if not self.take(")"):
            self.refuse(self.waiting[-1])

    def refuse(self, token: _Token) -> NoReturn:
        before = self.text[: token.start].strip()[-40:]
        if token.kind == "end":
            raise AkaikeError(
                f"the formula stops short after '{before}'. Check its brackets. Inside {{ }} or [ ] in the "
                "config, a formula with a comma needs quotes around it."
            )
        place = f"after '{before}'" if before else "at its start"
        hint = _HINTS.get(token.text, _GENERAL_HINT)
        raise AkaikeError(f"the formula cannot have '{token.text[:40]}' {place}. {hint}")
