import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from akaike.errors import AkaikeError
from akaike.formula.reader import FormulaReader


def reader(columns="abcy"):
    return FormulaReader(others=lambda taken: [name for name in columns if name not in taken])


@pytest.mark.parametrize(
    ("typed", "meaning"),
    [
        ("a * b * c", "a + b + c + a:b + a:c + b:c + a:b:c"),
        ("(a + b + c)^2", "a + b + c + a:b + a:c + b:c"),
        ("(a + b)**999999999", "a + b + a:b"),
        ("a / b / c", "a + a:b + a:b:c"),
        ("(a + b) / c", "a + b + a:b:c"),
        ("a + b %in% a", "a + a:b"),
        ("a + b + b:a + a:b + a + a:a", "a + b + a:b"),
        ("a * b - a:b", "a + b"),
        ("-1 + a", "0 + a"),
        ("a + 0", "0 + a"),
        ("a - 1 + 1", "a"),
        ("a - a", "1"),
        (". - b", "a + c"),
        (".^2 - a:b", "a + b + c + a:c + b:c"),
        (". + offset(log(a)) + (1 | b)", "c + offset(log(a)) + (1 | b)"),
        ("I(x**2) + I(x ^ 2.0) + I((x)^2L)", "I(x^2)"),
        (
            "I(-x^2) + I((-x)^2) + I(a-(b-c)) + I(a/(b*c))",
            "I(-x^2) + I((-x)^2) + I(a - (b - c)) + I(a/(b * c))",
        ),
        ("I(x > 0) + I('bog' == h)", 'I(x > 0) + I(h == "bog")'),
        ("Solar.R + höhe + `body mass (g)` + `plain`", "Solar.R + höhe + `body mass (g)` + plain"),
        ("s(x, k = 10) + s(z, k=5)", "s(x) + s(z, k = 5)"),
        ("poly(x, degree = 2) + poly(z, raw = T, 3)", "poly(x, 2) + poly(z, 3, raw = TRUE)"),
        ("scale(x, center = TRUE) + scale(z, scale = F)", "scale(x) + scale(z, scale = FALSE)"),
        ("log(x, base = 2)", "log(x, 2)"),
        ("(1 | a/b)", "1 + (1 | a) + (1 | a:b)"),
        ("x + (1 + x | factor(g))", "x + (x | g)"),
        ("(x + z || g)", "1 + (1 | g) + (0 + x | g) + (0 + z | g)"),
        ("(x - 1 | g) + (1 | g) + (1 | g)", "1 + (0 + x | g) + (1 | g)"),
        ("a \N{MULTIPLICATION SIGN} b \N{MINUS SIGN} a:b", "a + b"),
        ("a +\n b", "a + b"),
    ],
)
def test_terms_are_those_of_r(typed, meaning):
    assert str(reader().formula(f"y ~ {typed}")) == f"y ~ {meaning}"


def test_cbind_gives_successes_and_failures():
    formula = reader().formula("cbind(a, b - a) ~ .")
    assert (str(formula.response), str(formula.failures)) == ("a", "b - a")
    assert [str(term) for term in formula.terms] == ["c", "y"]


def test_survival_times_and_strata_stand_apart_from_the_terms():
    formula = reader("abcgy").formula("Surv(event = y == 2, time = a) ~ . + strata(factor(b)) + cluster(g)")
    assert str(formula) == "Surv(a, y == 2) ~ c + strata(b) + cluster(g)"
    assert reader().formula(str(formula)) == formula


def test_an_interaction_is_one_term_throughout_a_dataset():
    shared = reader()
    assert shared.formula("y ~ a:b").terms == shared.formula("y ~ b:a").terms == shared.terms("b:a")


def test_a_predictor_may_be_part_of_the_response():
    assert str(reader().formula("I(a - b) ~ b")) == "I(a - b) ~ b"


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("y ~ x^2", "I(x^2)"),
        ("y ~ 2 * x", "inside I()"),
        ("y ~ 1/x", "I(1/x)"),
        ("y ~ eval(x)", "cannot call eval()"),
        ("y ~ I(__import__('os'))", "cannot call __import__()"),
        ("y ~ ln(x)", "Write log()"),
        ("y ~ d$x", "without the table"),
        ("y ~ body mass", "back-ticks"),
        ("y ~ (a + b", "brackets"),
        ("y = x", "then '~'"),
        ("~ x", "a response"),
        ("y ~ a ~ b", "'~'"),
        ("y ~ x | z", "zero_inflation"),
        ("y ~ s(x) * z", "s(x) cannot be part of an interaction"),
        ("y ~ s(x, z, w)", "write te(x, y, z)"),
        ("y ~ s(x, 5)", "k = 5"),
        ("y ~ te(x, x)", "same column twice"),
        ("y ~ te(x, z, k = c(4, 5, 6))", "one for each column"),
        ("y ~ te(x, z, k = 30)", "900 functions"),
        ('y ~ s(x, z, bs = "cr")', "Write te(x, z"),
        ('y ~ s(x, f, bs = "fs")', "s(x, by = f)"),
        ("y ~ s(x, by = s(z))", "a factor or a number"),
        ("y ~ s(x, m = 1)", "no 'm'"),
        ("y ~ s(x, k = 2.5)", "whole number"),
        ("y ~ log(s(x))", "inside another"),
        ("y ~ (1 | g) + (x | g)", "both let the intercept vary"),
        ("y ~ (1 | log(g))", "right of '|'"),
        ("log(y) ~ x + y", "also on the right"),
        ("y ~ 0", "nothing to estimate"),
        ("y ~ I(3)", "no column"),
        ("cbind(a, b, c) ~ x", "two values"),
    ],
)
def test_refusals_give_the_cause(typed, words):
    with pytest.raises(AkaikeError, match=re.escape(words)):
        reader().formula(typed)


def test_a_zero_part_is_one_sided_and_parametric():
    shared = reader()
    mean = shared.formula("y ~ a + b + (1 | g)")
    assert [str(shared.part_formula(text, mean)) for text in ("~1", "a", "~ .")] == ["~ 1", "~ a", "~ a + b"]
    for text, words in [
        ("~ s(a)", "no smooths"),
        ("~ (1|g)", "random"),
        ("y ~ a", "before"),
        ("~ y", "response"),
    ]:
        with pytest.raises(AkaikeError, match=words):
            shared.part_formula(text, mean)


WORDS = [*"abcy+-*:/^()|,.~012`'=", "||", "%in%", "I(", "log(", "s(", "poly(", "offset(", "cbind(", "k=", " "]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.text(max_size=20) | st.lists(st.sampled_from(WORDS), max_size=14).map("".join))
def test_any_text_gives_a_formula_or_our_error(text):
    try:
        formula = reader().formula(f"y ~ {text}")
    except AkaikeError as error:
        assert str(error).endswith(".")
    else:
        assert formula.response is not None


def joined(parts, signs):
    return st.tuples(parts, st.sampled_from(signs), parts).map(lambda three: f"({' '.join(three)})")


NAMES = st.sampled_from(["a", "b", "x.1", "`q r`", r"`t\`u`", "`.`"])
ARITHMETIC = st.recursive(NAMES, lambda part: joined(part | st.just("2"), "+-*/^") | part.map("(-{})".format))
TERMS = st.recursive(
    NAMES | ARITHMETIC.map("I(a + {})".format), lambda part: joined(part, "+*:/"), max_leaves=6
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(TERMS)
def test_a_printed_formula_parses_to_itself(terms):
    shared = reader()
    formula = shared.formula(f"y ~ {terms}")
    assert shared.formula(str(formula)) == formula
