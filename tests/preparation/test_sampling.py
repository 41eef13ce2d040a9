import numpy as np
import pandas as pd
import pytest

from akaike.config.load import settings_from_keywords
from akaike.errors import AkaikeError
from akaike.ingest.frames import frame_from_dataframe

ROWS = np.arange(24)


def frame_of(columns, formula="count ~ depth", **keys):
    data = pd.DataFrame({"count": ROWS % 5, "depth": np.sqrt(ROWS), **columns})
    return frame_from_dataframe(data, settings_from_keywords({"all_subsets": formula, **keys}))


def test_groups_are_found_by_name_and_cost_no_rows():
    columns = {
        "Site ID": [None, *"aaa", *"bcdef" * 4],
        "nest": ROWS // 2,
        "id": ROWS,  # names the rows
        "litter": ROWS // 3 / 10,  # a depth of leaves
        "plot": ["a", "A"] * 12,  # has a fault
        "habitat": ["bog", "fen"] * 12,
    }
    frame = frame_of(columns)
    assert list(frame.sampling.groups) == ["Site ID", "nest"]
    assert len(frame.table) == 24
    assert frame.sampling.groups["Site ID"].codes[:2].tolist() == [-1, 0]
    assert list(frame_of({"Site ID": ROWS // 4}, "count ~ site_id").sampling.groups) == ["site_id"]


def test_the_finest_time_leads_only_if_it_runs_on():
    year = 2010 + ROWS // 12
    assert list(frame_of({"month": ROWS % 12, "year": year}).sampling.times) == ["year", "month"]
    assert list(frame_of({"day": ROWS, "year": year}).sampling.times) == ["day", "year"]
    dates = pd.date_range("2010-01-01", periods=24, freq="MS")
    assert list(frame_of({"year": year, "date": dates}).sampling.times) == ["date", "year"]
    assert not frame_of({"time": ROWS + 1}, "count ~ depth + offset(log(time))").sampling.times
    assert not frame_of({"time": ROWS + 1}, "time ~ depth").sampling.times


def test_coordinates_come_east_first():
    degrees = {"Latitude (°N)": 50 + ROWS / 9, "long": ROWS % 7 / 3}
    sampling = frame_of(degrees).sampling
    assert (list(sampling.space), sampling.is_geographic) == (["long", "Latitude (°N)"], True)
    assert list(frame_of(degrees, sampling={"space": ["latitude", "long"]}).sampling.space) == [
        "long",
        "latitude",
    ]
    plane = {"x": ROWS * 2.5, "y": ROWS % 7}
    sampling = frame_of(plane).sampling
    assert (list(sampling.space), sampling.is_geographic) == (["x", "y"], False)
    assert not frame_of(plane, "count ~ x").sampling.space


def test_the_config_overrides_the_names():
    columns = {"site": ROWS // 4, "burn": ROWS % 3, "year": ROWS}
    sampling = frame_of(columns, sampling={"groups": "burn", "time": []}).sampling
    assert (list(sampling.groups), sampling.times) == (["burn"], {})
    with pytest.raises(AkaikeError, match="In `sampling`: There is no column 'burns'"):
        frame_of(columns, sampling={"groups": "burns"})


def test_a_name_that_may_be_a_treatment_needs_enough_levels_to_be_a_group():
    columns = {"pond": ROWS // 3 + 1, "fish": ["absent", "present"] * 12, "tree": list("abc") * 8}
    assert list(frame_of(columns).sampling.groups) == ["pond", "tree"]
    assert list(frame_of(columns, "count ~ fish + tree").sampling.groups) == ["pond"]


def test_the_coarsest_group_is_left_out_in_turn_where_there_is_no_site_or_year():
    columns = {"nest": ROWS // 2, "pond": ROWS // 4 + 1}
    assert list(frame_of(columns).strata) == ["pond"]
    assert list(frame_of(columns | {"year": ROWS % 3}).strata) == ["year"]
    assert not frame_of(columns, leave_out=[]).strata
