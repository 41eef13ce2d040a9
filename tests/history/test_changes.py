import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from akaike.errors import AkaikeError
from akaike.frame.table import Column, Table
from akaike.history.differences import differences
from akaike.history.file import read_history, record_run
from akaike.history.rows import row_marks

# Written by release 0.1.0. It must never be regenerated: it stands for the files that users hold.
VERSION_1 = Path(__file__).with_name("version_1.json")
NOW = datetime(2026, 6, 1, tzinfo=UTC)


def table(rows):
    columns = {
        "y": Column("number", np.arange(rows) / 4),
        "soil": Column("factor", codes=np.arange(rows) % 2, levels=("clay", "sand")),
    }
    return Table(columns, np.arange(rows) + 2, np.zeros(rows, int), ("plots.csv",))


@pytest.fixture
def folder(tmp_path):
    shutil.copy(VERSION_1, tmp_path / "history.json")
    return tmp_path


@pytest.fixture
def latest(folder):
    return read_history(folder).latest


def messages(latest, **changed):
    return [change.message for change in differences(latest, replace(latest, **changed), table(8))]


def test_version_1_opens_and_is_carried_on(folder, latest):
    grown = replace(latest, results="new", rows=10, row_marks=row_marks(table(10)), data={"plots.csv": "c"})
    changes = record_run(folder, grown, table(10), NOW)
    assert [change.message for change in changes.changes] == [
        "The data changed: plots.csv.",
        "2 rows were added to the analysis (plots.csv, lines 10 and 11).",
    ]
    assert changes.weights == {"soil": (0.4, 0.7, 0.7), "null": (0.6, 0.3, 0.3)}
    assert (
        json.loads((folder / "history.json").read_text())["runs"][:2]
        == json.loads(VERSION_1.read_text())["runs"]
    )


def test_a_cause_that_changed_nothing_adds_no_run_and_takes_no_later_blame(folder, latest):
    upgraded = replace(latest, software={"numpy": "3"})
    assert len(record_run(folder, upgraded, table(8), NOW).run_times) == 2
    changes = record_run(folder, replace(upgraded, results="new", config={"seed": 2}), table(8), NOW)
    assert [change.subject for change in changes.changes] == ["config"]


def test_a_later_version_is_refused_and_kept(folder, latest):
    (folder / "history.json").write_text('{"version": 2}')
    with pytest.raises(AkaikeError, match="later release"):
        record_run(folder, latest, table(8), NOW)
    assert (folder / "history.json").read_text() == '{"version": 2}'


def test_software_is_named_with_its_versions(latest):
    assert messages(latest, software=latest.software | {"numpy": "3.0"}) == [
        "The software changed: numpy from 2.4.6 to 3.0."
    ]
    assert messages(latest, software=latest.software | {"code": "b"}) == [
        "The software changed: the code of akaike."
    ]


def test_a_new_best_model(latest):
    assert messages(latest, weights={"null": 0.55, "soil": 0.45}) == [
        "The best model is now null, and was soil.",
        "The model null moved from rank 2 to rank 1.",
        "The model soil moved from rank 1 to rank 2.",
        "The weight of the model null went from 0.300 to 0.550.",
        "The weight of the model soil went from 0.700 to 0.450.",
    ]


def test_effects_and_checks(latest):
    effects = [latest.effects[0] | {"estimate": 0.9, "lower": 0.1}]
    assert messages(latest, effects=effects, checks={"dispersion": "fail", "zeros": "pass"}) == [
        "The effect of soil (sand against clay) went from 0.250 to 0.900. Its interval now excludes zero.",
        "The check of dispersion now fails; last time it passed.",
    ]
    assert messages(latest, effects=[latest.effects[0] | {"estimate": 0.26}]) == []
    assert messages(latest, effects=effects, response="log(y)") == []


def test_rows_are_not_called_edited_when_a_model_uses_another_column(latest):
    assert messages(latest, columns=["soil", "wet", "y"], row_marks=row_marks(table(3))) == []


def test_effects_on_different_outcomes_are_kept_apart(latest):
    occupancy, detection = (latest.effects[0] | {"outcome": name} for name in ("occupancy", "detection"))
    both = replace(latest, effects=[occupancy, detection | {"estimate": 0.6}])
    assert messages(both) == []
    assert messages(both, effects=[occupancy, detection]) == [
        "The effect of soil (sand against clay) on detection went from 0.600 to 0.250."
    ]
