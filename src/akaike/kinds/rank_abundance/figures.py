"""The Whittaker plot."""

import numpy as np
from matplotlib.figure import Figure

from akaike.drawing.layouts import add_key, small_panel
from akaike.drawing.marks import dots, lines
from akaike.drawing.scales import log_scale, number_scale
from akaike.drawing.style import COLOURS, INK
from akaike.kinds.rank_abundance.space import Facts

DASHES = ("-", "--", "-.", ":", (0, (6, 1.5)))


def whittaker_plot(facts: Facts, x_label: str, y_label: str) -> Figure:
    ranks = np.arange(1, len(facts.counts) + 1)
    scale = log_scale(facts.counts, facts.counts[-1] / 2, [model.means[0] for model in facts.models])
    figure, axes = small_panel(1, number_scale(ranks, whole=True), scale, x_label, y_label)
    dots(axes, ranks, facts.counts, INK, 2.8, alpha=0.55)
    handles = [
        lines(axes, ranks, scale.within_reach(model.means), colour, 1 if at else 1.8, linestyle=dashes)
        for at, (model, colour, dashes) in enumerate(zip(facts.models, COLOURS, DASHES, strict=False))
    ]
    add_key(figure, handles, [model.name for model in facts.models])
    return figure
