"""Figures whose margins are worked out from their labels, in points.

matplotlib's layout engines would draw each figure twice. The axes are ordinary subplots, so a user who
resizes a figure can still call `set_layout_engine("constrained")`.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from akaike.drawing.labels import text_height, text_width, upright_apart, words, wrap, wrap_apart
from akaike.drawing.reuse import blank_figure
from akaike.drawing.scales import NUMBER_FORMAT, Scale
from akaike.drawing.sizes import LINE_HEIGHT, POINTS_PER_INCH
from akaike.drawing.style import figure_width, file_content

EDGE = 3  # clear room round a figure
TICK = 5  # a tick and the gap to its label
GAP = 4  # between labels
RIGHT_MARGIN = 12
ROW_HEIGHT = 15
SHORTEST_AXIS = 20
KEY_HANDLE = 36  # a key's line, with the gaps on both sides of its name
PAGE_SHARES = {1: 0.62, 2: 1 / 2, 3: 1 / 3}  # by the number of panels across the page


def small_panel(across: int, x: Scale, y: Scale, x_label: str, y_label: str) -> tuple[Figure, Axes]:
    """A figure of one panel, of which `across` (1 to 3) fit side by side on the page."""
    width = figure_width(PAGE_SHARES[across])
    height = 36 + width / 3
    y_label = wrap(y_label, height, lines=5)
    y = replace(y, names=wrap_apart(y.names, width / 4, lines=2))
    left = EDGE + text_height(y_label) + GAP + max(map(text_width, y.labels), default=0) + TICK
    length = width - left - RIGHT_MARGIN
    foot = _Foot(x, x_label, length, RIGHT_MARGIN - 1)
    figure = _figure([foot], "log" if y.kind == "log" else "linear")
    _set_margins(figure, width, height, left, RIGHT_MARGIN, foot.height, LINE_HEIGHT / 2 + EDGE)
    [axes] = figure.axes
    foot.draw(axes)
    axes.set(ylim=(y.low, y.high), ylabel=y_label)
    _set_ticks(axes.yaxis, y)
    return figure, axes


class Rows:
    """A page-wide figure with a row for each name, at `places`. A row of one line is 1 high."""

    def __init__(self, names: Sequence[str], share: float = 0.42, lines: int = 5) -> None:
        """The names take up to `share` of the width."""
        self.width = figure_width()
        self.names = wrap_apart(names, share * self.width, lines)
        self.left = EDGE + max([40, *map(text_width, self.names)]) + 2 * GAP
        heights = np.array([1 + (text_height(name) - LINE_HEIGHT) / ROW_HEIGHT for name in self.names])
        self.places = np.cumsum(heights) - heights / 2
        self.depth = max(1.0, float(heights.sum()))

    def panels(
        self, *columns: tuple[Scale, str], margin: float = RIGHT_MARGIN, head: float = EDGE
    ) -> tuple[Figure, list[Axes]]:
        """A panel for each scale and its label, with `margin` on its right and `head` above it."""
        length = max(SHORTEST_AXIS, (self.width - self.left) / len(columns) - margin)
        self.width = self.left + len(columns) * (length + margin)  # wider than asked only if labels need it
        feet = [_Foot(scale, label, length, min(margin / 2, RIGHT_MARGIN) + 2) for scale, label in columns]
        below = max(foot.height for foot in feet)
        figure = _figure(feet, "rows")
        _set_margins(figure, self.width, ROW_HEIGHT * self.depth, self.left, margin, below, head)
        figure.subplots_adjust(wspace=margin / length)
        panels = figure.axes
        for axes, foot in zip(panels, feet, strict=True):
            foot.draw(axes)
            axes.set(ylim=(self.depth, 0), yticks=[])
        panels[0].set_yticks(self.places, self.names)
        return figure, panels


def add_key(figure: Figure, handles: Sequence[Artist], names: Sequence[str]) -> None:
    """Makes the figure taller, and names the handles below its panels."""
    width, height = figure.get_size_inches() * POINTS_PER_INCH
    names = wrap_apart(names, width - 2 * EDGE - KEY_HANDLE)
    columns = int(np.clip((width - 2 * EDGE) // (KEY_HANDLE + max(map(text_width, names))), 1, len(names)))
    heights = np.array([text_height(name) + 2.5 for name in names])
    extra = max(column.sum() for column in np.array_split(heights, columns)) + 2 * EDGE
    bottom, top = figure.subplotpars.bottom, figure.subplotpars.top
    figure.set_size_inches(width / POINTS_PER_INCH, (height + extra) / POINTS_PER_INCH)
    figure.subplots_adjust(
        bottom=(bottom * height + extra) / (height + extra), top=(top * height + extra) / (height + extra)
    )
    spacing = {"labelspacing": 0.35, "columnspacing": 1.5, "borderpad": 0, "borderaxespad": 0.4}
    figure.legend(handles, names, loc="lower center", ncols=columns, **spacing)


class _Foot:
    """The labels under an axis that is `length` long. They may reach `overhang` past its ends."""

    def __init__(self, scale: Scale, label: str, length: float, overhang: float) -> None:
        self.label = wrap(label, length + 2 * overhang - GAP)
        self.is_upright = False
        if scale.kind == "levels":
            scale = self._with_fitted_levels(scale, length / len(scale.ticks))
        breadth, depth = (text_height, text_width) if self.is_upright else (text_width, text_height)
        kept, taken = [], -overhang - GAP
        for at, (place, text) in enumerate(zip(scale.tick_shares * length, scale.labels, strict=True)):
            half = breadth(text) / 2 - self.is_upright * GAP / 1.5
            if place - half >= taken + GAP and place + half <= length + overhang:
                kept.append(at)
                taken = place + half
        names = [scale.names[at] for at in kept if scale.names]
        self.scale = replace(scale, ticks=[scale.ticks[at] for at in kept], names=names)
        self.height = TICK + max(map(depth, self.scale.labels), default=0) + GAP + text_height(self.label) + 1

    def _with_fitted_levels(self, scale: Scale, room: float) -> Scale:
        """Wrapped between their words if that is enough, and otherwise turned upright."""
        longest_word = max(text_width(word.strip()) for name in scale.names for word in words(name))
        level = wrap_apart(scale.names, max(room - GAP - 1, longest_word))
        widths = [text_width(name) for name in level]
        are_apart = all((left + right) / 2 + GAP < room for left, right in pairwise(widths))
        if are_apart and max(widths[0], widths[-1]) <= room + GAP:
            return replace(scale, names=level)
        self.is_upright = True
        return replace(scale, names=upright_apart(scale.names, 70, room))

    def draw(self, axes: Axes) -> None:
        axes.set(xlim=(self.scale.low, self.scale.high), xlabel=self.label)
        _set_ticks(axes.xaxis, self.scale)


class _Chart(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows a plain Figure only once pyplot has been used."""
        return file_content(self, "png", int(self.dpi))


