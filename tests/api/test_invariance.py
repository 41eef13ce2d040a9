"""Results do not depend on how the same data and models are written down."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulated_plots import NEW, PLOTS, compare, spelling_free

DATA = PLOTS[:96]
SETS = {
    "gaussian": ("height", ["x", "I(x^2)", "soil", "x:soil"], {}),
    "quasi": ("clumped", ["x", "z", "x:z", "soil", "offset(log(effort))"], {"family": "poisson"}),
    "cloglog": ("present", ["poly(x, 2)", "soil"], {"family": "binomial", "link": "cloglog"}),
    "hurdle": ("patchy", ["x", "soil"], {"family": "negbin", "hurdle": "~ x + soil"}),
    "smooth": ("mass", ["s(x, k = 5)", "soil"], {"family": "lognormal"}),
    "mixed": ("height_grouped", ["x", "soil", "(x | site)"], {"keep": ["x"]}),
}
pytestmark = pytest.mark.parametrize("name", SETS)
seeded = settings(max_examples=4, derandomize=True, deadline=None, database=None)


def outcome(name, data=DATA, new=NEW, terms=None, **more):
    response, usual, keywords = SETS[name]
    result = compare(data, all_subsets=f"{response} ~ {' + '.join(terms or usual)}", **keywords, **more)
    selection, numbers = result.selection, ["se", "lower", "upper"]
    return {
        "ranking": selection.set_axis(map(spelling_free, selection.terms)).sort_index()[
            ["k", "score", "weight"]
        ],
        "predictions": result.predict(new)[["fit", *numbers]],
        "effects": result.effects.sort_values("predictor", kind="stable")[["estimate", *numbers]],
    }


as_written = cache(outcome)


def assert_unchanged(name, changed, tables=("ranking", "predictions", "effects")):
    for table in tables:
        np.testing.assert_allclose(changed[table], as_written(name)[table], atol=2e-3, err_msg=table)


@seeded
@given(seed=st.integers(0, 1000))
def test_row_order(name, seed):
    assert_unchanged(name, outcome(name, DATA.sample(frac=1, random_state=seed)))


@seeded
@given(draws=st.data())
def test_term_order(name, draws):
    assert_unchanged(name, outcome(name, terms=draws.draw(st.permutations(SETS[name][1]))))


@seeded
@given(power=st.integers(-9, 9), origin=st.sampled_from([20_000, -273.15, 0]))
def test_units_and_origin_of_a_predictor(name, power, origin):
    data, new = (rows.assign(x=(rows.x + origin) * 10.0**power) for rows in (DATA, NEW))
    assert_unchanged(name, outcome(name, data, new))


@seeded
@given(order=st.permutations(["sand", "loam", "clay"]))
def test_reference_level(name, order):
    assert_unchanged(name, outcome(name, levels={"soil": order}), ["ranking", "predictions"])
