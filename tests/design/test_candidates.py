"""Which models a config stands for."""

from math import comb

import pytest
from simulated_plots import PLOTS, compare, keyed, normal_columns, refusal, spelling_free


@pytest.mark.parametrize(
    ("terms", "constraints", "expected"),
    [
        ("1", {}, "1"),
        ("x + soil", {}, "1, x, soil, x + soil"),
        ("x * z", {}, "1, x, z, x + z, x + z + x:z"),
        ("x + x:z", {}, "1, x, x + x:z"),
        ("x + z + I(x * z)", {}, "1, x, z, x + z, x + z + I(x * z)"),
        ("soil / x", {}, "1, soil, soil + soil:x"),
        ("I(x^3) + x + I(x^2)", {}, "1, x, x + I(x^2), x + I(x^2) + I(x^3)"),
        ("z + I(x^2)", {}, "1, z, I(x^2), z + I(x^2)"),
        ("log(depth) + I(log(depth)^2)", {}, "1, log(depth), log(depth) + I(log(depth)^2)"),
        ("x + s(x)", {}, "1, x, s(x)"),
        ("x + offset(z) + (1 | site)", {}, "1, x"),
        ("x + z + soil", {"keep": ["z"]}, "z, x + z, z + soil, x + z + soil"),
        ("x * z + soil", {"keep": ["z:x"]}, "x + z + x:z, x + z + x:z + soil"),
        ("x + z + soil", {"max_terms": 1}, "1, x, z, soil"),
        ("x + z + soil", {"keep": ["z"], "max_terms": 2}, "z, x + z, z + soil"),
        ("x + z + soil", {"exclusive": [["x", "z"], ["z", "soil"]]}, "1, x, z, soil, x + soil"),
        ("x * z", {"exclusive": [["x", "z"]]}, "1, x, z"),
    ],
)
def test_all_subsets(terms, constraints, expected):
    found = compare(all_subsets=f"height ~ {terms}", **constraints).selection.terms
    assert sorted(map(spelling_free, found)) == sorted(map(spelling_free, expected.split(", ")))


def test_max_terms_makes_a_wide_formula_affordable():
    selection = compare(normal_columns(30, 71), all_subsets="x0 ~ .", max_terms=2).selection
    assert len(set(selection.terms)) == len(selection) == 1 + 70 + comb(70, 2)


def test_too_many_candidates_are_refused_with_their_count():
    message = refusal(normal_columns(60, 41), all_subsets="x0 ~ .")
    assert f"{2**40:,} candidates" in message
    assert "max_terms" in message


@pytest.mark.parametrize(
    ("constraints", "words"),
    [
        ({"keep": ["x:z"], "max_terms": 2}, "`max_terms` is 2"),
        ({"keep": ["x:z"], "exclusive": [["x", "z"]]}, "exclude each other"),
    ],
)
def test_contradictory_constraints_are_refused(constraints, words):
    assert words in refusal(all_subsets="height ~ x * z", **constraints)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("x * soil", "soil:x + soil + x"),
        ("s(x)", "s(x, k = 10)"),
        ("(1 | site / year)", "(1 | year:site) + (1 | site)"),
        ("x + (x || site)", "x + (0 + x | site) + (1 | site)"),
    ],
)
def test_one_specification_is_counted_once(first, second):
    models = {"first": f"count ~ {first}", "second": {"formula": f"count ~ {second}", "link": "log"}}
    selection = keyed(compare(models=models, family="poisson").selection)
    assert selection.weight.dropna().to_dict() == {"first": 1}
    assert selection.status["second"] == "repeats the model 'first'"


def test_the_same_fit_is_not_the_same_specification():
    data = PLOTS.assign(metres=PLOTS.depth / 100)
    selection = compare(data, models={"cm": "height ~ depth", "m": "height ~ metres"}).selection
    assert list(selection.weight) == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("levels", "term", "others"),
    [
        (["b", "C", "a"], "f", ["b", "C"]),
        ([10, 9, 100], "factor(f)", ["10", "100"]),
        (["Yes", "No"], "f", ["Yes"]),
    ],
)
def test_the_reference_level_is_the_first_or_the_smallest(levels, term, others):
    data = PLOTS.assign(f=levels * (len(PLOTS) // len(levels)))
    names = compare(data, all_subsets=f"height ~ {term}").coefficients.coefficient
    assert list(names) == ["(Intercept)", *(f"{term}[{level}]" for level in others)]


@pytest.mark.parametrize(
    ("random", "count"),
    [("(soil | site)", 6), ("(soil || site)", 3), ("(0 + x | site)", 1), ("(1 | site / year)", 2)],
)
def test_k_counts_each_variance_and_covariance(random, count):
    assert compare(all_subsets=f"height_grouped ~ {random}").selection.k[0] == 2 + count
