"""Surveys as people lay them out, and those that must be refused."""

import numpy as np
import pandas as pd
import pytest
from detection_cases import CAMERAS, COUNTS, OCCUPANCY, SEASONS, cameras, survey
from kind_cases import compare, refusal

from akaike.analysis import Analysis
from akaike.config.load import parse_config
from akaike.errors import AkaikeError
from akaike.ingest.frames import read_frames


def logliks(data, settings, **changes):
    selection = compare(data, **settings | changes, criterion="AICc").selection
    return selection.set_index("terms").loglik.sort_index().to_numpy()


def test_wide_and_long_files_agree_and_a_site_stays_while_it_has_a_visit():
    wide = cameras()
    wide.loc[0, "rain1":"rain5"] = np.nan
    wide.loc[1, "week1":"week6"] = np.nan
    long = (
        pd.wide_to_long(wide, ["week", "rain"], "camera", "nth").reset_index().sample(frac=1, random_state=0)
    )
    as_long = CAMERAS | {"visits": None, "site": "camera"}
    assert logliks(long.rename(columns={"week": "marten"}), as_long) == pytest.approx(logliks(wide, CAMERAS))
    assert set(compare(wide, **CAMERAS, criterion="AICc").selection.n) == {len(wide) - 1}


@pytest.mark.parametrize("words", [("no", "yes"), ("not detected", "detected"), ("absent", "present")])
def test_words_for_a_detection_are_read_the_right_way_round(words):
    data = survey(OCCUPANCY)
    assert logliks(data.assign(y=np.array(words)[data.y]), OCCUPANCY) == pytest.approx(
        logliks(data, OCCUPANCY)
    )


def test_seasons_follow_time_and_not_the_alphabet():
    data = survey(SEASONS)
    wanted = logliks(data, SEASONS)
    assert logliks(data.assign(year=[f"Y{year + 9}" for year in data.year]), SEASONS) == pytest.approx(wanted)
    order = ["spring", "summer", "autumn"]
    named = data.assign(year=np.array(order)[data.year])
    assert logliks(named, SEASONS, levels={"year": order}) == pytest.approx(wanted)
    assert "order of the seasons" in refusal(named, **SEASONS)


