"""Every subset of simulated series, fields and trees, against R's stored answers."""

import json
from pathlib import Path

import pandas as pd
import pytest
from kind_cases import compare

CASES = sorted(path.parent for path in (Path(__file__).parent / "reference").glob("*/answers.csv"))


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_matches_r(folder):
    settings = json.loads((folder / "settings.json").read_text())
    if (tree := folder / "tree.nwk").exists():
        settings["tree"] = str(tree)
    result = compare(pd.read_csv(folder / "data.csv"), **settings)
    answers = pd.read_csv(folder / "answers.csv").dropna(subset="loglik").set_index("terms")
    ours = result.selection.set_index("terms").loc[answers.index]
    assert list(ours.k) == list(answers.k)
    assert (ours.loglik > answers.loglik - 1e-3).all()
    # Where R stopped at a lower peak, its estimates are those of another fit.
    same = answers[(ours.loglik < answers.loglik + 1e-3) & answers.se.notna()]
    assert len(same)
    for terms, theirs in same.iterrows():
        slope = result.model(terms).coefficients.set_index("coefficient").loc["x1"]
        assert slope.estimate == pytest.approx(theirs.x1, abs=0.02 * theirs.se)
        assert slope.se == pytest.approx(theirs.se, rel=0.02)
