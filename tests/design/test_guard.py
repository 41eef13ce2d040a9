"""Only likelihoods of the same thing are ranked together."""

import numpy as np
import pytest
from simulated_plots import PLOTS, compare, keyed, refusal


@pytest.mark.parametrize(
    ("one", "other", "way_out"),
    [
        ("mass ~ x", "log(mass) ~ x", "family: lognormal"),
        ("mass ~ x", "height ~ x", "same response"),
        ("count ~ x", {"formula": "count ~ x", "family": "poisson"}, "discrete"),
        ("catch ~ x", {"formula": "catch ~ x", "family": "tweedie"}, "mass at zero"),
        (
            {"formula": "alive ~ x", "family": "poisson"},
            {"formula": "cbind(alive, trials - alive) ~ x", "family": "binomial"},
            "same response",
        ),
    ],
)
def test_incomparable_models_are_refused_by_name(one, other, way_out):
    message = refusal(models={"one": one, "other": other})
    assert "'one' and 'other'" in message
    assert way_out in message


@pytest.mark.parametrize(
    ("response", "families"),
    [("cover", ["gaussian", "lognormal", "gamma", "beta"]), ("clumped", ["poisson", "negbin", "negbin1"])],
)
def test_families_of_one_kind_share_a_table(response, families):
    models = {family: {"formula": f"{response} ~ x", "family": family} for family in families}
    assert compare(models=models).selection.weight.count() == len(families)


def test_rows_are_chosen_once_for_the_whole_set():
    data = PLOTS.assign(z=PLOTS.z.mask(PLOTS.index < 10), unused=np.nan)
    together = keyed(compare(data, models={"x": "height ~ x", "z": "height ~ z"}).selection)
    alone = keyed(compare(PLOTS[10:], models={"x": "height ~ x"}).selection)
    assert set(together.n) == {len(PLOTS) - 10}
    assert together.loglik["x"] == pytest.approx(alone.loglik["x"])
