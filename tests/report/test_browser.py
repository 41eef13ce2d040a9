import shutil

import pytest
from report_cases import AWKWARD, CASES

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
        page.get_by_role("link", name="selection.csv").click()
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
