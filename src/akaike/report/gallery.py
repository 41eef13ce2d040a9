"""The figures that a template asks for, drawn once each, beside the PDF's layout where cores allow."""

import multiprocessing
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

from akaike.report.escaping import data_uri

SCHEME = "figure:"
SVG = "image/svg+xml"
MOST_POINTS = 350  # in one scatter plot


@dataclass(frozen=True)
class Order:
    chart: str  # a function of `akaike.report.figures`
    arguments: dict[str, Any]


class Gallery:
    """A first rendering of the template calls `order`, and later ones call `embed` in its place."""

    def __init__(self, worker: ProcessPoolExecutor | None) -> None:
        self._worker = worker
        self._orders: dict[str, Order] = {}
        self._drawing: Future[dict[str, bytes]] | None = None

    def order(self, name: str, chart: str, **arguments: Any) -> str:
        self._orders[name] = Order(chart, arguments)
        return SCHEME + name

    def embed(self, name: str, *_: Any, **__: Any) -> str:
        return data_uri(self.drawings[name], SVG)

    def start_drawing(self) -> None:
        if self._worker:
            self._drawing = self._worker.submit(_draw, self._orders)

    @cached_property
    def drawings(self) -> dict[str, bytes]:
        """Each figure's SVG, by name."""
        return self._drawing.result() if self._drawing else _draw(self._orders)


@contextmanager
def open_gallery(threads: int) -> Iterator[Gallery]:
    # A second process pays only if it can be forked and has imports to run side by side.
    if threads < 2 or sys.platform != "linux" or {"matplotlib", "weasyprint"} & sys.modules.keys():
        yield Gallery(None)
        return
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as worker:
        worker.submit(_draw, {})
        yield Gallery(worker)


def _draw(orders: dict[str, Order]) -> dict[str, bytes]:
    from akaike.report.figures.style import house_style

    charts = import_module("akaike.report.figures")
    with house_style():
        return {name: getattr(charts, o.chart)(**o.arguments).finish() for name, o in orders.items()}
