import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kind_cases import compare
from r_script_cases import NAMES, case, plots
from simulated_plots import analyse

from akaike.formula.structure import spelled
from akaike.outputs.analysis import write_files
from akaike.outputs.csv_text import csv_bytes
from akaike.outputs.r_script.script import check_files
from akaike.outputs.r_script.syntax import plain_name, string, wrapped
from akaike.tables.rows import row_headers, rows_table

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
STRING = r'"(?:[^"\\\n]|\\["\\uU])*"'
LEVELS = [
    "None",
    "NA",
    "01",
    "1",
    "=1+1",
    "-a",
    'a "b", c',
    "back\\slash\\",
    "l'été `x`",
    "湿地 🌿",
    "two\n\nlines",
]
COLUMNS = ["dry mass (g)", 'sol "é" `a`', "line", "if", '"); stop("ran', "深さ"]
MODEL = '"); stop("ran") # é {{ 1 }}'


def script_in(folder, data, **keywords):
    analysis = analyse(data, criterion="AIC", **keywords)
    rows = {"rows.csv": csv_bytes(rows_table(analysis.frame, {}))}
    write_files(folder, rows | check_files(analysis, row_headers(analysis.frame, {})))
    return folder / "check.R"


def awkward_script(folder):
    rng, (mass, soil, *numbers) = np.random.default_rng(1), COLUMNS
    data = pd.DataFrame({name: rng.normal(size=88) for name in (mass, *numbers)} | {soil: LEVELS * 8})
    formula = f"{spelled(mass)} ~ {' + '.join(map(spelled, [soil, *numbers]))}"
    return script_in(folder, data, models={MODEL: formula}, levels={soil: LEVELS}, missing=[""])


def rscript(*arguments, locale="C"):
    environment = os.environ | {"LC_ALL": locale}
    return subprocess.run(["Rscript", *arguments], capture_output=True, encoding="utf-8", env=environment)


@given(st.text())
def test_any_text_is_one_ascii_string_and_one_plain_name(text):
    assert string(text).isascii() and re.fullmatch(STRING, string(text))
    assert string(text * 9) in wrapped(f"f({'a + ' * 20}{string(text * 9)}, b)")
    name = plain_name(text, {"column", "x1"})
    assert re.fullmatch(r"[A-Za-z][\w.]*", name, re.ASCII) and name not in ("column", "x1")


def test_users_text_is_found_only_in_strings(tmp_path):
    text = awkward_script(tmp_path).read_text(encoding="ascii")
    assert string(MODEL) in text
    assert '"ran' not in re.sub(STRING, "", text) and 'stop("ran' not in text


def test_the_report_writes_the_script_without_rows_or_names_of_groups(tmp_path):
    result = compare(plots(), all_subsets="height ~ x + soil + (1 | site)")
    page = result.report(tmp_path).read_text(encoding="utf-8")
    text = (tmp_path / "tables" / "check.R").read_text(encoding="ascii")
    assert f"akaike = {result.selection.loglik[0]:.6f}" in text
    assert "lmer(height ~ x + soil + (1 | site), data = d, REML = FALSE)" in text
    assert "s07" not in text and str(plots().height[0]) not in text
    assert 'download="rows.csv" href="data:' not in page


def test_a_table_of_likelihoods_has_no_script(tmp_path):
    table = pd.DataFrame({"model": ["a", "b"], "k": [2, 3], "loglik": [-10.0, -8.0]})
    assert not script_in(tmp_path, table, likelihoods=True).exists()


def test_a_model_that_r_lacks_is_said_to_be_unchecked(tmp_path):
    script = script_in(tmp_path, plots(), models={"a": "count ~ s(depth)"}, family="negbin1")
    assert 'skip("a", "mgcv has no smooths for this family' in script.read_text()


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    """What each case's script prints. One R process runs them all."""
    folders = {name: tmp_path_factory.mktemp("case") for name in NAMES}
    for name, folder in folders.items():
        data, keywords = case(name, folder)
        script_in(folder, data, **keywords)
    rscript(Path(__file__).with_name("source_each.R"), *folders.values()).check_returncode()
    return {name: (folder / "said.txt").read_text() for name, folder in folders.items()}


@needs_r
@pytest.mark.parametrize("name", NAMES)
def test_r_agrees(said, name):
    if "needs the R package" in said[name]:
        pytest.skip(said[name])
    assert said[name].endswith("R agrees on every model that it refitted.\nfinished\n")


@needs_r
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_awkward_names_and_levels_reach_r_in_order(tmp_path, locale):
    script = awkward_script(tmp_path / "a folder")
    assert "R agrees" in rscript(script, locale=locale).stdout
    counted = "f <- Filter(is.factor, d)[[1]]; cat(nlevels(f), table(f), levels(f)[1:4])"
    run = rscript("-e", f"source({string(str(script))}); {counted}", locale=locale)
    assert run.stdout.endswith(f"11 {'8 ' * 11}None NA 01 1")


@needs_r
@pytest.mark.parametrize(("error", "verdict"), [(0.02, "R LOWER"), (-0.02, "R HIGHER")])
def test_a_wrong_loglik_ends_in_an_error(tmp_path, error, verdict):
    script = script_in(tmp_path, plots(), all_subsets="height ~ x")
    script.write_text(re.sub(r"akaike = (\S+),", rf"akaike = \1 + {error},", script.read_text(), count=1))
    run = rscript(script)
    assert run.returncode and verdict in run.stdout and "R does not confirm 1 of 2" in run.stderr


@needs_r
def test_a_missing_package_or_file_gets_a_plain_message(tmp_path):
    script = script_in(tmp_path, plots(), all_subsets="clumped ~ x", family="negbin")
    text = script.read_text()
    script.write_text(text.replace('"MASS"', '"absent"'))
    assert 'install.packages("absent")' in rscript(script).stderr
    script.write_text(text)
    (tmp_path / "rows.csv").unlink()
    assert "Put rows.csv in the folder of this script" in rscript(script).stderr
