"""The house style, fixed layouts measured in points, and marks that are cheap to lay out as SVG."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import IdentityTransform
from numpy.typing import ArrayLike

from akaike.report.escaping import one_line

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, YELLOW = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00"
INK, GREY, PALE = "#22272b", "#7d868e", "#e3e7ea"

PAGE_WIDTH = 492
ROW_HEIGHT = 15
FONT_SIZE = 7.5
MIDLINE = FONT_SIZE / 3  # from the baseline to the middle of a figure's text
FOOT = 28  # room for tick labels and an axis label

STYLE: dict[Any, Any] = {
    "font.size": FONT_SIZE,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "text.parse_math": False,
    "text.color": INK,
    "axes.titley": 1.0,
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


def to_svg(figure: Figure) -> bytes:
    svg = io.BytesIO()
    FigureCanvasSVG(figure).print_svg(svg, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))  # type: ignore[no-untyped-call]
    return svg.getvalue()


def new_figure(width: float, height: float) -> Figure:
    return Figure((width / 72, height / 72), dpi=72)


def add_axes(figure: Figure, left: float, right: float, foot: float = FOOT, head: float = 5) -> Axes:
    """Axes from `left` to `right`, with `foot` below them and `head` above."""
    width, height = figure.bbox.size
    axes = figure.add_axes((left / width, foot / height, (right - left) / width, 1 - (foot + head) / height))
    axes.set_axis_off()  # a `Scale` draws the ticks, with far fewer elements
    return axes


def write(figure: Figure, x: float, y: float, text: str, **style: Any) -> None:
    """Text with its baseline at a place on the figure."""
    figure.text(x, y, text, transform=IdentityTransform(), rotation_mode="anchor", **style)


def trace(figure: Figure, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
    """A line through places on the figure."""
    figure.add_artist(Line2D(x, y, transform=IdentityTransform(), **style))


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


def row_figure(names: Sequence[str], head: float = 5, room: float = 210) -> tuple[Figure, float]:
    """A page-wide figure with a named row for each name, and the place where its axes can start."""
    names = [fit(name, room) for name in names]
    left = max(60, *map(text_width, names)) + 10
    height = FOOT + ROW_HEIGHT * len(names) + head
    figure = new_figure(PAGE_WIDTH, height)
    for row, name in enumerate(names):
        write(figure, left - 7, height - head - ROW_HEIGHT * (row + 0.5) - MIDLINE, name, ha="right")
    return figure, left


def row_axes(figure: Figure, left: float, right: float, rows: int, head: float = 5) -> Axes:
    axes = add_axes(figure, left, right, head=head)
    axes.set_ylim(rows - 0.5, -0.5)
    return axes


def strokes(axes: Axes, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, **style: Any) -> None:
    """Many straight lines as one path: the PDF renderer's cost is per element."""
    x0, y0, x1, y1, gap = map(np.ravel, np.broadcast_arrays(x0, y0, x1, y1, np.nan))
    if len(gap):
        x, y = np.column_stack([x0, x1, gap]), np.column_stack([y0, y1, gap])
        axes.plot(x.ravel(), y.ravel(), **{"solid_capstyle": "butt", **style})


def dots(axes: Axes, x: ArrayLike, y: ArrayLike, size: float, **style: Any) -> None:
    """Points as very short round strokes. The axes' limits must be set."""
    hair = np.ptp(axes.get_xlim()) * 1e-4
    strokes(axes, x, y, np.add(x, hair), y, linewidth=size, solid_capstyle="round", clip_on=False, **style)


def figure_of(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure
