"""Write one analysis's report, figures and pasteable tables."""

from pathlib import Path
from typing import Any

from akaike.report import pdf
from akaike.report.context import context_of
from akaike.report.findings import Findings
from akaike.report.gallery import Gallery
from akaike.report.pango import missing_pango_notice
from akaike.report.templating import environment

PASTEABLE_TABLES = ("ranking.tex", "ranking.rtf")


def write_report(findings: Findings, folder: Path) -> tuple[str, ...]:
    """Write `report.html`, `report.pdf`, `figures/` and the ranking in `tables/`; return any notices."""
    files = _compose(findings)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return (missing_pango_notice(),) if findings.pdf and "report.pdf" not in files else ()


def figures_of(findings: Findings) -> Gallery:
    """The report's figures by name, with no file written."""
    gallery = Gallery(**findings.figures)
    _render("report.html", context_of(findings), on_screen=False, chart=gallery.order)
    return gallery


def _compose(findings: Findings) -> dict[str, bytes]:
    """Every file's content, by its path in the folder."""
    from akaike.drawing.style import house_style

    context, gallery = context_of(findings), Gallery(**findings.figures)
    offered = () if findings.repairs.repaired or findings.repairs.bars_support else PASTEABLE_TABLES
    tables = {name: _render(f"report/paste/{name}", context).encode() for name in offered}
    files = {f"tables/{name}": content for name, content in tables.items()}
    downloads = findings.downloads | tables
    with house_style():  # once for all the figures
        for_screen = _render("report.html", context, on_screen=True, chart=gallery.embed, downloads=downloads)
    files["report.html"] = for_screen.encode()
    if findings.pdf and pdf.has_renderer():
        for_print = _render("report.html", context, on_screen=False, chart=gallery.order)
        files["report.pdf"] = pdf.render_pdf(for_print, gallery.svg)
    return files | gallery.files()


def _render(template: str, context: dict[str, Any], **extra: Any) -> str:
    return environment().get_template(template).render(context | extra)
