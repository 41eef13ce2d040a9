"""Marks results that no longer match the data or the config, so that nobody takes them for current."""

import io
import re
from contextlib import suppress
from pathlib import Path

from akaike.index.records import BANNER
from akaike.storage.files import write_file, write_json
from akaike.workflow.results.ownership import MANIFEST, MARKED, aside, keep_edits, published_files

_BODY = re.compile(rb"(<body[^>]*>)(%b.*?</div>\n)?" % BANNER, re.DOTALL)
_STAMP = "OUT OF DATE. A later run did not finish: report.html says why."
_UNDER_WAY = "That run is still at work, or it was stopped. Run again to carry on."


def places(folder: Path) -> list[Path]:
    """A dataset's folder, and those of its analyses."""
    return [folder, *sorted(folder.glob("analyses/*/"))]


def mark_before_work(folder: Path) -> list[Path]:
    """No later moment is certain to come. Returns the copies of files that had been edited.

    The PDF is only renamed, since a stamp takes time.
    """
    unmarked = [place for place in places(folder) if not (place / MARKED).exists()]
    return [copy for place in unmarked for copy in _mark(place, _UNDER_WAY)]


def mark_failed(folder: Path, reason: str) -> None:
    for place in places(folder):
        mark(place, reason)


def mark(place: Path, reason: str) -> None:
    """The reports get a banner. Tables and figures are moved, so that a script that reads them stops."""
    _mark(place, reason)
    pdf, moved = place / "report.pdf", place / aside("report.pdf")
    if "report.pdf" in published_files(place) and moved.exists() and not pdf.exists():
        with suppress(Exception):  # the file is damaged or the disk is full, and its name still tells
            write_file(moved, _with_stamp(moved.read_bytes()))
            moved.replace(pdf)


def _mark(place: Path, reason: str) -> list[Path]:
    if not (ours := published_files(place)):
        return []
    copies = keep_edits(place)
    with suppress(OSError):
        write_json(place / MANIFEST, ours)  # in case only the provenance knew them, which is about to go
        (place / MARKED).touch()
    for name in ours:
        if name != "report.html" and aside(name) != name:
            _set_aside(place, name)
    page = place / "report.html"
    try:
        write_file(page, _with_banner(page.read_bytes(), reason))
    except OSError:
        _set_aside(place, page.name)  # on a full disk, a rename still works
    return copies


def _set_aside(place: Path, name: str) -> None:
    source, target = place / name, place / aside(name)
    # If it has been set aside before, what has its name now is the user's.
    if source.exists() and not target.exists():
        with suppress(OSError):  # a job beside this one may be doing the same
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            source.parent.rmdir()  # if it is empty


def _with_banner(page: bytes, reason: str) -> bytes:
    from akaike.report.templating import environment

    banner = environment().get_template("index/out_of_date.html").render(reason=reason).encode()
    return _BODY.sub(lambda body: body[1] + banner, page, count=1)


def _with_stamp(pdf: bytes) -> bytes:
    """A red band across the top of every page. It needs no Pango, and no new layout."""
    from pypdf import PageObject, PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    writer = PdfWriter(clone_from=io.BytesIO(pdf))
    if writer.metadata and writer.metadata.subject == _STAMP:
        return pdf
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica-Bold"}
    resources = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    for name in ("/Stamp", "/Font"):
        resources = DictionaryObject({NameObject(name): resources})
    for page in writer.pages:
        width, height = page.mediabox.width, page.mediabox.height
        drawing = ContentStream(None, None)
        drawing.set_data(
            f"0.65 0.1 0.1 rg 0 {height - 36} {width} 24 re f "
            f"1 g BT /Stamp 11 Tf 56 {height - 28} Td ({_STAMP}) Tj ET".encode()
        )
        stamp = PageObject.create_blank_page(None, width, height)
        stamp.update({NameObject("/Resources"): resources, NameObject("/Contents"): drawing})
        page.merge_page(stamp)
    writer.add_metadata({"/Subject": _STAMP})
    writer.write(stamped := io.BytesIO())
    return stamped.getvalue()
