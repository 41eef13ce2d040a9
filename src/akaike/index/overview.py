"""The report of a dataset with `responses` or `by`: a row for each analysis, and one figure of them all."""

from pathlib import Path

from akaike.config.settings import Settings
from akaike.index.figure import support_grid
from akaike.index.page import FIGURE
from akaike.report.escaping import data_uri
from akaike.report.figures.style import house_style
from akaike.report.gallery import SCHEME, SVG
from akaike.report.pdf import render_pdf
from akaike.report.templating import environment
from akaike.workflow.files import write_file
from akaike.workflow.provenance import Outcome

_ROWS_ON_A_PAGE = 40


def write_overview(settings: Settings, outcomes: list[Outcome], folder: Path, with_pdf: bool) -> None:
    fitted = [outcome for outcome in outcomes if not outcome.problems]
    names = _best_supported(fitted)

    def draw(rows: list[Outcome]) -> bytes:
        with house_style():
            return support_grid(rows, names, settings.labels).finish()

    def render(figures: list[str], on_screen: bool) -> str:
        template = environment().get_template("index/overview.html")
        return template.render(settings=settings, outcomes=outcomes, figures=figures, on_screen=on_screen)

    whole = draw(fitted)
    write_file(folder / FIGURE, whole)
    write_file(folder / "report.html", render([data_uri(whole, SVG)], on_screen=True))
    if with_pdf:
        starts = range(0, len(fitted), _ROWS_ON_A_PAGE)
        parts = {str(start): draw(fitted[start : start + _ROWS_ON_A_PAGE]) for start in starts}
        page = render([SCHEME + name for name in parts], on_screen=False)
        write_file(folder / "report.pdf", render_pdf(page, parts.__getitem__))


def _best_supported(outcomes: list[Outcome], most: int = 24) -> list[str]:
    totals: dict[str, float] = {}
    for outcome in outcomes:
        for name, weight in outcome.support.items():
            totals[name] = totals.get(name, 0.0) + weight
    return sorted(totals, key=lambda name: -totals[name])[:most]
