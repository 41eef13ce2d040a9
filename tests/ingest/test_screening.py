"""Rows that are no observations: totals, and rows that two stacked files both have."""

import numpy as np
import pandas as pd
import pytest
from ingest_cases import contents, frame_of, refusal

from akaike.ingest.sources import delimited

FORMULA = "mass ~ depth"
MEASURES = ["depth", "frogs", "mass"]


def survey(seed=0, rows=24):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "site": np.repeat(list("ABCD"), rows // 4),
            "date": pd.date_range("2024-05-01", periods=rows),
            "depth": rng.uniform(0, 3, rows).round(2),
            "frogs": rng.poisson(4, rows),
            "mass": rng.normal(12, 2, rows).round(2),
        }
    )


def with_subtotals(data, label, sites="ABCD", how="sum", above=False):
    parts = []
    for site, rows in data.groupby("site"):
        total = [pd.DataFrame([{"site": label.format(site), **rows[MEASURES].agg(how)}])] * (site in sites)
        parts += [*total, rows] if above else [rows, *total]
    return pd.concat(parts)


@pytest.fixture(params=["general", "bulk"])
def either_reader(request, monkeypatch):
    if request.param == "bulk":
        monkeypatch.setattr(delimited, "BULK_BYTES", 0)


@pytest.mark.usefixtures("either_reader")
@pytest.mark.parametrize(
    ("label", "options", "lines"),
    [
        ("Subtotal", {"sites": "B"}, "line 14:"),
        ("Total", {}, "lines 8, 15, 22 and 29:"),
        ("{} Total", {}, "lines 8, 15, 22 and 29:"),
        ("Sum of {}", {"above": True}, "lines 2, 9, 16 and 23:"),
        ("Mean", {"how": "mean"}, "lines 8, 15, 22 and 29:"),
        ("", {}, "lines 8, 15, 22 and 29:"),
        ("", {"sites": "C"}, "line 20:"),
        ("{}", {}, "lines 8, 15, 22 and 29:"),
        ("yhteensä", {"sites": "B"}, "line 14:"),
    ],
)
def test_subtotals_are_asked_about_and_can_be_dropped_or_kept(tmp_path, label, options, lines):
    data = with_subtotals(survey(), label, **options)
    message = refusal(tmp_path, data.to_csv(index=False), FORMULA)
    assert lines in message
    assert "`total_rows: drop`" in message
    frame = frame_of(tmp_path, None, FORMULA, total_rows="drop")
    assert contents(frame.table)["mass"] == survey().mass.tolist()
    assert any(note.startswith("Left out as totals") for note in frame.summary.notes)
    assert len(frame_of(tmp_path, None, FORMULA, total_rows="keep").table) == len(data)


@pytest.mark.parametrize(("label", "last"), [("", ""), ("{} Total", "Grand Total"), ("{} Total", "")])
def test_a_grand_total_is_dropped_with_the_subtotals(tmp_path, label, last):
    total = pd.DataFrame([{"site": last, **survey()[MEASURES].sum()}])
    text = pd.concat([with_subtotals(survey(), label), total]).to_csv(index=False)
    assert len(frame_of(tmp_path, text, FORMULA, total_rows="drop").table) == 24


@pytest.mark.parametrize(
    "labels",
    [
        ["none", "partial", "total"] * 8,
        ["Spr", "Sum", "Aut", "Win"] * 6,
        [*["good"] * 9, "average", *["poor"] * 14],
        [*["open"] * 12, *["total exclusion"] * 12],
        [*map(str, range(10)), "Total Station", *map(str, range(13))],
    ],
)
def test_a_level_named_like_a_total_is_left_alone(tmp_path, labels):
    for seed in range(10):
        assert (
            len(frame_of(tmp_path, survey(seed).assign(site=labels).to_csv(index=False), FORMULA).table) == 24
        )


def test_counts_that_add_up_by_chance_are_left_alone(tmp_path):
    rng = np.random.default_rng(1)
    for _ in range(100):
        counts = rng.negative_binomial(0.5, 0.1, (2, 24))
        data = pd.DataFrame({"site": np.repeat(list("ABCDEF"), 4), "a": counts[0], "b": counts[1]})
        assert len(frame_of(tmp_path, data.to_csv(index=False), "a ~ b").table) == 24


def corrected(data):
    return data.assign(depth=[9.5, *data.depth[1:]])


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        (survey(), survey(), 24),
        (survey()[:8], survey(), 8),
        (survey(), survey()[:8], 8),
        (survey()[:16], survey()[8:], 8),
        (survey(), survey().sort_values("mass").iloc[:, ::-1].assign(checked="yes"), 24),
        (survey(), corrected(survey()), 23),
    ],
    ids=["copy", "later export", "earlier export", "overlap", "rearranged", "corrected"],
)
@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_rows_in_two_files_are_asked_about(tmp_path, first, second, shared, extension):
    first.to_csv(tmp_path / "s1.csv", index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
    (second.to_csv if extension == "csv" else second.to_excel)(tmp_path / f"s2.{extension}", index=False)
    message = refusal(tmp_path, None, FORMULA, data="s*")
    assert message.startswith(f"s2.{extension}, lines ")
    assert f"{shared} of this file's {len(second)} rows are also in s1.csv" in message
    for setting, lost in (("keep", 0), ("drop", shared)):
        frame = frame_of(tmp_path, None, FORMULA, data="s*", repeated_rows=setting)
        assert len(frame.table) == len(first) + len(second) - lost


def test_cumulative_exports_of_presences_are_used_once(tmp_path):
    rng = np.random.default_rng(2)
    data = pd.DataFrame({"habitat": rng.choice(["bog", "fen"], 150), "present": rng.integers(2, size=150)})
    for rows in range(25, 151, 25):
        data[:rows].to_csv(tmp_path / f"s{rows:03}.csv", index=False)
    assert "also in s025.csv" in refusal(tmp_path, None, "present ~ habitat", data="s*")
    frame = frame_of(tmp_path, None, "present ~ habitat", data="s*", repeated_rows="drop")
    assert sum(contents(frame.table)["present"]) == data.present.sum()
    assert len(frame.table) == 150


@pytest.mark.parametrize("columns", [["site", "depth", "y"], ["habitat", "y"]])
@pytest.mark.parametrize("mean", [0.1, 1, 6])
def test_rows_that_repeat_by_chance_are_left_alone(tmp_path, columns, mean):
    rng = np.random.default_rng(3)
    sites = pd.DataFrame({"site": range(40), "depth": rng.random(40), "habitat": ["bog", "fen"] * 20})
    means = mean * rng.lognormal(size=40)
    for year, rows in enumerate([40, 40, 12, 40, 40, 25]):
        sites.assign(y=rng.poisson(means))[columns][:rows].to_csv(tmp_path / f"s{year}.csv", index=False)
    assert len(frame_of(tmp_path, None, "y ~ 1", data="s*").table) == 197
