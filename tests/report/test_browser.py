import shutil
from dataclasses import replace

import pytest
from report_cases import AWKWARD, CASES

from akaike.drawing.sizes import FONT_SIZE
from akaike.index.page import write_index
from akaike.index.records import DatasetStatus, Outcome

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, written, tmp_path):
    """Open a report offline and away from its folder. Any request, dialog or script error fails the test."""
    context = browser.new_context(offline=True)
    surprises = []

    def open_report(case, width=1280):
        url = shutil.copy(written(case) / "report.html", tmp_path / "alone.html").as_uri()
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", lambda error: surprises.append(error))
        page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == url or surprises.append(request.url))
        page.goto(url)
        return page

    yield open_report
    context.close()
    assert not surprises


def sorted_by(page, heading, column):
    page.locator(".sortable").get_by_role("button", name=heading).first.click()
    return page.locator(f".sortable td:nth-child({column})").all_inner_texts()


def test_the_ranking_sorts_both_ways(visit):
    page = visit("grassland")
    assert sorted_by(page, "Weight", 1) == list("87654321")
    assert sorted_by(page, "Weight", 1) == list("12345678")
    likelihoods = [float(text.replace("\N{MINUS SIGN}", "-")) for text in sorted_by(page, "Log-lik.", 4)]
    assert likelihoods == sorted(likelihoods)
    assert sorted_by(page, "Model", 2)[0].startswith("aspect")


def test_an_unranked_model_stays_last(visit):
    page = visit("unrankable")
    assert sorted_by(page, "Weight", 2)[-1].startswith("greedy")
    assert sorted_by(page, "Weight", 2)[-1].startswith("greedy")


def test_tables_download_from_the_file_itself(visit):
    page = visit("grassland")
    with page.expect_download() as download:
        page.get_by_role("link", name="selection.csv", exact=True).click()
    assert download.value.path().read_bytes() == CASES["grassland"]().downloads["selection.csv"]


def test_every_link_in_the_contents_leads_to_its_section(visit):
    page = visit("grassland")
    for link in page.locator("nav a").all():
        assert page.locator(f"{link.get_attribute('href')} h2").inner_text() == link.inner_text()
    assert page.locator("nav a").count() == page.locator("h2").count()


def test_the_table_for_word_is_copied_whole(visit):
    page = visit("grassland")
    page.get_by_text("Table for Word").click()
    page.locator("#word-table + button").click()
    assert page.locator("#word-table + button").inner_text() == "Copied"
    assert "0.447\t1.00" in page.evaluate("getSelection().toString()")


@pytest.mark.parametrize("case", CASES)
def test_the_page_fits_a_phone_and_every_figure_shows_with_alt_text(visit, case):
    page = visit(case, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt.length > 20)")


def test_markup_in_a_title_is_shown_and_not_run(visit):
    page = visit("awkward")
    assert page.locator("h1").inner_text() == page.title() == AWKWARD[0]


@pytest.mark.parametrize("case", ["grassland", "mixed", "thousands", "extremes"])
def test_a_phone_shows_legible_figures_and_each_models_delta_and_weight(visit, case):
    page = visit(case, width=375)
    pixels_per_point = "image => image.clientWidth / (image.naturalWidth * 0.75)"
    assert min(page.evaluate(f"[...document.images].map({pixels_per_point})")) * FONT_SIZE >= 10
    for table in ("#verdict table", ".sortable"):
        for heading in ("Δ", "Weight"):
            box = page.locator(f"{table} th", has_text=heading).bounding_box()
            assert box["x"] + box["width"] <= 375
    assert page.locator(".sortable th", has_text="Log-lik.").is_hidden()
    page.locator("#ranking").get_by_label("Show every column").check()
    assert page.locator(".sortable th", has_text="Log-lik.").is_visible()


def test_the_index_keeps_its_headings_on_a_phone(browser, tmp_path):
    outcome = Outcome("", "", ".", best="a", best_name="Soil moisture " * 6, weight=0.5, changed="2025-03-01")
    write_index(tmp_path, [DatasetStatus("survey", tmp_path / "survey", "ok", outcomes=[outcome])])
    page = browser.new_page(viewport={"width": 375, "height": 800})
    page.goto((tmp_path / "index.html").as_uri())
    headings, cells = ([cell.bounding_box() for cell in page.locator(tag).all()] for tag in ("th", "td"))
    assert [box["x"] for box in headings] == [box["x"] for box in cells]
    assert max(box["x"] + box["width"] for box in headings) <= 375


@pytest.mark.parametrize("case", ["grassland", "extremes"])
def test_printed_headings_stay_in_their_cells(visit, case):
    page = visit(case, width=658)  # A4, less its margins
    page.emulate_media(media="print")
    overflowing = "cell => cell.scrollWidth > cell.clientWidth"
    assert not page.evaluate(
        f"[...document.querySelectorAll('th')].filter({overflowing}).map(th => th.innerText)"
    )
    assert page.locator(".sortable button").first.evaluate("b => getComputedStyle(b).borderWidth") == "0px"
    assert page.locator("nav").is_hidden()


def test_models_sort_by_their_names_and_not_their_notes(visit):
    names = [text.split("\n")[0] for text in sorted_by(visit("grassland"), "Model", 2)]
    assert names == sorted(names)


def test_a_files_name_in_the_text_downloads_it(visit, written):
    page = visit("grassland")
    with page.expect_download() as download:
        page.locator("#reuse").get_by_role("link", name="tables/ranking.tex").click()
    assert download.value.path().read_bytes() == (written("grassland") / "tables/ranking.tex").read_bytes()


def test_a_report_links_to_its_index(html_of):
    assert '<a href="../index.html">' in html_of(replace(CASES["single"](), index="../index.html"))
