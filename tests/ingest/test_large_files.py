"""The bulk reader guesses each column's type from the first rows. What comes later must not be misread."""

import numpy as np
import pandas as pd
import pytest
from ingest_cases import contents, frame_of, text_of

from akaike.errors import AkaikeError
from akaike.ingest.sources import bulk, delimited

HEADER = ["y", "x", "site", "a", "b", "c", "d", "plot", "habitat"]
ODD_CELLS = [
    *("", "NA", "n/a", "-", " NA ", " 2 ", "007", "1.10", "1,5", "<5", "inf", "-nan", "0x10", "1e3", "+4"),
    *('"3"', ' "3"', '5"', '"4\n"', '"two\nlines"', '"a\tb"', "7\t"),
]
ODD_ROWS = [
    *([], [""] * 9, ["NA"] * 9, ["-", "-", *[""] * 7], ["1.5"], ["1.5", "2"], [*"12345678p", "", ""]),
    *(["Counted by two teams", *[""] * 8], ["Counted by two teams"], [*"12345678", '"p\nq"']),
]
FORMULAS = ["y ~ x + d", "y ~ x + habitat + (1 | plot)", "y ~ factor(x) + factor(site)", "y ~ .", "y ~ a"]


def table_with_late_oddities(rng):
    rows = [
        [*(f"{value:.1f}" for value in rng.normal(size=2)), *map(str, rng.integers(9, size=6)), "pq"[row % 2]]
        for row in range(260)
    ]
    for _ in range(rng.integers(4)):
        rows[rng.integers(210, 260)][rng.integers(8)] = str(rng.choice(ODD_CELLS))
    for _ in range(rng.integers(3)):
        rows.insert(rng.choice([rng.integers(210, 260), len(rows)]), ODD_ROWS[rng.integers(len(ODD_ROWS))])
    return text_of([HEADER, *rows], "\t", rng.choice(["\n", "\r\n", "\r"]))


def outcome(folder, content, formula):
    try:
        frame = frame_of(folder, content, formula)
    except AkaikeError as error:
        return str(error)
    return contents(frame.table), frame.table.lines.tolist(), frame.summary


@pytest.mark.parametrize("seed", range(150))
def test_the_bulk_reader_agrees_with_the_general_one(tmp_path, monkeypatch, seed):
    content, formula = table_with_late_oddities(np.random.default_rng(seed)), FORMULAS[seed % len(FORMULAS)]
    expected = outcome(tmp_path, content, formula)
    monkeypatch.setattr(delimited, "BULK_BYTES", 0)
    monkeypatch.setattr(bulk, "_BLOCK_BYTES", 900 if seed % 7 else 200)
    assert outcome(tmp_path, content, formula) == expected


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_untidy_rows_need_no_general_reader(tmp_path, monkeypatch, end):
    monkeypatch.setattr(delimited, "BULK_BYTES", 0)
    monkeypatch.delattr(delimited, "_refuse_stray_quotes")
    lines = [
        "y,x,notes",
        "1,2",
        '3,5,"wet, with',
        'a ""pool"""',
        "",
        '2,7,5" deep',
        "4,1,,,",
        "Counted by two teams",
    ]
    table = frame_of(tmp_path, end.join(lines), "y ~ x").table
    assert contents(table) == {"y": [1, 3, 2, 4], "x": [2, 5, 7, 1]}
    assert table.lines.tolist() == [2, 3, 6, 7]


def test_long_columns_keep_their_values_when_rows_are_lost(tmp_path):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {"y": rng.normal(size=600_000).round(3), "habitat": rng.choice(["bog", "fen"], 600_000)}
    )
    data.loc[::1000, "y"] = np.nan
    table = frame_of(tmp_path, data.to_csv(index=False), "y ~ habitat").table
    expected = data.dropna()
    np.testing.assert_array_equal(table.columns["y"].values, expected.y)
    np.testing.assert_array_equal(table.columns["habitat"].codes, expected.habitat == "fen")
    np.testing.assert_array_equal(table.lines, expected.index + 2)
