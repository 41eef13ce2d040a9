"""Where panels, ticks and labels go."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from akaike.arrays import Floats
from akaike.report.figures.canvas import Axis, Canvas, Panel
from akaike.report.figures.scales import Scale
from akaike.report.figures.style import FONT_SIZE, FOOT, GREY, MIDLINE, PAGE_WIDTH, fit, text_width

HEAD = 5  # room above a panel
ROW_HEIGHT = 15
PANEL_HEIGHTS = {1: 165, 2: 150, 3: 122}  # by the number of panels across the page


def small_panel(across: int, x: Scale, y: Scale, x_label: str, y_label: str) -> Panel:
    """A figure of its own, of which `across` fit side by side on the page."""
    width = PAGE_WIDTH / across if across > 1 else PAGE_WIDTH * 0.62
    left = 20 + max(map(text_width, y.labels), default=0)
    right = width - 12
    crowded = x.are_levels and max(map(text_width, x.labels)) > (right - left) / len(x.labels) - 2
    x = replace(x, labels=[fit(label, 56 if crowded else width) for label in x.labels])
    foot = max(FOOT, 22 + max(map(text_width, x.labels))) if crowded else FOOT
    canvas = Canvas(width, PANEL_HEIGHTS[across] + foot - FOOT)
    panel = Panel(canvas, Axis(x.low, x.high, left, right), Axis(y.low, y.high, foot, canvas.height - HEAD))
    draw_x(panel, x, x_label, upright=crowded)
    draw_y(panel, y, y_label)
    return panel


class Rows:
    """A page-wide figure with a named row for each name. Its panels can start at `left`."""

    def __init__(self, names: Sequence[str], head: float = HEAD, room: float = 210) -> None:
        names = [fit(name, room) for name in names]
        self.left = max(60, *map(text_width, names)) + 10
        self.places = np.arange(len(names), dtype=float)
        self.y = Axis(len(names) - 0.5, -0.5, FOOT, FOOT + ROW_HEIGHT * len(names))
        self.canvas = Canvas(PAGE_WIDTH, self.y.end + head)
        for level, name in zip(self.y.place(self.places), names, strict=True):
            self.canvas.write(self.left - 7, level - MIDLINE, name, "right")

    def panel(self, left: float, right: float, x: Scale, label: str) -> Panel:
        panel = Panel(self.canvas, Axis(x.low, x.high, left, right), self.y)
        draw_x(panel, x, label)
        return panel


def draw_x(panel: Panel, scale: Scale, label: str, upright: bool = False) -> None:
    canvas, axis, foot = panel.canvas, panel.x, panel.y.start
    canvas.trace(_comb(axis, scale, foot), GREY, 0.6, ends="projecting")
    taken = 0.0  # a label that would touch the one before, or the figure's edge, is left out
    for place, text in zip(axis.place(scale.ticks), scale.labels, strict=True):
        half = (FONT_SIZE if upright else text_width(text)) / 2
        if place - half < taken or place + half > canvas.width:
            continue
        taken = place + half + 1
        if upright:
            canvas.write(place + MIDLINE, foot - 5, text, "right", turn=90)
        else:
            canvas.write(place, foot - 11, text, "center")
    canvas.write((axis.start + axis.end) / 2, 5, fit(label, axis.end - axis.start + 12), "center")


def draw_y(panel: Panel, scale: Scale, label: str) -> None:
    canvas, axis, left = panel.canvas, panel.y, panel.x.start
    canvas.trace(_comb(axis, scale, left)[:, ::-1], GREY, 0.6, ends="projecting")
    for place, text in zip(axis.place(scale.ticks), scale.labels, strict=True):
        canvas.write(left - 5, place - MIDLINE, text, "right")
    canvas.write(9, (axis.start + axis.end) / 2, fit(label, axis.end - axis.start + 8), "center", turn=90)


def _comb(axis: Axis, scale: Scale, level: float) -> Floats:
    """An axis line and its ticks as one path, by their places along the axis and across it."""
    points = [(axis.start, level), (axis.end, level)]
    for place in axis.place(scale.ticks):
        points += [(np.nan, np.nan), (place, level), (place, level - 2.5)]
    return np.array(points)
