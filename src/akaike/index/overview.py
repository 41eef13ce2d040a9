"""The report of a dataset with `responses` or `by`. It can be read without the analyses' own."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from akaike.config.settings import Settings
from akaike.index.figure import effect_grid, support_grid
from akaike.index.records import Outcome
from akaike.labels import labelled
from akaike.report.gallery import Gallery, Picture
from akaike.report.pdf import render_pdf
from akaike.report.templating import environment
from akaike.storage.files import write_file

_ROWS_ON_A_PAGE = 40
_MOST_DRAWN_EFFECTS = 3


def write_overview(settings: Settings, outcomes: list[Outcome], folder: Path, with_pdf: bool) -> None:
    fitted = [outcome for outcome in outcomes if not outcome.problems]
    names, effects = _best_supported(fitted), _best_supported_effects(fitted)

    def label(name: str) -> str:
        return labelled(name, settings.labels)

    are_terms = any(outcome.is_all_subsets for outcome in fitted)
    headings = [label(name) if are_terms else name for name in names]
    formats = dict.fromkeys(("svg", *settings.figures.get("formats", ())))  # the index shows the SVG
    gallery = Gallery(tuple(formats), settings.figures.get("width"))

    def render(chart: Callable[..., Picture], pages: dict[str, list[Outcome]], on_screen: bool) -> str:
        figures: dict[str, list[Picture]] = {"support": [], "effects": []}
        for suffix, rows in pages.items():
            figures["support"].append(
                chart(f"support{suffix}", support_grid, outcomes=rows, names=names, headings=headings)
            )
            if drawn := effects[:_MOST_DRAWN_EFFECTS]:
                figures["effects"].append(
                    chart(f"effects{suffix}", effect_grid, outcomes=rows, effects=drawn)
                )
        context = {"settings": settings, "outcomes": outcomes, "effects": effects, "label": label}
        return (
            environment()
            .get_template("index/overview.html")
            .render(context, figures=figures, on_screen=on_screen)
        )

    write_file(folder / "report.html", render(gallery.embed, {"": fitted}, on_screen=True))
    for name, content in gallery.files().items():
        write_file(folder / name, content)
    if with_pdf:
        pages = {f"-{at}": fitted[at : at + _ROWS_ON_A_PAGE] for at in range(0, len(fitted), _ROWS_ON_A_PAGE)}
        write_file(
            folder / "report.pdf", render_pdf(render(gallery.order, pages, on_screen=False), gallery.svg)
        )


def _best_supported(outcomes: list[Outcome], most: int = 24) -> list[str]:
    totals: dict[str, float] = {}
    for outcome in outcomes:
        for name, weight in outcome.support.items():
            totals[name] = totals.get(name, 0.0) + weight
    return sorted(totals, key=lambda name: -totals[name])[:most]


def _best_supported_effects(outcomes: list[Outcome]) -> list[tuple[str, str]]:
    """Each one's name and scale."""
    counts: Counter[tuple[str, str]] = Counter()
    for outcome in outcomes:
        wanted = (effect for effect in outcome.effects if effect["is_wanted"])
        counts.update({(effect["name"], effect["scale"]): abs(effect["direction"]) for effect in wanted})
    return [key for key, _ in counts.most_common()]
