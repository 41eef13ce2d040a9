import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest_cases import contents, frame_of, refusal

import akaike
from akaike.config.files import further_names
from akaike.config.load import load_config, parse_config, settings_from_keywords
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.formula.spec import Use
from akaike.frame.filters import filter_without
from akaike.ingest.frames import frame_from_dataframe
from akaike.ingest.names import Names
from akaike.ingest.preparation.gather import by_visit
from akaike.ingest.preparation.prepared import Prepared
from akaike.ingest.sources.dataframe import read_dataframe
from akaike.ingest.sources.sheet import Stack

COUNTS = """site,year,wren,robin
a,2009,1,0
a,2010,3,2
b,2010,0,5
z,2010,2,2
b,,4,1
c,2011,6,3
c,2012,2,9
"""
SITES = "site,depth,habitat\nc,12.5,None\nb,3,fen\na,20,bog\nd,deep,bog\n"
GATHER = {"columns": ["wren", "robin"], "names": "species", "values": "count"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sites.csv").write_text(SITES)
    return tmp_path


def flow(frame):
    return [(step.kind, step.rows) for step in frame.summary.flow]


def test_rows_are_counted_at_each_step_and_keep_their_lines(folder):
    keys = {"join": "sites.csv", "gather": GATHER, "filter": "year >= 2010"}
    derive = {"wet": 'ifelse(depth > 10, "wet", "dry")'}
    frame = frame_of(folder, COUNTS, "count ~ species + wet + habitat", derive=derive, **keys)
    assert flow(frame) == [
        ("read", 7), ("unmatched", 6), ("matched", 6), ("gathered", 12), ("filtered", 10), ("undecided", 8),
    ]  # fmt: skip
    assert (frame.summary.rows_read, frame.summary.rows_used) == (12, 8)
    assert frame.table.lines.tolist() == [3, 3, 4, 4, 7, 7, 8, 8]
    assert contents(frame.table)["count"] == [3, 2, 0, 5, 6, 3, 2, 9]
    assert frame.table.columns["habitat"].levels == ("bog", "fen", "None")
    assert list(frame.prepared) == ["site", "species", "count", "wet"]
    assert [file.path for file in frame.summary.files] == ["plots.csv", "sites.csv"]


def test_a_joined_file_is_hashed_and_no_glob_stacks_it(folder):
    keys = {"data": "*.csv", "join": "sites.csv", "all_subsets": "wren ~ depth"}
    assert further_names(parse_config({"datasets": {"a": keys}}, folder)["a"]) == ["sites.csv"]
    assert len(frame_of(folder, COUNTS, **keys).table) == 6


@pytest.mark.parametrize(
    ("counts", "sites", "keys", "words"),
    [
        (COUNTS, SITES + "b,4,fen\n", {}, "sites.csv, lines 3 and 6: the key site 'b' is in more than one"),
        (
            COUNTS.replace("z,", "A,"),
            SITES,
            {},
            "line 5: the key site 'A' matches site 'a' in sites.csv only",
        ),
        (COUNTS, SITES.replace("12.5", "12.5?"), {}, "sites.csv, line 2: column 'depth' has '12.5?'"),
        (COUNTS, SITES.replace("site", "code"), {}, "shares no column"),
        (COUNTS, "site,year,depth\na,2009,1\nb,2010,2\n", {}, "key: [site]"),
        (COUNTS, "site,depth\nx,1\ny,2\n", {}, "no row of plots.csv has a match"),
        (COUNTS.replace("3,2", "3,2?"), SITES, {"gather": GATHER, "formula": "count ~ 1"}, "'robin', line 3"),
        (
            COUNTS,
            SITES,
            {"derive": {"x": "log(wren)"}, "formula": "robin ~ x"},
            "line 4: log(wren) is undefined",
        ),
        (COUNTS, SITES, {"derive": {"x": "dept * 2"}}, "Did you mean 'depth'?"),
        (COUNTS, SITES, {"filter": 'habitat != "Bog"'}, "Did you mean 'bog'?"),
        (COUNTS, SITES, {"filter": "habitat == bog"}, "A text goes in quotes"),
        (COUNTS, SITES.replace("fen", "Bog"), {"filter": 'habitat == "bog"'}, "has 'Bog' as well as 'bog'"),
        (COUNTS, SITES, {"filter": "year = 2010"}, "'=='"),
        (COUNTS, SITES, {"filter": "year"}, "not TRUE or FALSE"),
        (COUNTS, SITES, {"filter": "year > 3000"}, "keeps none"),
        (COUNTS, SITES, {"join": [], "data": ["plots.csv", "sites.csv"]}, "`join: sites.csv`"),
    ],
)
def test_a_fault_gets_one_message_with_its_place(folder, counts, sites, keys, words):
    (folder / "sites.csv").write_text(sites)
    message = refusal(folder, counts, **{"formula": "wren ~ depth", "join": "sites.csv", **keys})
    assert words in message and "\n" not in message


def test_rows_that_the_filter_removes_raise_no_problems(folder):
    counts = COUNTS.replace("z,2010,2,2", "A,soon,many,2")
    frame = frame_of(folder, counts, "wren ~ depth", join="sites.csv", filter='year > 2000 & site != "A"')
    assert (frame.summary.rows_read, frame.summary.rows_used) == (6, 5)
    assert len(frame_of(folder, counts, "wren ~ robin", filter='year > 2000 & site != "A"').table) == 5


def test_keys_match_by_value_under_other_names(folder):
    (folder / "days.csv").write_text("code,when,rain\n1.0,13/02/2020,4\n2.0,13/02/2020,5\n1.0,14/02/2020,6\n")
    text = "plot,date,y\n1,2020-02-14,1.5\n2,2020-02-13,2.5\n1,2020-02-13,0.5\n2,2020-02-14,9.5\n"
    frame = frame_of(
        folder, text, "y ~ rain", join={"data": "days.csv", "key": {"plot": "code", "date": "when"}}
    )
    assert contents(frame.table)["rain"] == [6, 5, 4]


def test_rows_to_predict_are_joined_and_derived_alike(folder):
    keys = {"join": "sites.csv", "derive": {"z": "scale(depth)"}, "predict": "new.csv"}
    (folder / "new.csv").write_text("note,site\n007,b\nx,a\n")
    frame = frame_of(folder, COUNTS, "wren ~ z + (1 | site)", **keys)
    assert contents(frame.new) == {"site": ["b", "a"], "z": [contents(frame.table)["z"][i] for i in (2, 0)]}
    assert frame.new.typed["note"].texts() == ["007", "x"]
    (folder / "new.csv").write_text("site,depth\nq,3\n")
    new = frame_of(folder, COUNTS, "wren ~ z + (1 | site)", **keys).new
    assert contents(new) == {"site": [None], "z": [contents(frame.table)["z"][2]]}
    (folder / "new.csv").write_text("site,other\nq,3\n")
    assert "sites.csv has no site 'q'" in refusal(folder, COUNTS, "wren ~ z", **keys)


def test_frequencies_repeat_rows(folder):
    frame = frame_of(folder, "y,x,n\n1,2,2\n5,3,0\n2,7,1\n4,1,\n", "y ~ .", frequencies="n")
    assert contents(frame.table) == {"y": [1, 1, 2], "x": [2, 2, 7]}
    assert flow(frame) == [("read", 4), ("uncounted", 3), ("repeated", 3)]
    assert "line 2" in refusal(folder, "y,x,n\n1,2,0.5\n2,3,1\n", "y ~ x", frequencies="n")


def test_rows_with_no_trials_are_lost(folder):
    frame = frame_of(folder, "a,n,x\n1,2,1\n0,0,2\n0,3,5\n", "cbind(a, n - a) ~ x", family="binomial")
    assert flow(frame) == [("read", 3), ("no trials", 2)]


def test_the_written_filter_leaves_out_just_those_rows(folder):
    (folder / "more's.csv").write_text("site,year,wren,robin\ne,2013,8,7\ne,2014,1,4\n")
    keys = {"data": ["plots.csv", "more's.csv"], "gather": GATHER, "filter": "year < 2011 | year > 2011"}
    before = frame_of(folder, COUNTS, "count ~ year", **keys)
    given = parse_config({"datasets": {"a": {"all_subsets": "count ~ year", **keys}}}, folder)["a"]
    rows = np.array([0, 2, len(before.table) - 1])
    after = frame_of(folder, COUNTS, "count ~ year", **keys | {"filter": filter_without(rows, before, given)})
    assert contents(after.table)["count"] == np.delete(contents(before.table)["count"], rows).tolist()


@pytest.mark.parametrize("condition", ["!is.na(x)", "! burnt", "!is.na(x) & y > 2"])
def test_yaml_never_swallows_a_negation(tmp_path, condition):
    (tmp_path / "c.yaml").write_text(f"datasets:\n  a:\n    filter: {condition}\n")
    with pytest.raises(AkaikeError) as caught:
        load_config(tmp_path / "c.yaml")
    assert str(caught.value).endswith(f"Write filter: '{condition}'")


@settings(derandomize=True, max_examples=12, deadline=None, database=None)
@given(st.integers(0, 10_000), st.floats(-0.5, 0.5), st.booleans())
def test_preparing_in_the_config_gives_the_tables_of_a_file_prepared_beforehand(seed, cut, is_gathered):
    rng = np.random.default_rng(seed)
    sites = pd.DataFrame({"site": rng.permutation(12), "depth": rng.normal(size=12), "soil": [*"abc"] * 4})
    counts = pd.DataFrame({"site": rng.integers(0, 14, 90), "wind": rng.normal(size=90)})
    counts = counts.assign(wren=rng.normal(size=90), robin=rng.normal(size=90))
    counts.loc[rng.integers(0, 90, 5), "wind"] = np.nan
    counts.loc[rng.integers(0, 90, 5), "wren"] = np.nan

    ready = counts.merge(sites)
    if is_gathered:
        ready = ready.melt(["site", "wind", "depth", "soil"], var_name="species", value_name="count")
    ready["z"] = (ready.depth - ready.depth.mean()) / ready.depth.std()
    ready["wet"] = np.where(ready.z + ready.wind > 0, "wet", "dry")
    ready = ready[ready.wind.notna() & ((ready.wind > cut) | ready.soil.isin(["a"]))]

    keys = {"all_subsets": f"{'count ~ species +' if is_gathered else 'wren ~'} z + wet", "resamples": 0}
    ours = akaike.compare(
        counts,
        join=sites,
        gather=GATHER if is_gathered else None,
        derive={"z": "scale(depth)", "wet": 'ifelse(z + wind > 0, "wet", "dry")'},
        filter=f'!is.na(wind) & (wind > {cut:.17f} | soil %in% c("a"))',
        repairs=False,
        **keys,
    )
    theirs = akaike.compare(ready, repairs=False, **keys)
    for table in ("selection", "coefficients"):
        pd.testing.assert_frame_equal(getattr(ours, table), getattr(theirs, table))
    rows = ready.head(3)
    np.testing.assert_allclose(
        ours.predict(rows.drop(columns=["depth", "z", "wet"])).fit, theirs.predict(rows).fit
    )


def test_visits_side_by_side_become_rows():
    wide = pd.DataFrame({"y1": [0, 1], "y2": [1, None], "w1": [3.5, 4], "w2": [5, 6], "elev": [7, 8]})
    long = by_visit(
        Prepared.of(Stack([read_dataframe(wide)]), Settings("", ())), {"y": ["y1:y2"], "w": ["w1", "w2"]}
    )
    assert {name: ",".join(long.column(name, Use.AS_IT_IS).texts()) for name in long.header.names} == {
        "elev": "7,7,8,8",
        "y": "0,1,1,",
        "w": "3.5,5,4,6",
        ".row": "1,1,2,2",
        "visit": "1,2,1,2",
    }
    assert list(Names(long).others({"y"})) == ["elev", "w"]


def test_a_predictor_derived_from_the_response_gets_a_note(folder):
    derive = {"rate": "wren / year", "many": "rate > 0.001"}
    assert "both come from 'wren'" in frame_of(folder, COUNTS, "wren ~ many", derive=derive).summary.notes[0]
    assert not frame_of(folder, COUNTS, "rate ~ year", derive=derive).summary.notes


def test_a_joined_dataframe_may_have_its_key_as_the_index():
    counts = pd.DataFrame({"site": [*"abcabc"], "y": [1.5, 2, 4, 1, 3, 5]})
    depth = pd.Series([9.0, 4.0, 1.0], pd.Index([*"cba"], name="site"), name="depth")
    frame = frame_from_dataframe(counts, settings_from_keywords({"all_subsets": "y ~ depth", "join": depth}))
    assert contents(frame.table)["depth"] == [1, 4, 9] * 2


def test_the_written_filter_finds_its_row_after_sorting_and_needs_a_line_only_for_twins():
    data = pd.DataFrame({"y": [1, 1, 1, 2, 2, -3], "soil": list("aabbba"), "x": [0.1, -0.2, 0.1, 4, 4, 5]})
    data = data.assign(lon=data.index + 0.5, lat=50.0)

    def frame_and_settings(table, **keys):
        given = settings_from_keywords({"all_subsets": "y ~ soil + lon + x", **keys})
        return frame_from_dataframe(table, given), given

    text = filter_without(np.array([1]), *frame_and_settings(data))
    assert text == '!(y == 1 & soil == "a" & x == -0.2)'
    after, _ = frame_and_settings(data[::-1], filter=text)
    assert after.table.columns["x"].values.tolist() == [5, 4, 4, 0.1, 0.1]
    assert filter_without(np.array([4]), *frame_and_settings(data)) == '!(y == 2 & soil == "b" & .line == 5)'
