import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from akaike import rounding
from akaike.rounding import ABSENT, MINUS, TIMES

RULES = [rule for rule in rounding.RULES if rule not in (rounding.day, rounding.beside, rounding.amid)]


@pytest.mark.parametrize(
    ("rule", "value", "written"),
    [
        (rounding.weight, 0.4465962, "0.447"),
        (rounding.weight, 0.3198562, "0.320"),
        (rounding.weight, 3.9e-5, "<0.001"),
        (rounding.share, 0.999906, "1.00"),
        (rounding.ratio, 1.3962, "1.40"),
        (rounding.ratio, 5.67, "5.7"),
        (rounding.ratio, 11484.4, "11,484"),
        (rounding.ratio, 4.4e27, f"4{TIMES}10²⁷"),
        (rounding.ratio, math.inf, "∞"),
        (rounding.delta, 354.698, "355"),
        (rounding.score, 1025.39679, "1025.40"),
        (rounding.score, -0.001, "0.00"),
        (rounding.statistic, 0.1385, "0.14"),
        (rounding.statistic, 131.173, "131.2"),
        (rounding.degrees, 4.0, "4"),
        (rounding.degrees, 6.891, "6.89"),
        (rounding.number, 9.996, "10.0"),
        (rounding.number, -4207.3, f"{MINUS}4,207"),
        (rounding.number, 3.2e-7, f"3.20{TIMES}10⁻⁷"),
        (rounding.datum, 2019.0, "2019"),
        (rounding.percent, 0.998, ">99%"),
        (rounding.percent, 1.0, "100%"),
        (rounding.day, 365, "1971-01-01"),
    ],
)
def test_numbers_are_written_as_a_journal_would(rule, value, written):
    assert rule(value) == written


@pytest.mark.parametrize(
    ("rule", "value", "written"),
    [
        (rounding.share, 0.8996, "0.8996"),
        (rounding.ratio, 2.998, "2.998"),
        (rounding.ratio, 3.002, "3.0"),
        (rounding.ratio, 9.97, "9.97"),
        (rounding.delta, 2.003, "2.003"),
        (rounding.p_value, 0.0497, "0.0497"),
    ],
)
def test_rounding_never_moves_a_value_into_another_band(rule, value, written):
    assert rule(value) == written


@pytest.mark.parametrize(
    ("value", "error", "written"),
    [
        (16.334, 1.299, "16.3"),
        (0.0123, 0.31, "0.01"),
        (-0.002, 0.31, f"{MINUS}0.002"),
        (2.391, math.nan, "2.39"),
    ],
)
def test_an_estimate_is_as_precise_as_its_error(value, error, written):
    assert rounding.beside(value, error) == written


@settings(derandomize=True)
@given(st.floats(), st.floats())
def test_any_float_can_be_written(value, error):
    for text in [rounding.beside(value, error), *(rule(value) for rule in RULES)]:
        assert "nan" not in text
        assert (text == ABSENT) == math.isnan(value)
