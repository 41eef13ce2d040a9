"""The house style, and the room that text takes in it. Every length is in points."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import matplotlib
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from akaike.report.escaping import one_line

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, YELLOW = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00"
INK, GREY, PALE = "#22272b", "#7d868e", "#e3e7ea"

PAGE_WIDTH = 492
FONT_SIZE = 7.5
MIDLINE = FONT_SIZE / 3  # from the baseline to the middle of a figure's text
FOOT = 28  # room for tick labels and an axis label

STYLE: dict[Any, Any] = {
    "font.size": FONT_SIZE,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "path.simplify": False,
    "svg.fonttype": "none",  # text stays text, in whatever script the reader has a font for
    "svg.hashsalt": "akaike",
}


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        yield


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    return float(text_to_path.get_text_width_height_descent(text, FontProperties(), ismath=False)[0])


def fit(text: str, room: float) -> str:
    """Shortened in the middle if need be, since long names often differ only at one end."""
    text = shown = one_line(text)
    kept = len(text)
    while kept > 1 and text_width(shown) > room:
        kept = min(kept - 1, int(len(shown) * room / text_width(shown)) + 1)
        shown = f"{text[: kept - kept // 2]}…{text[len(text) - kept // 2 :]}"
    return shown
