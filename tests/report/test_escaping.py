import re

from hypothesis import given, settings
from hypothesis import strategies as st

from akaike.report.escaping import rtf
from akaike.report.latex import latex
from akaike.report.templating import series
from akaike.rounding import ratio
from akaike.text import one_line


def test_latex_specials_are_literal():
    assert latex(r"[a_b] 5% \input{x}") == r"{[}a\_b] 5\% \textbackslash{}input\{x\}"


def test_latex_sets_powers_of_ten_as_mathematics():
    assert latex(ratio(4.4e27)) == r"4$\times$10$^{27}$"


@settings(derandomize=True)
@given(st.text())
def test_rtf_holds_any_text_without_commands(text):
    escaped = rtf(text)
    assert not set(re.sub(r"\\u-?\d+\\'3f", "", escaped)) & set("\\{}")
    units = re.sub(r"\\u(-?\d+)\\'3f", lambda unit: chr(int(unit[1]) % 65536), escaped)
    assert units.encode("utf-16", "surrogatepass").decode("utf-16") == one_line(text)


def test_a_series_escapes_its_items_and_counts_the_rest():
    assert series(["<b>", "x"], tag="i") == "<i>&lt;b&gt;</i> and <i>x</i>"
    assert series(list("abcdefg"), 2) == "a, b and 5 more"
