"""Marks on matplotlib's SVG renderer. Layouts are fixed, so its far slower Figure and Axes add nothing."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform
from numpy.typing import ArrayLike

from akaike.arrays import Floats
from akaike.report.figures.style import INK

_HAIR = 0.02  # the length of the stroke that makes a dot
_AS_IT_IS = IdentityTransform()


class Canvas:
    """One figure. Places are in points from its lower left corner, and later marks cover earlier ones."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self._file = io.StringIO()
        anonymous = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        self._renderer: Any = RendererSVG(width, height, self._file, metadata=anonymous)  # type: ignore[no-untyped-call]
        self._text = Text(rotation_mode="anchor", transform=_AS_IT_IS)
        self.fill(np.array([(0, 0), (width, 0), (width, height), (0, height)]), "white")

    def write(
        self,
        x: float,
        y: float,
        text: str,
        align: Literal["left", "center", "right"] = "left",
        turn: float = 0,
    ) -> None:
        """`y` is the baseline, and `turn` is in degrees anticlockwise."""
        x, y = round(x, 2), round(y, 2)
        self._text.set_position((x, y))
        self._text.set_horizontalalignment(align)
        font = self._text.get_fontproperties()
        self._renderer.draw_text(self._pen(INK), x, self.height - y, text, font, turn, mtext=self._text)

    def trace(
        self,
        points: Floats,
        colour: str,
        width: float,
        alpha: float = 1,
        ends: Literal["butt", "round", "projecting"] = "butt",
        dashes: Sequence[float] | None = None,
        within: Bbox | None = None,
    ) -> None:
        """NaN breaks the line. Many lines should be one, since the PDF renderer's cost is per element."""
        if np.isfinite(points).all(axis=1).any():
            pen = self._pen(colour, width, alpha, within)
            pen.set_capstyle(ends)
            pen.set_dashes(0, dashes)
            self._renderer.draw_path(pen, Path(points.round(2)), _AS_IT_IS)

    def fill(self, outline: Floats, colour: str, alpha: float = 1, within: Bbox | None = None) -> None:
        pen = self._pen(colour, within=within)
        self._renderer.draw_path(pen, Path(outline.round(2)), _AS_IT_IS, to_rgba(colour, alpha))

    def mark(self, points: Floats, symbol: str, colour: str, size: float) -> None:
        """`symbol` is one of matplotlib's markers."""
        if len(points):
            marker = MarkerStyle(symbol)
            shape = marker.get_path(), marker.get_transform() + Affine2D().scale(size)
            self._renderer.draw_markers(self._pen(colour), *shape, Path(points), _AS_IT_IS, to_rgba(colour))

    def finish(self) -> bytes:
        self._renderer.finalize()
        return self._file.getvalue().encode()

    def _pen(
        self, colour: str, width: float = 0, alpha: float = 1, within: Bbox | None = None
    ) -> GraphicsContextBase:
        pen: GraphicsContextBase = self._renderer.new_gc()
        pen.set_foreground(to_rgba(colour, alpha))
        pen.set_linewidth(width)
        pen.set_clip_rectangle(within)
        return pen


@dataclass(frozen=True)
class Axis:
    """Values from `low` to `high` lie from `start` to `end` on the canvas."""

    low: float
    high: float
    start: float
    end: float

    @property
    def unit(self) -> float:
        return (self.end - self.start) / (self.high - self.low)

    def place(self, values: ArrayLike) -> Floats:
        return np.asarray(self.start + self.unit * (np.asarray(values, dtype=float) - self.low))


@dataclass(frozen=True)
class Panel:
    """A part of a canvas, which takes values in the data's units. Lines and bands stop at its edges."""

    canvas: Canvas
    x: Axis
    y: Axis

    def points(self, x: ArrayLike, y: ArrayLike) -> Floats:
        return np.stack(np.broadcast_arrays(self.x.place(x), self.y.place(y)), axis=-1).reshape(-1, 2)

    def lines(self, x: ArrayLike, y: ArrayLike, colour: str, width: float, **style: Any) -> None:
        """One for each row of `y`."""
        x, y = np.broadcast_arrays(x, np.atleast_2d(y))
        gaps = np.full((len(y), 1), np.nan)
        points = self.points(np.hstack([x, gaps]), np.hstack([y, gaps]))
        self.canvas.trace(points, colour, width, within=self._edges(points), **style)

    def strokes(
        self,
        x0: ArrayLike,
        y0: ArrayLike,
        x1: ArrayLike,
        y1: ArrayLike,
        colour: str,
        width: float,
        **style: Any,
    ) -> None:
        x0, y0, x1, y1 = map(np.ravel, np.broadcast_arrays(x0, y0, x1, y1))
        self.lines(np.column_stack([x0, x1]), np.column_stack([y0, y1]), colour, width, **style)

    def dots(self, x: ArrayLike, y: ArrayLike, colour: str, size: float, alpha: float = 1) -> None:
        """Very short round strokes, which unlike markers are one element."""
        strokes = self.points(x, y)[:, None] + [(0, 0), (_HAIR, 0), (np.nan, np.nan)]
        self.canvas.trace(strokes.reshape(-1, 2), colour, size, alpha, ends="round")

    def band(self, x: ArrayLike, lower: ArrayLike, upper: ArrayLike, colour: str, alpha: float = 1) -> None:
        """It has gaps where a limit is NaN."""
        below, above = self.points(x, lower), self.points(x, upper)
        for run in np.ma.clump_unmasked(np.ma.masked_invalid(below[:, 1] + above[:, 1])):  # type: ignore[no-untyped-call]
            outline = np.vstack([below[run], above[run][::-1]])
            self.canvas.fill(outline, colour, alpha, self._edges(outline))

    def _edges(self, points: Floats) -> Bbox | None:
        """None if nothing crosses them, since clipping is costly."""
        corners = np.array([(self.x.start, self.y.start), (self.x.end, self.y.end)])
        return (
            Bbox(corners) if ((points < corners[0] - _HAIR) | (points > corners[1] + _HAIR)).any() else None
        )
