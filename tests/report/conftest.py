import itertools
from functools import cache

import pytest
from report_cases import CASES

from akaike.report import pdf
from akaike.report.write import write_report


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    """The folder of a case's report, written once."""

    @cache
    def folder_of(case):
        folder = tmp_path_factory.mktemp(case)
        write_report(CASES[case](), folder)
        return folder

    return folder_of


@pytest.fixture
def html_of(tmp_path, monkeypatch):
    """The page for some findings, without the cost of a PDF."""
    monkeypatch.setattr(pdf, "has_renderer", lambda: False)
    numbers = itertools.count()

    def render(findings):
        folder = tmp_path / str(next(numbers))
        write_report(findings, folder)
        return (folder / "report.html").read_text(encoding="utf-8")

    return render
