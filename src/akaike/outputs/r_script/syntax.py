"""R code as text. It is all ASCII, so that it means the same in every locale."""

import re
import unicodedata
from collections.abc import Collection, Iterable

_RESERVED = {
    *("if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE", "NULL"),
    *("Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_", "T", "F", "pi"),
    *("d", "fit", "mu", "phi", "zero", "theta", "among", "curved", "straight"),  # the script's own
}
_LONGEST_NAME = 40
_WIDTH = 100
_PIECES = re.compile(r'"(?:[^"\\]|\\.)*"|, | \+ |.')


def string(text: str) -> str:
    """The only way in which a user's text enters the script, apart from `plain_name`."""
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    if " " <= character <= "~":
        return character
    code = ord(character) or 0xFFFD  # R's strings cannot hold a zero
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def plain_name(text: str, taken: Collection[str]) -> str:
    """A name that needs no back-ticks, which nlme, mgcv and others cannot take."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = re.sub(r"[^\w.]+", "_", letters)[:_LONGEST_NAME].strip("_.") or "column"
    name = name if name[0].isalpha() else f"x{name}"
    found, count = name, 1
    while found in taken or found in _RESERVED:
        count += 1
        found = f"{name}_{count}"
    return found


def number(value: float) -> str:
    return repr(float(value)).removesuffix(".0").replace("inf", "Inf").replace("nan", "NaN")


def vector(items: Iterable[str]) -> str:
    found = list(items)
    return found[0] if len(found) == 1 else call("c", *found)


def call(function: str, /, *arguments: str | None, **named: str | None) -> str:
    """Arguments that are None or empty are left out."""
    given = [*arguments, *(value and f"{name} = {value}" for name, value in named.items())]
    return f"{function}({', '.join(filter(None, given))})"


def wrapped(code: str) -> str:
    """Long lines are broken after a comma or a plus, and never inside a string."""
    lines = []
    for line in code.splitlines():
        indent = " " * (len(line) - len(line.lstrip()) + 2)
        chunks = [""]
        for piece in _PIECES.findall(line):
            chunks[-1] += piece
            chunks += [""] * (piece in (", ", " + "))
        lines.append(chunks[0])
        for chunk in chunks[1:]:
            if len(lines[-1]) + len(chunk) > _WIDTH:
                lines[-1:] = [lines[-1].rstrip(), indent]
            lines[-1] += chunk
    return "\n".join(lines)
