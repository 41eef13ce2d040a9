"""Simulated scores, classes, matched sets and survival times, for `categories.py`.

Each has the predictors x1, x2... and the factor f. A `fault` breaks one assumption.
"""

import numpy as np
import pandas as pd

LEFT = {"cox": "Surv(time, y)", "intervals": "Surv(start, time, y)"}
RIGHT = {
    "mixed": " + (1 | site)",
    "crossed": " + (1 | site) + (1 | observer)",
    "conditional": " + strata(step)",
    "intervals": " + strata(zone)",
}
FAMILIES = {"mixed": "ordinal", "crossed": "ordinal", "intervals": "cox"}
KINDS = ("ordinal", "mixed", "crossed", "multinomial", "conditional", "cox", "intervals")


def family(kind):
    return FAMILIES.get(kind, kind)


def formula(kind, terms):
    return f"{LEFT.get(kind, 'y')} ~ {' + '.join(terms) or 1}{RIGHT.get(kind, '')}"


def simulate(kind, rng, units, predictors=3, size=5, strength=0.6, categories=4, fault=""):
    """`units` are rows, or matched sets of `size` rows. The last predictor has no effect."""
    size = size if kind == "conditional" else 1
    n, sites = units * size, int(rng.integers(8, 21))
    x = rng.normal(size=(n, predictors)) + 0.5 * rng.normal(size=(n, 1))
    data = pd.DataFrame(x, columns=[f"x{j + 1}" for j in range(predictors)])
    site, observer = np.arange(units) % sites, rng.integers(6, size=n)
    if fault == "unequal":
        shares = rng.lognormal(size=sites)
        site[sites:] = rng.choice(sites, units - sites, p=shares / shares.sum())
    site = site.repeat(size)
    if fault == "between":  # the useless predictor is measured once a site, and sites differ
        data.iloc[:, -1] = rng.normal(size=sites)[site]
    data["f"] = rng.choice(["a", "b", "c"], n, p=[0.5, 0.35, 0.15])
    data["site"] = [f"s{code}" for code in site]
    slopes = strength * rng.uniform(-1, 1, predictors) * (np.arange(predictors) < predictors - 1)
    eta = x @ slopes + strength * (data.f == "b").to_numpy()
    if fault == "between":
        eta = eta + rng.normal(0, 0.5, sites)[site]
    if fault in ("groups", "slopes", "unequal"):  # each site has its own slope for the useless predictor
        eta = eta + rng.normal(0, 0.8, sites)[site] * x[:, -1]
    if kind in ("mixed", "crossed"):
        eta = eta + rng.normal(0, rng.uniform(0, 1.5), sites)[site]
    if kind == "crossed":
        eta, data["observer"] = eta + rng.normal(0, 0.6, 6)[observer], [f"o{code}" for code in observer]
    if family(kind) == "ordinal":
        cuts = np.cumsum(rng.uniform(0.6, 1.8, categories - 1))
        cuts = np.outer(np.exp(0.5 * x[:, 0] * (fault == "shape")), cuts - cuts.mean())
        return data.assign(y=1 + ((eta + rng.logistic(size=n))[:, None] > cuts).sum(axis=1))
    if kind == "multinomial":
        appeal = np.outer(eta, rng.permutation(np.linspace(-1, 1, categories))) + rng.normal(
            0, 0.4, categories
        )
        appeal += rng.normal(0, 0.8, (sites, categories))[site] * (fault == "groups")
        return data.assign(y=[f"k{code}" for code in (appeal + rng.gumbel(size=appeal.shape)).argmax(axis=1)])
    if kind == "conditional":
        appeal = (eta + rng.gumbel(size=n)).reshape(units, size)
        is_case = appeal == appeal.max(axis=1, keepdims=True)
        return data.assign(step=np.arange(units).repeat(size), y=is_case.ravel().astype(int))
    return _survival(kind, rng, data, eta, fault)


def _survival(kind, rng, data, eta, fault):
    n = len(data)
    death = (rng.exponential(size=n) / np.exp(eta)) ** np.where((fault == "shape") & (data.x1 > 0), 0.5, 1)
    end, days = rng.exponential(2, n), rng.choice([5, 30, 1000])  # the fewer, the more ties
    if kind == "intervals":
        data = data.assign(start=rng.integers(days, size=n), zone=rng.choice(["low", "high"], n))
    time = data.get("start", 0) + np.ceil(days * np.minimum(death, end))
    return data.assign(time=time, y=(death <= end).astype(int))
