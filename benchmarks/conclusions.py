"""Designs in which a useless predictor looks real, and sound ones in which nothing needs repair."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import expit

import akaike


def series(rng, count, phi=0.8):
    values = rng.normal(size=count)
    for at in range(1, count):
        values[at] = phi * values[at - 1] + np.sqrt(1 - phi**2) * values[at]
    return values


# Each design gives x, noise of variance near 1, and the settings as written and as they should be.
def unused_sites(rng):
    site = np.repeat(np.arange(10), 15)
    frame = pd.DataFrame({"site": [f"s{s}" for s in site], "x": rng.normal(size=10)[site]})
    noise = 0.7 * rng.normal(size=10)[site], 0.7 * rng.normal(size=150)
    return frame, noise, {}, {"all_subsets": "y ~ x + (1 | site)"}


def spatial_fields(rng):
    points = rng.uniform(0, 1000, (100, 2))
    fields = np.linalg.cholesky(np.exp(-cdist(points, points) / 250)) @ rng.normal(size=(100, 2))
    frame = pd.DataFrame({"easting": points[:, 0], "northing": points[:, 1], "x": fields[:, 0]})
    return frame, (fields[:, 1], 0), {}, {"correlation": "corExp(form = ~ easting + northing)"}


def time_series(rng):
    frame = pd.DataFrame({"year": 1970 + np.arange(50), "x": series(rng, 50)})
    return frame, (series(rng, 50), 0), {}, {"correlation": "corAR1(form = ~ year)"}


def varying_slopes(rng):
    site, x = np.repeat(np.arange(10), 15), rng.normal(size=150)
    frame = pd.DataFrame({"site": [f"s{s}" for s in site], "x": x})
    noise = 0.65 * (rng.normal(size=10)[site] + rng.normal(size=10)[site] * x), rng.normal(size=150)
    return frame, noise, {"all_subsets": "y ~ x + (1 | site)"}, {"all_subsets": "y ~ x + (x | site)"}


def unequal_groups(rng):
    x = np.repeat([0, 1], [64, 16])
    return pd.DataFrame({"x": x}), (0, (1 + 2 * x) * rng.normal(size=80) / 2), {}, {"dispersion": "~ x"}


# With the effect of x at which the rightly specified model has middling power.
DEPENDENT = {
    unused_sites: 0.7,
    spatial_fields: 0.3,
    time_series: 0.45,
    varying_slopes: 0.6,
    unequal_groups: 1.1,
}


def is_supported(frame, seed, **settings):
    result = akaike.compare(frame, threads=1, seed=seed, **{"all_subsets": "y ~ x"} | settings)
    return bool(result.importance.set_index("term").supported["x"])


def dependent(design, family, seed, resamples="auto"):
    rng = np.random.default_rng([seed, len(design.__name__), len(family)])
    frame, (shared, own), written, right = design(rng)

    def supported(effect, settings):
        eta = effect * frame.x + shared
        y = eta + own if family == "gaussian" else rng.poisson(np.exp(1.5 + 0.7 * eta))
        return [
            is_supported(frame.assign(y=y), seed, family=family, resamples=resamples, **s) for s in settings
        ]

    (noise,), (power, best) = (
        supported(0, [written]),
        supported(DEPENDENT[design], [written, right | {"repairs": False}]),
    )
    return {"noise supported": noise, "power": power, "power, rightly specified": best}


def sound_data(family, is_mixed, seed):
    """With columns of sites, years and coordinates, none of which matters unless the model says so."""
    rng, rows = np.random.default_rng([seed, len(family), is_mixed]), 150
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["x", "z", "w"])
    frame = frame.assign(site=np.arange(rows) % 10, year=2000 + np.arange(rows) // 10)
    frame[["easting", "northing"]] = rng.uniform(0, 1000, (rows, 2))
    eta = 0.4 * frame.x + is_mixed * rng.normal(0, 0.6, 10)[frame.site]
    frame["y"] = {
        "gaussian": lambda: rng.normal(eta),
        "poisson": lambda: rng.poisson(np.exp(1 + eta)),
        "negbin": lambda: rng.poisson(rng.gamma(2, np.exp(1 + eta) / 2)),
        "binomial": lambda: rng.binomial(1, expit(eta)),
    }[family]()
    return frame, {"all_subsets": "y ~ x + z + w" + " + (1 | site)" * is_mixed, "family": family}


def sound(family, is_mixed, seed):
    frame, settings = sound_data(family, is_mixed, seed)
    return {
        "repair adopted": bool(akaike.compare(frame, threads=1, seed=seed, **settings).repairs.adopted.any())
    }


def split_plots(family, seed):
    """Eight blocks, each with a plot of each of three treatments, and four samples from each plot."""
    rng, plot = np.random.default_rng([seed, len(family), 3]), np.arange(96) // 4
    frame = pd.DataFrame({"block": plot // 3, "x": np.array(["a", "b", "c"])[plot % 3]})
    blocks, plots = rng.normal(0, 0.5, 8)[frame.block], rng.normal(0, 0.5, 24)[plot]

    def data(eta):
        return frame.assign(
            y=rng.normal(eta, 0.7) if family == "gaussian" else rng.poisson(np.exp(1.5 + 0.7 * eta))
        )

    written = {"all_subsets": "y ~ x + (1 | block)", "family": family}
    right = written | {"all_subsets": "y ~ x + (1 | block / x)", "repairs": False}
    real = data(blocks + plots + 0.8 * (frame.x == "c"))
    return {
        "noise supported": is_supported(data(blocks + plots), seed, **written),
        "power": is_supported(real, seed, **written),
        "power, rightly specified": is_supported(real, seed, **right),
        "needless repair": bool(akaike.compare(data(blocks), threads=1, **written).repairs.adopted.any()),
    }


def eight_sites(seed):
    rng, site = np.random.default_rng([seed, 8]), np.repeat(np.arange(8), 12)
    frame = pd.DataFrame(rng.normal(size=(8, 3))[site], columns=["a", "b", "c"]).assign(site=site)
    frame["y"] = rng.normal(size=8)[site] + rng.normal(size=len(site))
    models = {"none": "y ~ 1 + (1 | site)", "three": "y ~ a + b + c + (1 | site)"}
    verdict = akaike.compare(frame, models=models, threads=1, resamples=0).verdict
    return {"clear winner": "The clear winner is three" in verdict}


def overdispersed(design, seed):
    """Negative binomial counts, declared as Poisson. The term x is useless, and then real."""
    rng = np.random.default_rng([seed, len(design)])
    rows = 16 if design == "16 sites" else 120
    frame = pd.DataFrame(
        {"x": np.arange(rows) % 2, "z": rng.normal(size=rows), "site": np.arange(rows) // 10}
    )
    frame["effort"] = rng.lognormal(0, 1.2, rows)
    eta, formula, effect = {
        "offset": (1 + np.log(frame.effort), "y ~ x + z + offset(log(effort))", 0.45),
        "strong predictor": (1.5 + 1.2 * frame.z, "y ~ x + z", 0.45),
        "random sites": (1.5 + rng.normal(0, 0.7, 12)[frame.site], "y ~ x + z + (1 | site)", 0.45),
        "16 sites": (np.full(rows, 2.3), "y ~ x + z", np.log(2.5)),
    }[design]
    if design == "offset":  # so that the useless term goes with the rows whose counts are largest
        frame["x"] = (np.log(frame.effort) + rng.normal(size=rows) > 0) * 1

    def supported(size, families):
        y = rng.poisson(rng.gamma(2, np.exp(eta + size * frame.x) / 2))
        return [
            is_supported(frame.assign(y=y), seed, all_subsets=formula, keep=["z"], family=family)
            for family in families
        ]

    (noise,), (power, best) = supported(0, ["poisson"]), supported(effect, ["poisson", "negbin"])
    return {"noise supported": noise, "power": power, "power as negbin": best}


def _dependence(resamples):
    pairs = [(design, family) for family in ("gaussian", "poisson") for design in DEPENDENT]
    return {
        f"{design.__name__}, {family}": partial(dependent, design, family, resamples=resamples)
        for design, family in pairs
        if (design, family) != (unequal_groups, "poisson")
    }


SOUND = list(product((0, 1), ("gaussian", "poisson", "negbin", "binomial")))
STUDIES = {
    "overdispersion": {
        d: partial(overdispersed, d) for d in ("offset", "strong predictor", "random sites", "16 sites")
    },
    "dependence": _dependence("auto"),
    "dependence-unresampled": _dependence(0),
    "needless-repairs": {
        f"{family}{', mixed' * mixed}": partial(sound, family, mixed) for mixed, family in SOUND
    },
    "split-plots": {family: partial(split_plots, family) for family in ("gaussian", "poisson")},
    "eight-sites": {"three useless predictors": eight_sites},
}
