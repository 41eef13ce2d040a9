"""Support for each term, or each named model, in each analysis."""

from collections.abc import Mapping, Sequence

import numpy as np

from akaike.report.figures.canvas import Axis, Canvas, Panel
from akaike.report.figures.layouts import Rows
from akaike.report.figures.style import BLUE, GREY, PAGE_WIDTH, PALE, fit, text_width
from akaike.workflow.provenance import Outcome

_BAR = 0.84  # of a column's width, for a weight of 1
_SLANT = 40


def support_grid(outcomes: Sequence[Outcome], names: Sequence[str], labels: Mapping[str, str]) -> Canvas:
    """A bar in each cell. It is grey where a noise baseline shows that a useless term could do as well."""
    headings = [fit(labels.get(name, name), 130) for name in names]
    widest = max(map(text_width, headings), default=0)
    is_slanted = widest * len(names) > 300
    head = 16 + is_slanted * widest * np.sin(np.radians(_SLANT))
    rows = Rows([row.name for row in outcomes], head=head, room=150)
    columns = Axis(0, max(1, len(names)), rows.left, PAGE_WIDTH - is_slanted * 0.7 * widest)
    panel = Panel(rows.canvas, columns, rows.y)
    for (left, level), heading in zip(panel.points(range(len(names)), -0.75), headings, strict=True):
        rows.canvas.write(left, level, heading, turn=_SLANT * is_slanted)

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
        panel.strokes(x, y, x + _BAR * lengths[cells], y, colour, 9)
    return rows.canvas
