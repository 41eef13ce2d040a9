"""Users' text, wrapped to the room that a figure has for it."""

import re
from collections.abc import Sequence
from functools import cache

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from akaike.drawing.sizes import FONT_SIZE, LINE_HEIGHT
from akaike.drawing.style import house_style, missing_glyphs_allowed
from akaike.text import one_line

_AFTER_A_BREAK = re.compile(r"(?<=[ _:/])(?! )|(?<=[^\W\d][.-])(?=\w)")


def text_width(text: str) -> float:
    """That of its widest line. Kerning is left out, so it errs on the wide side."""
    return max(sum(map(_advance, line)) for line in text.split("\n"))


def text_height(text: str) -> float:
    return LINE_HEIGHT * (text.count("\n") + 1)


def words(text: str) -> list[str]:
    """The pieces between which a line may break."""
    return _AFTER_A_BREAK.split(one_line(text))


def wrap(text: str, room: float, lines: int = 4) -> str:
    """Past `lines`, the middle is left out, since long names often differ only at one end."""
    text = shown = one_line(text)
    kept = min(len(text), int(lines * room))
    while len(broken := _broken(shown, room)) > lines and kept > 1:
        kept = min(kept - 1, kept * (lines + 1) // len(broken))
        shown = f"{text[: kept - kept // 2]}…{text[len(text) - kept // 2 :]}"
    return "\n".join(broken)


def wrap_apart(names: Sequence[str], room: float, lines: int = 4) -> list[str]:
    """Names that differ still do: they take more lines if they must."""
    different = len(set(map(one_line, names)))
    while len(set(wrapped := [wrap(name, room, lines) for name in names])) < different:
        lines += 1 + lines // 4
    return wrapped


def upright_apart(names: Sequence[str], room: float, breadth: float) -> list[str]:
    """For names that stand upright, `breadth` apart. Names that differ still do: they grow if they must."""
    different, lines = len(set(map(one_line, names))), max(1, int(breadth // LINE_HEIGHT))
    while len(set(wrapped := [wrap(name, room, lines) for name in names])) < different:
        room *= 1.2
    return wrapped


def _broken(text: str, room: float) -> list[str]:
    lines = [""]
    for word in re.findall(r"\S+ ?", text):
        for piece in _pieces(word, room):
            if lines[-1] and text_width((lines[-1] + piece).rstrip()) > room:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def _pieces(word: str, room: float) -> list[str]:
    """The word whole if it fits; else cut at its underscores and the like, or as a last resort anywhere."""
    if text_width(word.rstrip()) <= room:
        return [word]
    parts = _AFTER_A_BREAK.split(word)
    return [piece for part in parts for piece in ([part] if text_width(part.rstrip()) <= room else part)]


@cache
def _advance(character: str) -> float:
    """Measured between two bars, since a space has no outline of its own."""
    with missing_glyphs_allowed():
        between, bare = (
            text_to_path.get_text_width_height_descent(text, _font(), ismath=False)[0]
            for text in (f"|{character}|", "||")
        )
    return float(between - bare)


@cache
def _font() -> FontProperties:
    with house_style():
        return FontProperties(size=FONT_SIZE)
