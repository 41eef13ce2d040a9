"""The manual's examples load, its links lead somewhere, and it leaves out no key or table."""

import re
import textwrap

import pytest
from manual_pages import DOCS, PAGES, ROOT, blocks, prose, read

from akaike.config.load import dataset_keys, load_config
from akaike.config.problems import Problems
from akaike.errors import AkaikeError
from akaike.ingest.specs import SpecReader
from akaike.tables import TABLES

EXAMPLES = [
    pytest.param(block.text, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate((block for block in blocks(page) if block.language == "yaml"), 1)
]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def whole_config(example):
    """A fragment holds some of one dataset's keys, and is given those that it cannot do without."""
    example = textwrap.dedent(example)
    keys = set(re.findall(r"(?m)^(\w+):", example))
    if "datasets" in keys:
        return example
    if "data" not in keys:
        example += "data: data.csv\n"
    if not keys & {"models", "all_subsets", "rank_abundance", "likelihoods"}:
        example += "all_subsets: y ~ x\n"
    return "datasets:\n  example:\n" + textwrap.indent(example, "    ")


class WithoutFiles(SpecReader):
    def file_text(self, path):
        return "((a:1,b:1):1,c:2);"


def problems_of(example, folder):
    (folder / "config.yaml").write_text(whole_config(example), encoding="utf-8")
    problems = Problems()
    for settings in load_config(folder / "config.yaml").values():
        if isinstance(settings, AkaikeError):
            return settings.problems
        WithoutFiles(settings, None, None, problems).read()
    return problems.found


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_yaml_example_has_sound_keys_and_formulas(example, tmp_path):
    assert not problems_of(example, tmp_path)


@pytest.mark.parametrize("example", ["familly: poisson\n", "all_subsets: y ~ x^2\n", "family: cox\n"])
def test_a_faulty_example_would_be_noticed(example, tmp_path):
    assert problems_of(example, tmp_path)


def first_cells(page):
    """The names that head a row of any table."""
    cells = re.findall(r"(?m)^\| ([^|]*) \|", prose(page))
    return {name for cell in cells for name in re.findall(r"`([^`]+)`", cell)}


def test_every_key_has_a_row():
    assert set(dataset_keys()) - first_cells(DOCS / "config.md") == set()


def test_every_table_has_a_row():
    assert {f"{name}.csv" for name in TABLES} - first_cells(DOCS / "results.md") == set()


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if "://" not in target]


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_links_lead_somewhere(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    readme = read(ROOT / "README.md")
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []
