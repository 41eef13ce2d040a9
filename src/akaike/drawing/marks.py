"""Many marks as one artist, since the cost of a figure, and of its page in the PDF, is by the element."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from akaike.arrays import Floats, Ints
from akaike.drawing.sizes import MOST_POINTS

MOST_VECTOR_DOTS = 60


def dots(axes: Axes, x: ArrayLike, y: ArrayLike, colour: str, size: float, **style: Any) -> Line2D:
    """A dense layer is rasterised. `size` is a dot's diameter in points."""
    x, y = map(np.ravel, np.broadcast_arrays(x, y))
    style = {"marker": "o", "markeredgewidth": 0, "rasterized": len(x) > MOST_VECTOR_DOTS, **style}
    return axes.plot(x, y, linestyle="none", color=colour, markersize=size, **style)[0]


def lines(axes: Axes, x: ArrayLike, y: ArrayLike, colour: str, width: float, **style: Any) -> Line2D:
    """One for each row of `y`."""
    x, y = np.broadcast_arrays(x, np.atleast_2d(y))
    gaps = np.full((len(y), 1), np.nan)
    joined = np.hstack([x, gaps]).ravel(), np.hstack([y, gaps]).ravel()
    return axes.plot(*joined, color=colour, linewidth=width, **style)[0]


def strokes(
    axes: Axes,
    x0: ArrayLike,
    y0: ArrayLike,
    x1: ArrayLike,
    y1: ArrayLike,
    colour: str,
    width: float,
    **style: Any,
) -> Line2D:
    """Straight lines from each (x0, y0) to its (x1, y1)."""
    x0, y0, x1, y1 = map(np.ravel, np.broadcast_arrays(x0, y0, x1, y1))
    return lines(axes, np.column_stack([x0, x1]), np.column_stack([y0, y1]), colour, width, **style)


def band(
    axes: Axes, x: ArrayLike, lower: ArrayLike, upper: ArrayLike, colour: str, alpha: float = 0.2
) -> None:
    """It has gaps where a limit is NaN, and covers what was drawn before it, as lines do."""
    axes.fill_between(x, lower, upper, color=colour, alpha=alpha, linewidth=0, zorder=Line2D.zorder)


def sampled_rows(rows: int) -> Ints:
    """The rows that a scatter plot shows."""
    return np.random.default_rng(0).permutation(rows)[:MOST_POINTS]


def scatter_points(x: Floats, y: Floats, jitter: float = 0) -> tuple[Floats, Floats]:
    """An even sample of the rows, spread sideways over most of `jitter` where `x` is a factor."""
    kept = sampled_rows(len(x))
    return x[kept] + jitter * np.random.default_rng(1).uniform(-0.3, 0.3, len(kept)), y[kept]
