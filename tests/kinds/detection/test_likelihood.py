"""The likelihoods against their definitions, and the fits against unmarked's."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from detection_cases import CAMERAS, COUNTS, OCCUPANCY, SEASONS, cameras, survey
from kind_cases import compare
from scipy import stats
from scipy.special import expit

from akaike.boundary.quantities import differences
from akaike.boundary.replicates import Replicates, Sample

FORMS = {
    "occupancy": OCCUPANCY,
    "dynamic": SEASONS,
    "poisson": COUNTS,
    "negbin": COUNTS | {"abundance": "negbin"},
    "inflated negbin": COUNTS | {"abundance": "negbin", "zero_inflation": "~ x"},
}


def whole(form, data=None, **changes):
    settings = FORMS[form] | changes
    data = survey(settings, sites=25) if data is None else data
    return data, compare(data, **settings, criterion="AIC")._analysis.candidates.spaces[0]


def by_definition(space, parameters, data):
    eta = {name: part.eta(parameters[None])[0] for name, part in space.visits.parts.items()}
    data, total = data.assign(p=expit(eta["detection"])), 0
    for s, (_, own) in enumerate(data.groupby("site")):
        if space.spec.family == "occupancy":
            chances = []
            for z in product((0, 1), repeat=data.year.max() + 1):
                chance = stats.bernoulli.pmf(z[0], expit(eta[""][s]))
                for t in range(len(z) - 1):
                    event = eta["extinction" if z[t] else "colonisation"][t * space.n + s]
                    chance *= expit(event if z[t] != z[t + 1] else -event)
                chances.append(chance * stats.binom.pmf(own.y, np.array(z)[own.year], own.p).prod())
        else:
            n, mean = np.arange(3000), np.exp(eta[""][s])
            theta = np.exp(eta["theta"][0]) if "theta" in eta else None
            prior = (
                stats.nbinom.pmf(n, theta, theta / (theta + mean)) if theta else stats.poisson.pmf(n, mean)
            )
            zeros = expit(eta["zero inflation"][s]) if "zero inflation" in eta else 0
            given = stats.binom.pmf(own.y, n[:, None], own.p).prod(axis=1)
            chances = ((1 - zeros) * prior + zeros * (n == 0)) * given
        total += np.log(np.sum(chances))
    return total


@pytest.mark.parametrize("form", FORMS)
def test_the_likelihood_is_the_sum_over_states_and_its_derivatives_are_exact(form):
    data, space = whole(form)
    parameters = np.random.default_rng(1).normal(0, 0.6, (2, len(space.origin)))
    point = space.points(parameters)
    assert point.value[1] == pytest.approx(by_definition(space, parameters[1], data), abs=1e-8)
    assert differences(lambda p: space.points(p).value, parameters) == pytest.approx(point.gradient, abs=1e-6)
    curvature = differences(lambda p: space.points(p).gradient, parameters)
    assert -curvature == pytest.approx(point.information, abs=1e-6)


@pytest.mark.parametrize("form", FORMS)
def test_the_sites_add_up_to_the_likelihood(form):
    space = whole(form)[1]
    parameters = np.random.default_rng(1).normal(0, 0.6, (2, len(space.origin)))
    by_site = space.visits.by_site(parameters, space.visits.observed)
    assert by_site.sum(axis=1) == pytest.approx(space.points(parameters).value)


def test_subsets_that_share_guides_reach_the_peaks_that_cold_starts_do():
    data = survey(OCCUPANCY, sites=400).assign(v=lambda d: np.sin(np.arange(len(d))))
    settings = OCCUPANCY | {"all_subsets": "y ~ x + u", "detection": "~ w + v + u + x"}
    analysis = compare(data, **settings, criterion="AIC")._analysis
    candidates = analysis.candidates
    cold = candidates.spaces[0].fit(candidates.subsets.included(np.arange(len(candidates))))
    assert analysis.fits.loglik == pytest.approx(cold.loglik, abs=1e-5)
    assert analysis.fits.parameters == pytest.approx(cold.parameters, abs=1e-3)


def test_large_counts_need_no_bound_on_abundance():
    data, space = whole("poisson", survey(COUNTS, sites=12, level=6), all_subsets="y ~ 1")
    fit = space.fit(space.every_term)
    assert data.y.max() > 300
    parameters = np.array([6.0, 0, 0.5])
    assert space.points(parameters[None]).value[0] == pytest.approx(by_definition(space, parameters, data))
    assert fit.is_sound[0]


@pytest.mark.parametrize("form", ["occupancy", "dynamic", "negbin"])
def test_a_replicate_is_the_data_with_sites_repeated_and_visits_left_out(form):
    data, space = whole(form, survey(FORMS[form], sites=120))
    weights = (data.site % 3) * (np.arange(len(data)) % 7 > 0)
    replicates = Replicates(Sample(data.y.to_numpy(float)[None], weights.to_numpy(float)[None]))
    refit = space.refit(space.every_term, np.array([0]), replicates, space.fit(space.every_term))
    copies = pd.concat([data[weights > 0], data[weights > 1].assign(site=lambda d: d.site + 1000)])
    other = whole(form, copies)[1]
    assert refit.loglik == pytest.approx(other.fit(other.every_term).loglik, abs=1e-3)
    assert space.sizes(replicates.sample)[0] == other.n


def test_the_camera_example_agrees_with_unmarked():
    answers = pd.read_csv(Path(__file__).with_name("unmarked.csv")).set_index("name").value
    result = compare(cameras(), **CAMERAS, criterion="AICc")
    model = result.model(result.selection.model[result.selection.k.idxmax()])
    own = model.coefficients.set_index("coefficient")
    assert result.selection.loglik.max() == pytest.approx(answers["loglik"], abs=1e-4)
    for name in ("forest", "road", "detection: rain"):
        assert own.estimate[name] == pytest.approx(answers[name], abs=0.01 * answers[f"se of {name}"])
        assert own.se[name] == pytest.approx(answers[f"se of {name}"], rel=0.005)
    fitted = result._analysis.averaging.model(
        int(result._analysis.ranking.selection.index[result.selection.k.idxmax()])
    )
    states = fitted.by_row()["occupancy_given_history"][fitted.visits.survey.first_of_site]
    assert states.sum() == pytest.approx(answers["occupied sites"], abs=0.01)
