"""What the tests of each kind of model share."""

import re

import pytest
from markupsafe import Markup

import akaike
from akaike.errors import AkaikeError
from akaike.outputs.analysis import Run, write_analysis


def compare(frame, **settings):
    return akaike.compare(frame, threads=1, **{"resamples": 0, "repairs": False, "pdf": False} | settings)


def refusal(frame, **settings):
    with pytest.raises(AkaikeError) as caught:
        compare(frame, **settings)
    assert len(caught.value.problems) == 1
    return str(caught.value)


def report_text(result, folder):
    write_analysis(result._analysis, folder, Run())
    page = (folder / "report.html").read_text(encoding="utf-8")
    return " ".join(Markup(re.search("<main>.*</main>", page, re.DOTALL)[0]).striptags().split())
