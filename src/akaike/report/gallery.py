"""The figures that a report's templates ask for. matplotlib is loaded only when one is drawn."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from akaike.drawing.sizes import PHONE_WIDTH, POINTS_PER_INCH, POINTS_PER_MM
from akaike.report.escaping import data_uri

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SCHEME = "figure:"
SVG = "image/svg+xml"


@dataclass(frozen=True)
class Picture:
    """The addresses of a figure in a page."""

    source: str
    for_phones: str = ""  # of a narrower drawing, if its text would be too small on one


class Gallery(Mapping[str, "Figure"]):
    """Figures by name. Each is drawn when it is first looked up, and then keeps a user's edits."""

    def __init__(self, formats: Sequence[str] = ("svg",), width: float | None = None) -> None:
        """`width`, in millimetres, is that of the figures and their files. Pages keep their own widths."""
        self._formats = formats
        self._width = width and width * POINTS_PER_MM
        self._orders: dict[str, tuple[str | Callable[..., Figure], dict[str, Any]]] = {}
        self._figure = cache(self._draw)
        self._drawing = cache(self._draw_for_page)

    def __getitem__(self, name: str) -> "Figure":
        return self._figure(name, self._width)

    def __contains__(self, name: object) -> bool:
        return name in self._orders

    def __iter__(self) -> Iterator[str]:
        return iter(self._orders)

    def __len__(self) -> int:
        return len(self._orders)

    def __repr__(self) -> str:
        return f"Figures: {', '.join(self)}"

    def order(self, name: str, chart: str | Callable[..., "Figure"], /, **arguments: Any) -> Picture:
        """A template's `chart` on paper. "curves.plot" is `akaike.kinds.curves.figures.plot`."""
        self._orders[name] = chart, arguments
        return Picture(SCHEME + name)

    def embed(self, name: str, chart: str | Callable[..., "Figure"], /, **arguments: Any) -> Picture:
        """A template's `chart` on screen."""
        self.order(name, chart, **arguments)
        svg, width = self._drawing(name, None)
        for_phones = data_uri(self._drawing(name, PHONE_WIDTH)[0], SVG) if width > PHONE_WIDTH else ""
        return Picture(data_uri(svg, SVG), for_phones)

    def svg(self, name: str) -> bytes:
        return self._drawing(name, None)[0]

    def files(self) -> dict[str, bytes]:
        """Each figure in each format, by its path in a results folder."""
        return {f"figures/{name}.{kind}": self._file(name, kind) for name in self for kind in self._formats}

    def _file(self, name: str, file_format: str) -> bytes:
        from akaike.drawing.style import file_content

        is_the_pages = file_format == "svg" and not self._width
        return self.svg(name) if is_the_pages else file_content(self[name], file_format)

    def _draw_for_page(self, name: str, width: float | None) -> tuple[bytes, int]:
        """The SVG, and how wide it is. A kind's charts may alter their axes, so they get new ones."""
        from akaike.drawing.reuse import figures_on_loan
        from akaike.drawing.style import SCREEN_DPI, file_content, house_style

        chart, _ = self._orders[name]
        with (
            house_style(),
            figures_on_loan() if isinstance(chart, str) and "." not in chart else nullcontext(),
        ):
            figure = self._draw(name, width)
            return file_content(figure, "svg", SCREEN_DPI), round(figure.get_figwidth() * POINTS_PER_INCH)

    def _draw(self, name: str, width: float | None) -> "Figure":
        from akaike.drawing.style import house_style

        chart, arguments = self._orders[name]
        with house_style(width):
            return (_chart_called(chart) if isinstance(chart, str) else chart)(**arguments)


def _chart_called(name: str) -> Callable[..., "Figure"]:
    kind, _, function = name.rpartition(".")
    module = import_module(f"akaike.kinds.{kind}.figures" if kind else "akaike.report.figures")
    chart: Callable[..., Figure] = getattr(module, function)
    return chart
