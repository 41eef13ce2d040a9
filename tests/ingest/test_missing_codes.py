"""Numbers and levels that may stand for a missing value."""

import numpy as np
import pytest
from ingest_cases import beside_y, contents, frame_of, refusal

DEPTHS = [0.1, 0.4, 0.9, 1.3, 1.8, 2.2, 2.6, 3]
COUNTS = [0, 0, 1, 2, 3, 4, 6, 9]
SKEWED = [0, 0, 1, 3, 12, 40, 150, 420]
YEARS = list(range(2001, 2012))


def table_of(values):
    return beside_y(list(map(str, values)))


@pytest.mark.parametrize(
    ("others", "codes"),
    [
        *((DEPTHS, [code]) for code in (9999, 999, 99, 99.9, 999.99, -99.9, -888, 888, -9, 7777, -32768)),
        (DEPTHS, [-3.4e38]),
        (DEPTHS, [-999, 9999]),
        (DEPTHS, [998, 999]),
        (COUNTS, [99]),
        (COUNTS, [-9]),
        ([0, 1, 1, 0], [99]),
        (SKEWED, [9999]),
        (YEARS, [9999]),
        (YEARS, [999]),
        ([-12.5, -3, 0.5, 8, 14, 21.5], [-99.9]),
        ([120, 340, 610, 999, 1250, 1400], [9999]),
    ],
)
def test_a_code_far_from_the_other_values_is_asked_about(tmp_path, others, codes):
    message = refusal(tmp_path, table_of([*others, *codes]), "y ~ x")
    assert "far from its other values" in message
    assert f" {len(others) + 2}" in message
    assert contents(frame_of(tmp_path, None, "y ~ x", missing=codes).table)["x"] == others
    assert contents(frame_of(tmp_path, None, "y ~ x", missing=["", "NA"]).table)["x"] == others + codes


@pytest.mark.parametrize(
    "values",
    [
        [*SKEWED, 999],
        [0, 0, 0, 1, 1, 2, 5, 14, 31, 99],
        [640, 702, 755, 810, 890, 999],
        [999, 1040, 1100, 1210, 1300],
        [5, 10, 25, 40, 60, 99],
        [88, 89, 90, 91, 99],
        [1985, 1990, 1999],
        [-1, 0, 1],
        [-1, 0, 1, 2, 3, 4, 5],
        [-9, -2.5, 0, 4, 11],
        [-99.9, -97.2, -96.4, -95.1],
        [0, 22, 88],
    ],
)
def test_a_real_value_that_looks_like_a_code_is_left_alone(tmp_path, values):
    assert contents(frame_of(tmp_path, table_of(values), "y ~ x").table)["x"] == values


def test_skewed_counts_raise_no_alarm(tmp_path):
    rng = np.random.default_rng(5)
    for _ in range(60):
        counts = rng.negative_binomial(0.3, 0.3 / (0.3 + rng.choice([5, 15, 150])), 40)
        assert len(frame_of(tmp_path, table_of(counts), "y ~ x").table) == 40


def test_a_code_can_be_missing_in_one_column_and_real_in_another(tmp_path):
    rows = [["y", "Depth (m)", "height"], ["1", "0.5", "999"], ["3", "999", "950"], ["2", "1.5", "1020"]]
    assert "`missing: {depth: [999]}`" in refusal(tmp_path, rows, "y ~ depth + height")
    frame = frame_of(tmp_path, None, "y ~ depth + height", missing={"Depth": [999]})
    assert contents(frame.table) == {"y": [1, 2], "depth": [0.5, 1.5], "height": [999, 1020]}


@pytest.mark.parametrize("levels", [["N", "NAP"], ["N", "NAP", "NB1"], ["A", "B", "AB"], ["EU", "SA"]])
def test_na_among_like_codes_is_asked_about(tmp_path, levels):
    assert "has 'NA' among levels" in refusal(tmp_path, beside_y([*levels, "NA"]), "y ~ x")
    assert contents(frame_of(tmp_path, None, "y ~ x", missing=[""]).table)["x"] == [*levels, "NA"]
    assert contents(frame_of(tmp_path, None, "y ~ x", missing=["NA"]).table)["x"] == levels


@pytest.mark.parametrize(
    "levels", [["F", "M"], ["Y", "N"], ["YES", "NO"], ["N", "NE", "SW"], ["AMRO", "NOCA"], ["N1", "S2"]]
)
def test_na_among_other_levels_is_missing(tmp_path, levels):
    assert contents(frame_of(tmp_path, beside_y([*levels, "NA"]), "y ~ x").table)["x"] == levels


def test_a_spreadsheets_error_is_no_level(tmp_path):
    assert "`missing: ['#REF!']`" in refusal(tmp_path, beside_y(["bog", "#REF!", "fen"]), "y ~ x")
