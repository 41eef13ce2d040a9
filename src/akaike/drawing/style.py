"""The house style, in which every figure is drawn and saved."""

import io
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from akaike.drawing.sizes import FONT_SIZE, PAGE_WIDTH

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, YELLOW = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00"
INK, GREY, SILVER, PALE = "#22272b", "#7d868e", "#98a1a9", "#e3e7ea"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, YELLOW)
MARKERS = "os^Dv*"

SCREEN_DPI, PRINT_DPI = 220, 600
_EAST_ASIAN_FONTS = ("Noto Sans CJK JP", "WenQuanYi Zen Hei", "Arial Unicode MS", "Microsoft YaHei")
_STYLE: dict[str, Any] = {
    "font.size": FONT_SIZE,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "text.hinting": "no_hinting",  # so that text is as wide in every format
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), GREY),
    **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.6),
    **dict.fromkeys(("xtick.major.size", "ytick.major.size", "xtick.major.pad", "ytick.major.pad"), 2.5),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
    "axes.labelpad": 3,
    "axes.titlesize": "medium",
    "axes.titley": 1.0,  # left to itself, matplotlib measures every tick to place a title
    "lines.linewidth": 1.2,
    "lines.markersize": 4.2,
    "lines.solid_capstyle": "butt",
    "figure.dpi": 144,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",  # text stays text, in whatever script the reader has a font for
    "svg.hashsalt": "akaike",
}
# Without dates and versions, the same figure is the same bytes.
_ANONYMOUS = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": dict.fromkeys(("CreationDate", "Creator", "Producer")),
    "png": dict.fromkeys(("Software",)),
}
_width: ContextVar[float | None] = ContextVar("width", default=None)  # 0 for the page's own


@contextmanager
def house_style(width: float | None = None) -> Iterator[None]:
    """With a `width`, every figure is laid out that many points wide, and its text keeps its size."""
    with ExitStack() as stack:
        if _width.get() is None:  # matplotlib takes a while to check every setting
            style = _STYLE | {"font.family": ["sans-serif", *_fallback_fonts()]}
            stack.enter_context(matplotlib.style.context(["default", style]))
            stack.enter_context(missing_glyphs_allowed())
        stack.callback(_width.reset, _width.set(width or 0))
        yield


@contextmanager
def missing_glyphs_allowed() -> Iterator[None]:
    """A browser draws an SVG's text in its own fonts."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s)Glyph .* missing|Matplotlib currently does not support")
        yield


def figure_width(share: float = 1) -> float:
    """The width that was asked for, or else this share of the report's page."""
    return _width.get() or PAGE_WIDTH * share


def file_content(figure: Figure, file_format: str, dpi: int = PRINT_DPI) -> bytes:
    """`dpi` is that of a PNG, and of the rasterised layers in the other formats."""
    file = io.BytesIO()
    with house_style():
        figure.savefig(file, format=file_format, dpi=dpi, metadata=_ANONYMOUS[file_format])
    return file.getvalue()


@cache
def _fallback_fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return [name for name in _EAST_ASIAN_FONTS if name in installed][:1]
