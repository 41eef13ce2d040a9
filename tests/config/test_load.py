import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from akaike.config.files import data_names
from akaike.config.load import dataset_keys, load_config, parse_config, settings_from_keywords
from akaike.config.settings import ModelSettings, Settings
from akaike.errors import AkaikeError

START = "datasets:\n  plots:\n    data: plots.csv\n"


def load(folder, text):
    (folder / "config.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
    return load_config(folder / "config.yaml")


def dataset(folder, *lines):
    return load(folder, START + "".join(f"    {line}\n" for line in lines))["plots"]


def test_names_and_levels_stay_as_typed(tmp_path):
    found = dataset(
        tmp_path,
        "models: {null: y ~ 1, no: y ~ a, 2024: y ~ b, 1.10: y ~ c}",
        "levels: {grazed: [No, Yes, NA, 01]}",
        "missing: null",
        "title: 2024",
    )
    assert [model.name for model in found.models] == ["null", "no", "2024", "1.10"]
    assert (found.levels, found.missing, found.title) == (
        {"grazed": ("No", "Yes", "NA", "01")},
        ("null",),
        "2024",
    )


def test_models_inherit_what_suits_them(tmp_path):
    found = dataset(
        tmp_path,
        "family: Poisson",
        "link: identity",
        "zero_inflation: ~ 1",
        "models:",
        "  same: y ~ a",
        "  other: {formula: y ~ a, family: negbin, zero_inflation: none}",
        "  two: {formula: y ~ a, hurdle: ~ a}",
    )
    assert found.models == (
        ModelSettings("same", "y ~ a", "poisson", "identity", {"zero_inflation": "~ 1"}),
        ModelSettings("other", "y ~ a", "negbin"),
        ModelSettings("two", "y ~ a", "poisson", "identity", {"hurdle": "~ a"}),
    )


def test_a_comma_inside_brackets_needs_no_quotes(tmp_path):
    named = dataset(tmp_path, "models: {m: {formula: cbind(a, b) ~ s(x, k = 5), family: binomial}}")
    assert named.models == (ModelSettings("m", "cbind(a, b) ~ s(x, k = 5)", "binomial"),)
    subsets = dataset(tmp_path, "all_subsets: y ~ .", "keep: [poly(x, 2), a:b]", "exclusive: [c, d]")
    assert (subsets.keep, subsets.exclusive) == (("poly(x, 2)", "a:b"), (("c", "d"),))


def test_datasets_can_share_keys(tmp_path):
    text = "datasets:\n  a: &a {data: a.csv, all_subsets: y ~ x, seed: 7}\n  b: {<<: *a, data: b.csv}\n"
    found = load(tmp_path, text)["b"]
    assert (found.data, found.seed) == (("b.csv",), 7)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = f"{START}    all_subsets:\xa0y ~ x\n    title: Forêt à 20 °C\n    encoding: cp1250\n"
    assert load(tmp_path, text.replace("\n", "\r\n").encode(encoding))["plots"].title == "Forêt à 20 °C"


def test_every_problem_comes_at_once_with_its_line(tmp_path):
    error = dataset(
        tmp_path, "famly: negbin", "criterion: AICC2", "seed: 1", "seed: -2", "models: {m: {formla: y ~ 1}}"
    )
    assert sorted(error.problems) == [
        "config.yaml, line 4: unknown key 'famly'. Did you mean 'family'?",
        "config.yaml, line 5: `criterion` cannot be 'AICC2'. Did you mean 'AICc'?",
        "config.yaml, line 7: 'seed' is already on line 6. Rename or remove one of the two.",
        "config.yaml, line 7: `seed` takes a whole number from 0 to 9,223,372,036,854,775,807, not '-2'.",
        "config.yaml, line 8: in model 'm', unknown key 'formla'. Did you mean 'formula'?",
    ]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ([], "either `models`"),
        (["all_subsets: y ~ x", "models: {m: y ~ x}"], "either `models`"),
        (["models: {m: y ~ x}", "keep: [x]"], "`keep` goes with `all_subsets`"),
        (["models: [y ~ x]"], "takes names"),
        (["models:", "  m: y ~ 1", "  m: y ~ x"], "line 6: 'm' is already on line 5"),
        (["models: {m: {family: poisson}}"], "model 'm' needs a formula"),
        (["models: {m: {formula: y ~ x, criterion: AIC}}"], "whole dataset"),
        (["all_subsets: y ~ x", "hurdle: ~ 1", "zero_inflation: ~ 1"], "not both"),
        (["all_subsets: y ~ x", "zero_inflation: true"], "such as ~ 1"),
        (["all_subsets: y ~ x", "encoding: base64"], "such as utf-8"),
    ],
)
def test_a_bad_dataset_is_an_entry(tmp_path, lines, words):
    assert words in str(dataset(tmp_path, *lines))


