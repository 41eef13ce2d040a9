"""The charts that templates can ask for. Each takes its words as arguments and returns a Figure.

Pages reuse these charts' figures, so each may add marks and a key to its layout, and alter nothing else.
"""

from akaike.report.figures.diagnostics import quantile_plot, residual_plot, rootogram
from akaike.report.figures.effects import correlation_plot, curve_plot, effect_plot
from akaike.report.figures.support import lollipop, summed_weights
from akaike.report.figures.trends import weights_by_run, weights_by_size

__all__ = [
    "correlation_plot",
    "curve_plot",
    "effect_plot",
    "lollipop",
    "quantile_plot",
    "residual_plot",
    "rootogram",
    "summed_weights",
    "weights_by_run",
    "weights_by_size",
]
