"""Rank-abundance models, against vegan's `radfit`."""

import numpy as np
import pandas as pd
import pytest
from kind_cases import compare, refusal, report_text

COUNTS = [3, 0, 61, 1, 12, 7, 1, 25, 2, 0, 4, 18, 1, 9, 2, 40, 5]
RADFIT = {
    9: [57.1406, 32.4236, 33.8834, 36.9619, 35.0301],
    17: [81.1597, 59.0627, 63.1335, 73.8544, 60.7853],
}  # its AICs for the first so many rows


def community(counts, **settings):
    return compare(pd.DataFrame({"count": counts}), rank_abundance="count", **settings)


@pytest.mark.parametrize("rows", RADFIT)
def test_agrees_with_vegan(rows):
    selection = community(COUNTS[:rows], criterion="AIC").selection.set_index("model")
    scores = selection.score[["broken_stick", "preemption", "lognormal", "zipf", "mandelbrot"]]
    assert list(scores) == pytest.approx(RADFIT[rows], abs=0.01)
    assert set(selection.n) == {np.count_nonzero(COUNTS[:rows])}


def test_a_heavy_weight_is_no_clear_win(tmp_path):
    result = community(np.multiply(COUNTS, 30), resamples=200)
    assert result.selection.weight[0] > 0.99
    text = report_text(result, tmp_path)
    assert "No clear winner" in text
    assert "In 200 resamples of the 15 species" in text
    assert (tmp_path / "figures" / "whittaker.svg").exists()


def test_without_resamples_there_is_no_verdict(tmp_path):
    assert "No verdict without resampling" in report_text(community(COUNTS), tmp_path)


def test_even_counts_are_fitted():
    assert community([4] * 9, resamples=20).selection.weight.notna().all()


@pytest.mark.parametrize(
    ("counts", "settings", "words"),
    [
        ([*COUNTS, 2.5], {}, "row 18: count has values such as 2.5"),
        ([4, 0, 2, 1, 0, 9], {}, "above zero for 4 species"),
        (COUNTS, {"family": "negbin"}, "Poisson errors"),
        (COUNTS, {"models": {"a": "count ~ 1"}}, "Remove `models`"),
    ],
)
def test_bad_input_gets_one_message(counts, settings, words):
    assert words in refusal(pd.DataFrame({"count": counts}), rank_abundance="count", **settings)
