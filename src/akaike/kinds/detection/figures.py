"""The chance of detection against the number of visits, and occupancy through the seasons."""

import numpy as np
from matplotlib.figure import Figure

from akaike.drawing.layouts import add_key, small_panel
from akaike.drawing.marks import band, dots, lines, strokes
from akaike.drawing.scales import number_scale, predictor_scale
from akaike.drawing.style import BLUE, GREY, ORANGE
from akaike.kinds.detection import DETECTION
from akaike.kinds.detection.description import SURE, Facts

MOST_VISITS = 400


def detection_by_visits(facts: Facts, across: int, x_label: str, y_label: str) -> Figure:
    typical, chance = facts.visits_each[1], facts.chances[DETECTION]
    visits = np.arange(max(min(1.3 * facts.visits_needed[0], MOST_VISITS), typical, 4) + 2)
    fit, lower, upper = (1 - (1 - p) ** visits for p in (chance.fit, chance.lower, chance.upper))
    figure, axes = small_panel(
        across, number_scale(visits, whole=True), number_scale([0, 1]), x_label, y_label
    )
    strokes(axes, 0, SURE, visits[-1], SURE, GREY, 0.7, linestyle="--")
    band(axes, visits, lower, upper, BLUE)
    lines(axes, visits, fit, BLUE, 1.7)
    dots(axes, typical, fit[typical], ORANGE, 5.5)
    return figure


def occupancy_by_season(facts: Facts, across: int, x_label: str, y_label: str, names: list[str]) -> Figure:
    places, corrected = np.arange(len(facts.seasons)), facts.corrected
    x_scale = predictor_scale("factor", facts.seasons)
    figure, axes = small_panel(across, x_scale, number_scale([0, 1]), x_label, y_label)
    band(axes, places, corrected.lower, corrected.upper, BLUE)
    handles = (
        lines(axes, places, corrected.fit, BLUE, 1.7),
        dots(axes, places, facts.naive, ORANGE, 4, marker="s"),
    )
    add_key(figure, handles, names)
    return figure
