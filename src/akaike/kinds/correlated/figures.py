"""The correlogram of the residuals, before and after their correlation is taken out."""

import numpy as np
from matplotlib.figure import Figure

from akaike.drawing.layouts import small_panel
from akaike.drawing.marks import band, dots, lines
from akaike.drawing.scales import number_scale
from akaike.drawing.style import BLUE, GREY, ORANGE
from akaike.kinds.correlated.correlogram import Correlogram


def correlogram_plot(correlogram: Correlogram, is_after: bool, x_label: str, y_label: str) -> Figure:
    distance, by_chance = correlogram.distance, 1.96 / np.sqrt(correlogram.pairs)
    y_scale = number_scale(correlogram.before, correlogram.after, by_chance, -by_chance)
    figure, axes = small_panel(2, number_scale(distance, [0]), y_scale, x_label, y_label)
    values, colour = (correlogram.after, BLUE) if is_after else (correlogram.before, ORANGE)
    band(axes, distance, -by_chance, by_chance, GREY)
    axes.axhline(0, color=GREY, linewidth=0.6)
    lines(axes, distance, values, colour, 1)
    dots(axes, distance, values, colour, 4)
    return figure