def _figure(feet: Sequence[_Foot], y: Literal["linear", "log", "rows"]) -> Figure:
    """With a panel above each foot."""
    forms = tuple((foot.scale.kind == "log", foot.is_upright) for foot in feet)

    def make() -> Figure:
        figure = _Chart()
        for axes, (is_log, is_upright) in zip(
            figure.subplots(1, len(forms), squeeze=False)[0], forms, strict=True
        ):
            if is_log:
                axes.set_xscale("log")
            if is_upright:
                axes.tick_params(axis="x", labelrotation=90)
            if y == "log":
                axes.set_yscale("log")
            if y == "rows":
                axes.spines["left"].set_visible(False)
                axes.tick_params(axis="y", length=0, pad=2 * GAP - 1)
        return figure

    return blank_figure((forms, y), make)


def _set_margins(
    figure: Figure, width: float, panel_height: float, left: float, right: float, below: float, above: float
) -> None:
    height = below + panel_height + above
    figure.set_size_inches(width / POINTS_PER_INCH, height / POINTS_PER_INCH)
    figure.subplots_adjust(left / width, below / height, 1 - right / width, 1 - above / height)


def _set_ticks(axis: Axis, scale: Scale) -> None:
    axis.set_major_formatter(NUMBER_FORMAT)  # so that ticks which a user sets get labels too
    axis.set_ticks(scale.ticks, scale.names or None)
    axis.minorticks_off()