def test_every_season_may_lie_in_one_row():
    data = survey(SEASONS)
    data["nth"] = data.groupby(["site", "year"]).cumcount() + 4 * data.year + 1
    wide = data.pivot_table(index=["site", "x"], columns="nth", values=["y", "w"])
    wide = wide.set_axis([f"{name}{nth}" for name, nth in wide], axis=1).reset_index().drop(columns="site")
    wide = wide.assign(**{f"year{nth}": (nth - 1) // 4 for nth in range(1, 13)})
    keys = {"visits": {name: f"{name}1:{name}12" for name in ("y", "w", "year")}}
    assert logliks(wide, SEASONS | keys, site=None) == pytest.approx(logliks(data, SEASONS))


def test_a_year_without_visits_still_passes():
    data = survey(SEASONS).replace({"year": {2: 3}})
    space = compare(data, **SEASONS, criterion="AICc")._analysis.candidates.spaces[0]
    assert space.visits.survey.season_names == ("0", "1", "2", "3")


def test_the_season_as_a_factor_has_a_level_for_each_step():
    result = compare(survey(SEASONS), **SEASONS | {"extinction": "~ factor(year)"}, criterion="AICc")
    assert result.selection.k.max() == 8
    assert set(result.selection.status) == {"ok"}
    assert result.effects.query("quantity == 'extinction'").estimate.notna().tolist() == [True]


def test_a_step_takes_its_predictor_from_a_row_without_a_response():
    data, settings = survey(SEASONS), SEASONS | {"colonisation": "~ rain"}
    data["rain"] = np.sin(data.site * 3.0 + data.year)
    is_gap = (data.year == 1) & (data.site < 30)
    empty = data.assign(y=data.y.mask(is_gap))
    part = (
        compare(empty, **settings, criterion="AICc")
        ._analysis.candidates.spaces[0]
        .visits.parts["colonisation"]
    )
    year, site = np.divmod(np.arange(300), 150)
    assert part.table.columns["rain"].values == pytest.approx(np.sin(site * 3.0 + year))
    assert "needs rain for site 0 in 1" in refusal(data[~is_gap], **settings)


def test_an_offset_scales_abundance():
    data, settings = survey(COUNTS).assign(area=2.0), COUNTS | {"all_subsets": "y ~ x + offset(log(area))"}
    fits = (
        compare(data, **settings, criterion="AICc").predict(pd.DataFrame({"x": 0.0, "area": [2.0, 6.0]})).fit
    )
    plain = compare(data, **COUNTS, criterion="AICc").predict(pd.DataFrame({"x": [0.0]})).fit[0]
    assert list(fits) == pytest.approx([plain, 3 * plain], rel=1e-4)


def test_constraints_name_terms_with_their_part_and_zeros_can_vary():
    settings = COUNTS | {"zero_inflation": "~ u", "also_vary": ["zero_inflation"], "keep": ["detection: w"]}
    terms = compare(survey(COUNTS), **settings, criterion="AICc").selection.terms
    assert len(terms) == 4
    assert terms.str.contains("detection: w").all()
    assert terms.str.contains("zero inflation: u").sum() == 2


def test_a_repeated_column_is_not_counted():
    data = survey(OCCUPANCY).assign(twice=lambda d: 2 * d.x)
    selection = compare(data, **OCCUPANCY | {"all_subsets": "y ~ x + twice"}, criterion="AICc").selection
    assert selection.k.max() == 4
    assert (selection.status == "aliased columns").sum() == 2


@pytest.mark.parametrize(
    ("edit", "changes", "words"),
    [
        (lambda d: d, {"all_subsets": "y ~ w"}, "w differs between visits to site 0"),
        (lambda d: d.drop_duplicates("site"), {}, "more than one usable visit"),
        (lambda d: d.assign(y=0), {}, "no detection"),
        (lambda d: d[d.y > 0], {}, "Visits that found nothing"),
        (lambda d: d.assign(y=d.y * 3), {}, "I(y > 0)"),
        (lambda d: d.assign(y=d.y / 2), {"family": "n_mixture"}, "whole counts"),
        (lambda d: d.assign(y=d.y * 50_000), {"family": "n_mixture"}, "past the limit"),
        (lambda d: d.assign(y=np.array(["fox", "cat"])[d.y]), {}, "Say which is a detection"),
        (lambda d: d, {"site": None}, "site: plot"),
        (lambda d: d, {"site": "sight"}, "sight"),
        (lambda d: d, {"season": "year"}, "from 2 to"),
        (lambda d: d.assign(year=d.site % 2), {"season": "year"}, "more than one year"),
        (lambda d: d, {"colonisation": "~ x"}, "season: year"),
        (lambda d: d, {"abundance": "negbin"}, "n_mixture"),
        (lambda d: d, {"all_subsets": "y ~ x + (1 | site)"}, "no random effects"),
        (lambda d: d, {"link": "probit"}, "logit link"),
    ],
)
def test_bad_input_gets_one_message(edit, changes, words):
    assert words in refusal(edit(survey(OCCUPANCY)), **OCCUPANCY | changes)


def test_the_guard_keeps_these_likelihoods_apart_from_a_glm():
    models = {"hidden": {"formula": "y ~ x", "family": "occupancy", "site": "site"}, "plain": "y ~ x"}
    assert "cannot be ranked together" in refusal(survey(OCCUPANCY), family="binomial", models=models)


def test_each_species_and_region_is_an_analysis_and_an_unseen_one_fails_alone(tmp_path):
    wide = cameras().assign(region=lambda d: np.where(d.index % 2, "north", "south"))
    wide.assign(**{f"lynx{week}": 0 for week in range(1, 7)}).to_csv(tmp_path / "cameras.csv", index=False)
    keys = CAMERAS | {"data": "cameras.csv", "responses": ["marten", "lynx"], "by": "region"}
    keys |= {"visits": keys["visits"] | {"lynx": "lynx1:lynx6"}, "all_subsets": "response ~ forest"}
    settings = parse_config({"datasets": {"cameras": keys}}, tmp_path)["cameras"]
    frames = read_frames(settings)
    assert Analysis(settings, frames["marten, north"]).ranking.n == 60
    with pytest.raises(AkaikeError, match="lynx has no detection"):
        Analysis(settings, frames["lynx, south"]).validate()
