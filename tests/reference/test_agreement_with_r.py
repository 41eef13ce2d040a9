"""Every table against R's, on the cases of cases.yaml."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
import yaml
from simulated_plots import NEW, REFERENCE, compare, spelling_free

CASES = yaml.safe_load((REFERENCE / "cases.yaml").read_text(encoding="utf-8"))
ANSWERS = json.loads((REFERENCE / "answers.json").read_text(encoding="utf-8"))

pytestmark = pytest.mark.parametrize("case", CASES)


@cache
def result(case):
    return compare(**CASES[case])


def by_name(table, names):
    return table.set_axis([spelling_free(name) for name in names]).sort_index()


def answer(case, name):
    table = pd.DataFrame(ANSWERS[case][name])
    return by_name(table.drop(columns="name"), table["name"]) if "name" in table else table


def assert_close_in_standard_errors(ours, theirs, errors):
    np.testing.assert_allclose((ours[theirs.columns] - theirs).div(errors, axis=0), 0, atol=0.01)


def test_ranking(case):
    selection, theirs = result(case).selection, answer(case, "selection")
    ours = by_name(selection, selection.model)
    assert set(ours.criterion) == set(ANSWERS[case]["criterion"])
    assert set(ours.status) == {"ok"}
    assert list(ours.index) == list(theirs.index)
    np.testing.assert_allclose(ours[theirs.columns], theirs, atol=0.05 if "smooth" in case else 1e-3, rtol=0)


def test_coefficients(case):
    coefficients, theirs = result(case).coefficients, answer(case, "coefficients")
    ours = by_name(coefficients, coefficients.coefficient)
    assert set(theirs.index) <= set(ours.index)
    shown = theirs[ours.note[theirs.index] == ""]
    assert_close_in_standard_errors(ours.loc[shown.index], shown, shown.conditional_se)


def test_effects(case):
    effects, theirs = result(case).effects, answer(case, "effects")
    levels = [end if isinstance(end, str) else "" for end in effects["to"]]
    assert_close_in_standard_errors(by_name(effects, effects.predictor + levels), theirs, theirs.se)


def test_predictions(case):
    ours, theirs = result(case).predict(NEW), answer(case, "predictions")
    assert_close_in_standard_errors(ours.rename(columns={"fit": "estimate"}), theirs, theirs.se)
