"""Simulated surveys with imperfect detection. x acts on the animal, w on detection, and u on nothing."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

OCCUPANCY = {"family": "occupancy", "site": "site", "all_subsets": "y ~ x", "detection": "~ w"}
SEASONS = OCCUPANCY | {"season": "year", "colonisation": "~ x"}
COUNTS = OCCUPANCY | {"family": "n_mixture"}
CAMERAS = {
    "family": "occupancy",
    "visits": {"marten": ["week1:week6"], "rain": ["rain1:rain6"]},
    "all_subsets": "marten ~ forest + road + placement",
    "detection": "~ placement + rain",
}


def cameras():
    return pd.read_csv(Path(__file__).parents[1] / "config" / "data" / "cameras.csv")


def survey(settings, sites=150, visits=4, level=0.3, slope=0.8, chance=0.0, shared=0.0, spread=0.0, seed=0):
    """`level` and `chance` are on the link scale. In detection, `shared` is x's slope, `spread` noise."""
    rng, years = np.random.default_rng(seed), 3 if "season" in settings else 1
    x, u, noise = rng.normal(size=(3, sites))
    eta = level + slope * x
    states = [
        rng.poisson(np.exp(eta)) if settings["family"] == "n_mixture" else rng.random(sites) < expit(eta)
    ]
    for _ in range(years - 1):
        states.append(rng.random(sites) < np.where(states[-1], 0.7, expit(x - 1)))
    year, site, _ = np.indices((years, sites, visits)).reshape(3, -1)
    w = rng.normal(size=len(site))
    p = expit(chance + 0.6 * w + (shared * x + spread * noise)[site])
    y = rng.binomial(np.array(states, dtype=int)[year, site], p)
    data = pd.DataFrame({"site": site, "year": year, "y": y, "x": x[site], "u": u[site], "w": w})
    return data[rng.random(len(data)) > 0.1].reset_index(drop=True)
