"""HTML to PDF, with a renderer that can reach nothing but the report's own figures and fonts."""

import ctypes.util
import io
import re
import shutil
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from akaike.report.gallery import SCHEME, SVG
from akaike.report.templating import environment

# They come with matplotlib, so a report has the same pages on every machine.
FONTS = {
    f"font:{name}": f"{name}.ttf"
    for name in ("STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic", "DejaVuSans", "DejaVuSansMono")
}
PANGO_INSTALLERS = {
    "apt-get": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "dnf": "sudo dnf install pango",
    "pacman": "sudo pacman -S pango",
    "apk": "sudo apk add pango",
    "brew": "brew install pango",
}
_OTHER_SYSTEMS_NAME = re.compile(r"^lib.*(?<!dylib)$|-\d$|-0\.0$")


def has_renderer() -> bool:
    # WeasyPrint tries Windows' names for its libraries first, and each miss starts a compiler and a linker.
    search = ctypes.util.find_library
    ctypes.util.find_library = lambda name: None if _OTHER_SYSTEMS_NAME.search(name) else search(name)
    try:
        with redirect_stdout(io.StringIO()):  # it prints a page of advice as it fails
            import weasyprint  # noqa: F401
    except OSError:
        return False
    finally:
        ctypes.util.find_library = search
    return True


def missing_renderer_notice() -> str:
    lines = (line for manager, line in PANGO_INSTALLERS.items() if shutil.which(manager))
    line = next(lines, "conda install -c conda-forge pango")
    return f"The PDF was not written, because the Pango library is missing. To install it, run: {line}"


def render_pdf(html: str, figure: Callable[[str], bytes] | None = None) -> bytes:
    """`figure` is called only when the layout needs one, so drawing can go on until then."""
    from akaike.report.long_paths import LongPaths

    paths = LongPaths()
    document = lay_out(html, figure and (lambda name: paths.set_aside(figure(name))))
    try:
        return bytes(document.write_pdf(finisher=paths.put_back))
    finally:
        document.font_config.__del__()  # its temporary fonts, which would otherwise wait for a collection


def lay_out(html: str, figure: Callable[[str], bytes] | None = None) -> Any:
    from weasyprint import CSS, HTML
    from weasyprint.text.fonts import FontConfiguration

    # The fonts are not kept between documents: their temporary files would outlive a forked worker.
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
    """Found without importing matplotlib, which another process may be doing."""
    package = find_spec("matplotlib")
    assert package and package.origin
    return (Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / file_name).read_bytes()
