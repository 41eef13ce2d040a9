"""The report of a dataset with `responses` or `by`: a row for each analysis, and one figure of them all."""

from pathlib import Path

from akaike.config.settings import Settings
from akaike.index.figure import support_grid
from akaike.index.records import Outcome
from akaike.labels import labelled
from akaike.report.gallery import Gallery, Picture
from akaike.report.pdf import render_pdf
from akaike.report.templating import environment
from akaike.storage.files import write_file

_ROWS_ON_A_PAGE = 40


def write_overview(settings: Settings, outcomes: list[Outcome], folder: Path, with_pdf: bool) -> None:
    fitted = [outcome for outcome in outcomes if not outcome.problems]
    names = _best_supported(fitted)

    are_terms = any(outcome.is_all_subsets for outcome in fitted)
    headings = [labelled(name, settings.labels) if are_terms else name for name in names]
    columns = {"names": names, "headings": headings}
    formats = dict.fromkeys(("svg", *settings.figures.get("formats", ())))  # the index shows the SVG
    gallery = Gallery(tuple(formats), settings.figures.get("width"))

    def render(figures: list[Picture], on_screen: bool) -> str:
        template = environment().get_template("index/overview.html")
        return template.render(settings=settings, outcomes=outcomes, figures=figures, on_screen=on_screen)

    whole = gallery.embed("support", support_grid, outcomes=fitted, **columns)
    for name, content in gallery.files().items():
        write_file(folder / name, content)
    write_file(folder / "report.html", render([whole], on_screen=True))
    if with_pdf:
        parts = [
            gallery.order(
                str(start), support_grid, outcomes=fitted[start : start + _ROWS_ON_A_PAGE], **columns
            )
            for start in range(0, len(fitted), _ROWS_ON_A_PAGE)
        ]
        write_file(folder / "report.pdf", render_pdf(render(parts, on_screen=False), gallery.svg))


def _best_supported(outcomes: list[Outcome], most: int = 24) -> list[str]:
    totals: dict[str, float] = {}
    for outcome in outcomes:
        for name, weight in outcome.support.items():
            totals[name] = totals.get(name, 0.0) + weight
    return sorted(totals, key=lambda name: -totals[name])[:most]
