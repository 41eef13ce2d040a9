"""Marks results that a failed or unfinished run has left behind, so that nobody takes them for current."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from akaike.storage.files import write_file

MANIFEST = ".published.json"  # the files that akaike put in a folder
_BODY = re.compile(rb'(<body[^>]*>)(<div id="out-of-date".*?</div>\n)?', re.DOTALL)
_STAMP = "OUT OF DATE. A later run did not finish: report.html says why."


def mark_dataset(folder: Path, reason: str) -> None:
    for place in (folder, *sorted(folder.glob("analyses/*/"))):
        mark(place, reason)


def mark(place: Path, reason: str) -> None:
    """The reports get a banner. Tables and figures are renamed, so that a script that reads them stops."""
    if not (place / MANIFEST).exists():
        return  # whatever is here is not ours
    for name in ("tables", "figures"):
        _set_aside(place / name)
    _rewrite(place / "report.html", lambda page: _with_banner(page, reason))
    _rewrite(place / "report.pdf", _with_stamp)


def unmark(place: Path) -> None:
    """Gives back the usual names, for new results to replace the files."""
    for name in ("tables", "figures", "report.html", "report.pdf"):
        _move(_aside(place / name), place / name)


def _aside(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-out-of-date")


def _set_aside(path: Path) -> None:
    _move(path, _aside(path))


def _move(source: Path, target: Path) -> None:
    with suppress(FileNotFoundError):  # it was never there, or a job that failed beside this one has moved it
        if source.is_dir() and target.is_dir():
            for path in source.iterdir():
                _move(path, target / path.name)
            source.rmdir()
        else:
            source.replace(target)


def _rewrite(path: Path, marked: Callable[[bytes], bytes]) -> None:
    try:
        write_file(path, marked(path.read_bytes()))
    except Exception:
        _set_aside(path)  # the file is damaged or the disk is full, and a rename still works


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
