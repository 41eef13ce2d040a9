import builtins
import gc
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader
from report_cases import AWKWARD, CASES, text_of

from akaike.report import pdf
from akaike.report.escaping import rtf
from akaike.report.latex import latex
from akaike.report.templating import environment
from akaike.report.write import write_report

needs_pango = pytest.mark.skipif(not pdf.has_renderer(), reason="Pango is not installed")


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}


def pages(folder):
    """Each page's text without its spaces, or the NULs that pypdf adds when the machine lacks a glyph."""
    return [re.sub(r"[\s\x00]", "", page.extract_text()) for page in PdfReader(folder / "report.pdf").pages]


def in_a_new_process(code):
    prelude = (
        f"import sys; sys.path.append({str(Path(__file__).parents[1])!r}); from report_cases import CASES"
    )
    subprocess.run([sys.executable, "-c", f"{prelude}\n{code}"], check=True)


@needs_pango
def test_a_verdict_with_very_long_names_runs_over_without_leaving_a_page_empty(written):
    first, second, *_ = pages(written("thousands"))
    assert "Whatcouldundermineit" in first
    assert "Table1." in second and "Data" in second.partition("Table1.")[2]


@needs_pango
@pytest.mark.parametrize("case", [case for case in CASES if case != "thousands"])
def test_the_verdict_fits_the_first_page_and_pages_are_numbered(written, case):
    first, second, *rest = pages(written(case))
    assert "Verdict" in first
    assert "Table1." in first
    assert second.startswith("Data")
    assert f"Page2of{len(rest) + 2}" in second


@needs_pango
@pytest.mark.parametrize("case", ["mixed", "separated", "thousands", "awkward", "extremes"])
def test_no_text_runs_into_the_margin_or_out_of_its_cell(written, case):
    from weasyprint.formatting_structure import boxes

    def overflowing(outer, inner):
        texts = (box for box in inner.descendants() if isinstance(box, boxes.TextBox))
        left, right = outer.border_box_x() - 1, outer.border_box_x() + outer.border_width() + 1
        return [box.text for box in texts if box.position_x < left or box.position_x + box.width > right]

    document = pdf.lay_out((written(case) / "report.html").read_text(encoding="utf-8"))
    for page in (page._page_box for page in document.pages):
        assert not overflowing(page, page)
        for cell in (box for box in page.descendants() if isinstance(box, boxes.TableCellBox)):
            if cell.element.find("small") is None:  # notes may run on under a row's numbers
                assert not overflowing(cell, cell)


def test_users_text_is_literal_in_every_file_and_names_none(written):
    files = contents(written("awkward"))
    assert all(re.fullmatch(r"((figures|tables)/)?[a-z0-9-]+\.[a-z]+", name) for name in files)
    drawn = list(ElementTree.fromstring(files["figures/ranking.svg"]).itertext())
    html = files["report.html"].decode()
    assert html.count("<script>") == 1
    for name in AWKWARD:
        assert name in text_of(html, "ranking")
        assert name in drawn
        assert latex(name) in files["tables/ranking.tex"].decode()
        assert rtf(name) in files["tables/ranking.rtf"].decode("ascii")


@needs_pango
def test_users_text_is_literal_in_the_pdf(written):
    first = pages(written("awkward"))[0]
    assert all(name.replace(" ", "") in first for name in AWKWARD[:3])


@needs_pango
def test_every_figure_is_painted_in_the_pdf(tmp_path, caplog):
    write_report(CASES["overdispersed"](), tmp_path)
    assert not [
        record for record in caplog.records if record.levelname == "ERROR"
    ]  # all that the renderer does
    assert any(page.images for page in PdfReader(tmp_path / "report.pdf").pages)  # the dense layers
    assert "Squarerootoffrequency" in "".join(pages(tmp_path))


@needs_pango
def test_the_renderer_reads_no_local_file(tmp_path):
    (tmp_path / "note.txt").write_text("private")
    (tmp_path / "style.css").write_text("p::after { content: ' styled' }")
    links = {"attachment": "note.txt", "stylesheet": "style.css"}
    html = "".join(f'<link rel="{rel}" href="{(tmp_path / name).as_uri()}">' for rel, name in links.items())
    (tmp_path / "report.pdf").write_bytes(pdf.render_pdf(f"{html}<p>plain</p>"))
    assert not PdfReader(tmp_path / "report.pdf").attachments
    assert "styled" not in pages(tmp_path)[0]


def test_without_pango_the_html_is_written_and_no_other_file_is_touched(tmp_path, monkeypatch):
    real_import = builtins.__import__

    def without_pango(name, *arguments, **keywords):
        if name == "weasyprint":
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real_import(name, *arguments, **keywords)

    monkeypatch.setattr(builtins, "__import__", without_pango)
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures" / "my-map.svg").write_text("mine")
    (notice,) = write_report(CASES["grassland"](), tmp_path)
    assert re.search("run: .*pango", notice)
    assert {"report.html", "figures/ranking.svg", "tables/ranking.tex"} <= contents(tmp_path).keys()
    assert "report.pdf" not in contents(tmp_path)
    assert contents(tmp_path)["figures/my-map.svg"] == b"mine"


def test_reports_are_identical_whatever_the_process_and_the_reports_before(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    write_report(CASES["awkward"](), tmp_path / "earlier")
    write_report(CASES["grassland"](), tmp_path / "here")
    in_a_new_process(
        "from pathlib import Path; from akaike.report.write import write_report\n"
        f"write_report(CASES['grassland'](), Path({str(tmp_path / 'there')!r}))"
    )
    assert contents(tmp_path / "here") == contents(tmp_path / "there")


def test_no_temporary_file_is_left(tmp_path, monkeypatch):
    environment()  # the cache of compiled templates is made once, and is meant to stay
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    write_report(CASES["single"](), tmp_path)
    gc.collect()
    assert not list((tmp_path / "scratch").iterdir())


def test_the_headline_needs_neither_matplotlib_nor_weasyprint():
    in_a_new_process(
        "from akaike.report.context import headline; findings = CASES['single']()\n"
        "assert headline(findings)\n"
        "assert not {'matplotlib', 'weasyprint'} & sys.modules.keys()"
    )
