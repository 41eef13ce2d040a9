"""HTML to PDF, with a renderer that can reach nothing but the report's own figures and fonts."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from akaike.report.gallery import SCHEME, SVG
from akaike.report.pango import has_pango
from akaike.report.templating import environment

# They come with matplotlib, so a report has the same pages on every machine.
FONTS = {
    f"font:{name}": f"{name}.ttf"
    for name in ("STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic", "DejaVuSans", "DejaVuSansMono")
}


def has_renderer() -> bool:
    if not has_pango():
        return False
    try:
        with redirect_stdout(io.StringIO()):  # it prints a page of advice as it fails
            import weasyprint  # noqa: F401
    except OSError:
        return False
    return True


def render_pdf(html: str, figure: Callable[[str], bytes] | None = None) -> bytes:
    """`figure` gives the SVG of a name that follows `figure:` in an address."""
    return bytes(lay_out(html, figure).write_pdf())


def lay_out(html: str, figure: Callable[[str], bytes] | None = None) -> Any:
    from weasyprint import CSS, HTML
    from weasyprint.text.fonts import FontConfiguration

    fonts, fetcher = FontConfiguration(), _fetcher(figure)
    css = environment().get_template("report/style/pdf.css").render()
    stylesheet = CSS(string=css, font_config=fonts, url_fetcher=fetcher)
    return HTML(string=html, url_fetcher=fetcher).render(stylesheets=[stylesheet], font_config=fonts)


def _fetcher(figure: Callable[[str], bytes] | None) -> Any:
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    class OwnResources(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: object = None) -> Any:
            if figure and url.startswith(SCHEME):
                return URLFetcherResponse(url, figure(url.removeprefix(SCHEME)), {"Content-Type": SVG})
            if url in FONTS:
                return URLFetcherResponse(url, _matplotlib_font(FONTS[url]))
            return super().fetch(url, headers)

    return OwnResources(allowed_protocols=("data",))


def _matplotlib_font(file_name: str) -> bytes:
    from matplotlib import get_data_path

    return Path(get_data_path(), "fonts", "ttf", file_name).read_bytes()