def test_a_bad_dataset_leaves_the_others(tmp_path):
    found = load(tmp_path, f"{START}    all_subsets: y ~ x\n  ../odd: 3\n")
    assert [type(entry) for entry in found.values()] == [Settings, AkaikeError]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no datasets"),
        ("dataset:\n  a: {}", "Did you mean 'datasets'"),
        (START + START[10:], "line 4: 'plots' is already on line 2"),
        (START + "\ttitle: x", "not tabs"),
        (START + "    all_subsets: `a b` ~ x", "line 4: .* put quotes"),
        (START + "    title: {{ x }}", "line 4: put quotes"),
        (START + "    title: 'open\n    seed: 1", "line 4"),
    ],
)
def test_a_bad_file_raises(tmp_path, text, words):
    with pytest.raises(AkaikeError, match=words):
        load(tmp_path, text)


def test_keywords_take_python_values():
    found = settings_from_keywords(
        {"all_subsets": "y ~ .", "max_terms": np.int64(2), "levels": {"x": np.array([2, 1])}, "missing": -999}
    )
    assert (found.max_terms, found.levels, found.missing) == (2, {"x": ("2", "1")}, ("-999",))
    with pytest.raises(AkaikeError, match="Unknown key 'resample'"):
        settings_from_keywords({"all_subsets": "y ~ x", "resample": 0})


def test_globs_are_sorted_and_skip_what_is_not_data(tmp_path):
    for name in ("b.csv", "a.csv", "new.csv", "~$a.csv", "odd [1].txt"):
        (tmp_path / name).touch()
    found = Settings(
        "x", (), folder=str(tmp_path), data=("odd [1].txt", "*.csv", "./a.csv"), predict="new.csv"
    )
    assert data_names(found) == ["odd [1].txt", "a.csv", "b.csv"]
    with pytest.raises(AkaikeError, match=r"no file nev\.csv.*Did you mean 'new\.csv'"):
        data_names(Settings("x", (), folder=str(tmp_path), data=("a.csv", "nev.csv")))


def test_the_config_and_formulas_load_no_numpy():
    code = "import sys, akaike.config.load, akaike.formula.reader; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.just(Path("x")),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3) | st.none(), inner, max_size=3)
    ),
    max_leaves=6,
)
PIECES = [*"[]{}:,-?&*!|>'\"#\n\t\x00", "\n    ", "\n      ", ": ", "a", "<<", "y ~ x", *dataset_keys()]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(list(dataset_keys())), VALUES, max_size=4))
def test_any_values_give_settings_or_our_error(keys):
    found = parse_config({"datasets": {"a": {"data": "a.csv", "all_subsets": "y ~ x", **keys}}}, ".")
    assert isinstance(found["a"], Settings | AkaikeError)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_settings_or_our_error(tmp_path_factory, text):
    try:
        found = load(tmp_path_factory.getbasetemp(), f"{START}    {text}")
    except AkaikeError as error:
        assert "config.yaml" in str(error)
    else:
        assert all(isinstance(entry, Settings | AkaikeError) for entry in found.values())
