"""Figures that are drawn on again, since making axes and ticks is a third of a chart's cost."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from matplotlib.figure import Figure

_spare: defaultdict[Hashable, list[Figure]] = defaultdict(list)
_lent: ContextVar[list[tuple[Hashable, Figure]] | None] = ContextVar("lent", default=None)


@contextmanager
def figures_on_loan() -> Iterator[None]:
    """For charts that are saved within the block, and that only add marks and a key to their layout."""
    lent: list[tuple[Hashable, Figure]] = []
    token = _lent.set(lent)
    try:
        yield
    finally:
        _lent.reset(token)
    for form, figure in lent:
        for axes in figure.axes:
            for artist in (*axes.lines, *axes.collections, *axes.patches, *axes.texts):
                artist.remove()
        figure.legends.clear()
        _spare[form].append(figure)


def blank_figure(form: Hashable, make: Callable[[], Figure]) -> Figure:
    """`form` holds all that a layout sets on some figures and not on others."""
    lent = _lent.get()
    if lent is None:
        return make()
    figure = _spare[form].pop() if _spare[form] else make()
    lent.append((form, figure))
    return figure
