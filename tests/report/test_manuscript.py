import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from pypdf import PdfReader
from report_cases import AWKWARD, CASES, text_of

from akaike.labels import labelled
from akaike.report.latex import latex
from akaike.report.write import write_report

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")


def written_with(case, folder, **settings):
    write_report(replace(CASES[case](), pdf=False, **settings), folder)
    return folder


def compiled(folder, packages="booktabs,tabularx"):
    """The text of ranking.tex, as plain pdfLaTeX sets it."""
    source = r"\documentclass{article}\usepackage{%s}\begin{document}\input{ranking}\end{document}" % packages  # noqa: UP031
    (folder / "tables/paper.tex").write_text(source)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    run = subprocess.run(command, cwd=folder / "tables", capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout
    assert "Float too large" not in run.stdout
    return "".join(
        "".join(page.extract_text().split()) for page in PdfReader(folder / "tables/paper.pdf").pages
    )


@needs_tex
def test_the_table_compiles_whatever_a_name_holds(tmp_path):
    labels = {
        "moisture": "I(soil == \"peat\") `a` 'b' Ångström Dvořák Việt ą þ “δ¹⁵N” ‰ µg m⁻² CO₂ ±5°C",
        "nitrogen": f"{AWKWARD[3]} Жук 🌲",
        "aspect": " ".join(AWKWARD[:3]),
        "biomass": "".join(map(chr, [*range(32, 0x180), *range(0x391, 0x3CA), *range(0x2010, 0x2030)])),
    }
    text = compiled(written_with("grassland", tmp_path, labels=labels, table_rows=3))
    assert all(piece in text for piece in ('"peat"', "[U+6E7F]", "50%#1", "0.447"))


EAST_ASIAN = {"moisture": "土壤湿度", "nitrogen": "窒素の濃度", "aspect": "遮蔭與坡值", "biomass": "生物量"}


def test_east_asian_text_names_a_font_that_has_it():
    fonts = {label: re.findall(r"cjkchar{(\w+)}", latex(label)) for label in EAST_ASIAN.values()}
    assert fonts["土壤湿度"] == ["gbsn"] * 4 and fonts["窒素の濃度"] == ["min"] * 5
    assert fonts["遮蔭與坡值"] == ["bsmi"] * 5 and "cjkchar" not in latex("Жук 🌲")


@needs_tex
def test_east_asian_text_is_set_once_the_package_is_loaded(tmp_path):
    if subprocess.run(
        ["kpsewhich", "CJKutf8.sty", "c70gbsn.fd", "c70min.fd", "c70bsmi.fd"], capture_output=True
    ).returncode:
        pytest.skip("needs LaTeX's CJK package and its fonts")
    text = compiled(written_with("grassland", tmp_path, labels=EAST_ASIAN), "booktabs,tabularx,CJKutf8")
    assert "U+" not in text and "0.447" in text


@needs_tex
def test_a_long_table_runs_over_pages_and_loses_no_row(tmp_path):
    text = compiled(written_with("thousands", tmp_path, table_rows=30))
    assert "Thebest30of4,096models" in text
    assert "Table1(continued)" in text
    assert len(re.findall(r"[−-]\d{3}\.\d\d", text)) == 30  # noqa: RUF001


@pytest.mark.parametrize(("rows", "shown"), [(3, 3), ("all", 8), (100, 8), (None, 8)])
def test_a_cut_table_says_so_wherever_it_is_copied(tmp_path, rows, shown):
    folder = written_with("grassland", tmp_path, table_rows=rows)
    tex, rtf = ((folder / f"tables/ranking.{kind}").read_text() for kind in ("tex", "rtf"))
    word = re.search('id="word-table".*?</table>', (folder / "report.html").read_text("utf-8"), re.S)[0]
    assert tex.count("\\\\\n") == rtf.count("\\row") == word.count("<tr>") == shown + 1
    assert all(("The best 3 of 8 models" in copy) == (shown == 3) for copy in (tex, rtf, word))


def test_a_named_model_is_given_with_its_terms(written):
    assert "quadratic: env + I(env" in (written("smooth") / "tables/ranking.rtf").read_text()


def test_labels_apply_in_the_text_the_figures_and_the_manuscripts_table(tmp_path):
    folder = written_with("grassland", tmp_path, labels={"nitrogen": "Soil N"})
    html = (folder / "report.html").read_text("utf-8")
    assert not any(
        "nitrogen" in text_of(html, name) for name in ("verdict", "terms", "effects", "robustness")
    )
    for path in [*folder.glob("figures/*"), *folder.glob("tables/ranking.*")]:
        assert "nitrogen" not in path.read_text("utf-8")
    assert "moisture + Soil N" in (folder / "tables/ranking.tex").read_text()


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("log(depth):soil[depth: 2]", "log(Depth) \N{MULTIPLICATION SIGN} Soil type [depth: 2]"),
        ("I(depth^2) + `p H`", "Depth² + Acidity"),
        ('I(soil == "depth")', 'I(Soil type == "depth")'),
        ("s(depth, k = 5)", "s(Depth, k = 5)"),
        ("depth2:max.depth", "depth2:max.depth"),
    ],
)
def test_only_whole_columns_are_labelled(name, shown):
    labels = {"depth": "Depth", "soil": "Soil type", "p H": "Acidity", "s": "Slope", "k": "Potassium"}
    assert labelled(name, labels) == shown


def test_figures_come_at_a_journals_width_with_text_of_full_size_and_no_pdf_is_made(tmp_path):
    figures = {"formats": ("svg", "pdf", "png"), "width": 85}
    assert write_report(replace(CASES["single"](), pdf=False, figures=figures), tmp_path) == ()
    assert not (tmp_path / "report.pdf").exists()
    for svg in [tmp_path / "figures/effects.svg", tmp_path / "figures/curve-1.svg"]:
        assert set(re.findall(r"font-size: ([\d.]+)px", svg.read_text("utf-8"))) == {"7.5"}
        assert PdfReader(svg.with_suffix(".pdf")).pages[0].mediabox.width == pytest.approx(85 / 25.4 * 72)
        assert int.from_bytes(svg.with_suffix(".png").read_bytes()[16:20]) == int(85 / 25.4 * 600)
