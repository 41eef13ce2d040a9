"""How a correlation and a tree are written, and what is refused."""

import numpy as np
import pandas as pd
import pytest
from kind_cases import compare, refusal, report_text

from akaike.errors import AkaikeError
from akaike.kinds.correlated.notation import read_correlation
from akaike.kinds.correlated.tree import read_tree

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "t": np.arange(40),
        "g": np.repeat(["a", "b"], 20),
        "x": RNG.random(40),
        "y": RNG.normal(size=40).cumsum(),
    }
)
NEWICK = "(((Parus_major:1,Parus_minor:1)95:2,'Pica pica':2.5):1,(Sitta_europaea:3,(Bubo:1,Asio:1):2):1):7;"
NEXUS = """#NEXUS
[written by hand; with a comment]
BEGIN TREES;
  TRANSLATE 1 Parus_major, 2 Parus_minor,
    3 'Pica pica', 4 Sitta_europaea, 5 Bubo, 6 Asio;
  TREE * one = [&R] (((1[&rate={1,2}]:1,2:1e0):2,3:2.5):1,
    (4:3,(5:1,6:1):2):1);
END;
"""


def loglik(frame, correlation, **settings):
    return compare(frame, models={"m": "y ~ x"}, correlation=correlation, **settings).selection.loglik[0]


@pytest.mark.parametrize(
    "text", ["corAR1(~t|g)", "nlme::corAR1(0.5, form = ~ t | g)", "corAR1(value = -.2, ~t|g)"]
)
def test_spellings_of_one_structure(text):
    assert str(read_correlation(text, str)) == "corAR1(form = ~ t | g)"


@pytest.mark.parametrize(
    ("correlation", "words"),
    [
        ("corAr1(~ t)", "Did you mean 'corAR1'"),
        ("corCompSymm(form = ~ 1 | g)", "Add (1 | group)"),
        ("corAR1(~ t + x)", "one column of times"),
        ("corAR1(~ x)", "Use corCAR1"),
        ("corAR1(~ g)", "g is text"),
        ("corAR1(0.5, ~ t, fixed = TRUE)", "Remove `fixed`"),
        ("corAR1(~ x | t)", "whole-number"),
        ("corCAR1(~ x | t)", "only one time"),
        ("corExp(~ log(t))", "names of columns"),
        ("corExp(~ t, nuget = TRUE)", "Did you mean 'nugget'"),
        ("corExp(~ t, metric = 'haversine')", "two columns"),
        ("corPagel(1, phy = birds, form = ~ g)", "under `tree`"),
        ("corPagel(~ g)", "tree: birds.nwk"),
    ],
)
def test_refusals_name_the_way_out(correlation, words):
    assert words in refusal(ROWS, all_subsets="y ~ x", correlation=correlation)


def test_what_it_cannot_combine_with_is_refused():
    assert "poly(x, 3)" in refusal(ROWS, all_subsets="y ~ s(x)", correlation="corAR1(~ t)")
    counts = ROWS.assign(y=np.arange(40) % 5)
    assert "offset" in refusal(
        counts, all_subsets="y ~ x", correlation="corAR1(~ t)", family="poisson", weights="x"
    )


def test_rows_that_share_a_time_need_a_nugget():
    message = refusal(ROWS.assign(t=ROWS.t % 20), all_subsets="y ~ x", correlation="corAR1(~ t)")
    assert "rows 1 and 21" in message
    assert "corAR1(form = ~ t, nugget = TRUE)" in message


def test_too_many_points_are_refused():
    many = pd.DataFrame(np.random.default_rng(1).random((4001, 3)), columns=["x", "y", "e"])
    assert "limit is 4,000" in refusal(many, all_subsets="y ~ x", correlation="corExp(~ e + x)")


def test_the_order_of_the_rows_counts_those_that_are_lost():
    gappy = ROWS.assign(x=ROWS.x.mask(ROWS.t.isin([5, 6, 30])))
    assert loglik(gappy, "corAR1(~ 1 | g)") == pytest.approx(loglik(gappy[::-1], "corAR1(~ t | g)"))


def test_dates_are_days():
    dated = ROWS.assign(t=pd.Timestamp("2020-01-01") + pd.to_timedelta(7 * ROWS.t, "D"))
    assert loglik(dated, "corCAR1(~ t)") == pytest.approx(loglik(ROWS, "corAR1(~ t)"))


def test_haversine_gives_kilometres_across_the_date_line():
    equator = ROWS.assign(lon=(ROWS.t + 340) % 360 - 180, lat=0.0, km=ROWS.t * 6371 * np.pi / 180)
    ranges = []
    for form in ("~ km", "~ lon + lat, metric = 'haversine'"):
        result = compare(equator, models={"m": "y ~ x"}, correlation=f"corExp({form})")
        ranges.append(result._analysis.checks.best.parameters[-1].estimate)
    assert ranges[1] == pytest.approx(ranges[0], rel=1e-3)


@pytest.mark.parametrize("text", [NEWICK, NEXUS, NEXUS.replace("\n", "\r\n")])
def test_a_tree_is_pruned_to_the_species_and_keeps_uneven_tips(text):
    shared = read_tree(text, "t").shared_lengths(["Pica_pica", "Parus minor", "Parus_major"])
    assert shared.tolist() == [[2.5, 0, 0], [0, 3, 2], [0, 2, 3]]
    assert read_tree(text, "t").distances(["Asio", "Pica pica"])[0, 1] == 7.5


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b\n1,2", "holds no tree"),
        ("(a:1,b:1);(a:1,b:2);", "2 trees"),
        ("((a,b),c);", "lacks branch lengths"),
        ("((a:1,b:1):1,c:2", "stops before"),
        ("(a:1,b:1)):1;", "do not pair up"),
        ("(a:1,b:x);", "'x' as the length"),
        ("(a:1,b:-1);", "negative"),
        ("(a_b:1,'a b':1);", "more than one tip"),
    ],
)
def test_a_bad_tree_is_refused(text, words):
    with pytest.raises(AkaikeError, match=words):
        read_tree(text, "t")


def test_species_that_the_tree_lacks_are_lost_to_every_model_and_named(tmp_path):
    (tree := tmp_path / "birds.nwk").write_text(NEWICK)
    names = ["Parus major", "Parus minor", "Pica pica", "Sitta europea", "Bubo", "Asio"]
    birds = ROWS.head(6).assign(species=names)
    models = {"star": "y ~ 1", "related": {"formula": "y ~ 1", "correlation": "corBrownian(~ species)"}}
    result = compare(birds, models=models, tree=str(tree))
    assert list(result.selection.n) == [5, 5]
    assert "Sitta europea (the tree has Sitta_europaea)" in report_text(result, tmp_path / "out")
    assert "No value of species" in refusal(
        birds.assign(species=list("uvwxyz")), models=models, tree=str(tree)
    )
    assert list(compare(birds, models={"star": "y ~ 1"}, tree=str(tree)).selection.n) == [6]
