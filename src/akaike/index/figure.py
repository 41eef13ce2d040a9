"""Support for each term or named model, and the size of each effect, in each analysis."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from akaike.drawing.labels import text_height, text_width, upright_apart, words, wrap_apart
from akaike.drawing.layouts import EDGE, GAP, Rows
from akaike.drawing.marks import dots, strokes
from akaike.drawing.scales import Scale, log_scale_with_room, scale_with_room
from akaike.drawing.sizes import LINE_HEIGHT
from akaike.drawing.style import BLUE, GREY, ORANGE, PALE
from akaike.index.records import Outcome

_BAR = 0.84  # of a column's width, for a weight of 1


def support_grid(outcomes: Sequence[Outcome], names: Sequence[str], headings: Sequence[str]) -> Figure:
    """A bar in each cell. It is grey where a noise baseline shows that a useless term could do as well."""
    rows = Rows([row.name for row in outcomes], share=0.3)
    columns = max(1, len(names))
    rows.width = max(rows.width, rows.left + columns * LINE_HEIGHT + EDGE)  # an upright heading's breadth
    room = (rows.width - rows.left - EDGE) / columns
    is_upright = any(text_width(word) > room - GAP for heading in headings for word in words(heading))
    headings = upright_apart(headings, 130, room) if is_upright else wrap_apart(headings, room - GAP)
    head = max(map(text_width if is_upright else text_height, headings), default=0) + EDGE + GAP
    figure, (axes,) = rows.panels((Scale(0, columns, ()), ""), margin=EDGE, head=head)
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(axis="x", length=0, labelbottom=False, labeltop=True, labelrotation=90 * is_upright)
    axes.set_xticks(np.arange(len(names)) + _BAR / 2, headings)

    weights = np.array([[row.support.get(name, np.nan) for name in names] for row in outcomes])
    has_baseline = any(row.above_noise is not None for row in outcomes)
    is_noise = np.array(
        [[has_baseline and name not in (row.above_noise or ()) for name in names] for row in outcomes],
        bool,
    )
    known = np.isfinite(weights)
    layers = (
        (known, np.ones_like(weights), PALE),
        (known & is_noise, weights, GREY),
        (known & ~is_noise, weights, BLUE),
    )
    for cells, lengths, colour in layers:
        y, x = np.nonzero(cells)
        strokes(axes, x, rows.places[y], x + _BAR * lengths[cells], rows.places[y], colour, 9)
    return figure


def effect_grid(outcomes: Sequence[Outcome], effects: Sequence[tuple[str, str]]) -> Figure:
    """A panel for each effect's name and scale, with a row for each analysis."""
    rows, columns, drawn = Rows([row.name for row in outcomes], share=0.25), [], []
    for name, measure in effects:
        found = [row.effect(name, measure) for row in outcomes]
        found = [one if one and not one["depends_on"] else None for one in found]
        numbers = np.array([one["numbers"] if one else [None] * 3 for one in found], dtype=float).T
        no_change = float(measure != "difference")
        fitting = log_scale_with_room if no_change else scale_with_room
        scale = fitting(np.append(numbers[0], no_change), numbers.ravel())
        columns.append((scale, f"{name} ({measure})"))
        drawn.append(
            (
                scale.within_reach(numbers),
                np.array([one["direction"] if one else 0 for one in found]),
                no_change,
            )
        )
    figure, panels = rows.panels(*columns)
    for axes, (numbers, directions, no_change) in zip(panels, drawn, strict=True):
        strokes(axes, no_change, 0, no_change, rows.depth, GREY, 0.6)
        for direction, colour in ((0, GREY), (1, BLUE), (-1, ORANGE)):
            (estimate, lower, upper), places = (
                numbers[:, directions == direction],
                rows.places[directions == direction],
            )
            strokes(axes, lower, places, upper, places, colour, 1.2)
            dots(axes, estimate, places, colour, 4)
    return figure
