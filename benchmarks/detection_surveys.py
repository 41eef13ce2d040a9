"""Simulated surveys, a row for each visit. Sites have predictors x1, x2, ..., and visits w1, w2, ..."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

KINDS = ("occupancy", "dynamic", "n_mixture")


def survey(rng, kind, sites, visits, state, chance, *, on_state=(), on_detection=(), **extras):
    """`state` is the typical occupancy or abundance, and `truth` each site's own expectation of it.

    Extras: `shared`, the slope of detection on x1; `spread`, the SD of a site's unmodelled log odds of
    detection; `theta`; `seasons`; and `missed`, the share of visits that were not made.
    """
    seasons = extras.get("seasons", 3) if kind == "dynamic" else 1
    x = rng.normal(size=(sites, len(on_state)))
    if kind == "n_mixture":
        truth, theta = state * np.exp(x @ on_state), extras.get("theta")
        present = [rng.poisson(truth * (rng.gamma(theta, 1 / theta, sites) if theta else 1))]
    else:
        truth = expit(logit(state) + x @ on_state)
        present = [rng.random(sites) < truth]
        for _ in range(seasons - 1):
            stays, arrives = 0.75, expit(-1.2 + 0.6 * x[:, 0])
            present.append(rng.random(sites) < np.where(present[-1], stays, arrives))
    season, site, _ = np.indices((seasons, sites, visits)).reshape(3, -1)
    w = rng.normal(size=(len(site), len(on_detection)))
    of_site = extras.get("shared", 0) * x[:, 0] + extras.get("spread", 0) * rng.normal(size=sites)
    y = rng.binomial(
        np.array(present, int)[season, site], expit(logit(chance) + w @ on_detection + of_site[site])
    )
    columns = {"site": site + 1, "year": season + 1, "y": y, "truth": truth[site]}
    columns |= {f"x{j + 1}": column[site] for j, column in enumerate(x.T)}
    columns |= {f"w{j + 1}": column for j, column in enumerate(w.T)}
    return pd.DataFrame(columns)[rng.random(len(y)) >= extras.get("missed", 0)].round(5)


def settings_for(kind, data, shared=False):
    """All subsets of every predictor."""
    of_sites, of_visits = (list(data.filter(regex=f"^{letter}[0-9]")) for letter in "xw")
    settings = {
        "family": "n_mixture" if kind == "n_mixture" else "occupancy",
        "site": "site",
        "all_subsets": f"y ~ {' + '.join(of_sites)}",
        "detection": f"~ {' + '.join(of_visits + ['x1'] * shared)}",
        "threads": 1,
    }
    return settings | ({"season": "year", "colonisation": "~ x1"} if kind == "dynamic" else {})


def varied_survey(rng, kind):
    """From well sampled to very sparse, with x1 in both parts."""
    state = rng.choice([0.3, 1, 3]) if kind == "n_mixture" else rng.choice([0.15, 0.4, 0.7, 0.9])
    theta = rng.choice([0, 0, 1.5])
    data = survey(
        rng,
        kind,
        sites=rng.choice([25, 50, 120]),
        visits=rng.choice([2, 3, 5]),
        state=state,
        chance=rng.choice([0.1, 0.25, 0.5]),
        on_state=rng.normal(0, 0.4 if kind == "n_mixture" else 0.8, 2),
        on_detection=rng.normal(0, 0.6, 1),
        shared=rng.normal(0, 0.5),
        theta=theta,
        missed=0.1,
    )
    forms = [{}, {}, {"abundance": "negbin"}, {"zero_inflation": "~ 1"}]
    return data, settings_for(kind, data, shared=True) | (
        forms[rng.integers(4)] if kind == "n_mixture" else {}
    )
