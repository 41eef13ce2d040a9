"""The pages of the manual, taken apart."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]

_FENCED = r"^```(?P<language>\w*)\n(?P<code>(?s:.*?))^```$"


class Block(NamedTuple):
    language: str  # or "quote"
    text: str


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    """Its code blocks and quoted paragraphs, in order."""
    return [
        Block("quote", re.sub(r"(?m)^> ", "", found["quote"]))
        if found["quote"]
        else Block(found["language"], found["code"])
        for found in re.finditer(rf"{_FENCED}|(?P<quote>(?:^> .*\n)+)", read(page), re.MULTILINE)
    ]


def prose(page):
    return re.sub(_FENCED, "", read(page), flags=re.MULTILINE)
