"""How often the intervals of weak effects, simple effects and ratios hold the truth.

Usage: python benchmarks/coverage_of_effects.py [--sets 500] [--first-seed 0] [--only WORD]
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from responses import correlated, draw
from scipy.special import expit, logit

import akaike

ROWS = 160
# The intercept; a slope whose t is near 5; the mean; and the scale on which ratios are differences.
FAMILIES = {
    "gaussian": (0, 0.42, np.positive, None),
    "poisson": (1, 0.25, np.exp, np.log),
    "negbin": (1.5, 0.36, np.exp, np.log),
    "binomial": (0, 1.1, expit, logit),
}


def weak_effects(family, rng):
    """Five correlated numbers: one strong, one weak (t near 1.5), and three with no effect."""
    intercept, slope, *_ = FAMILIES[family]
    frame = pd.DataFrame(correlated(rng, ROWS, 5), columns=["strong", "weak", "none", "x4", "x5"])
    wanted = {name: {"predictor": name} for name in ("strong", "weak", "none")}
    terms = " + ".join(frame.columns)
    return frame, lambda rows: intercept + slope * (rows.strong + 0.3 * rows.weak), terms, wanted


def two_factors(size, family, rng, sites=False):
    """Before and after, at control and impact. The interaction's t is about `size`."""
    intercept, slope, *_ = FAMILIES[family]
    row = np.arange(ROWS)
    frame = pd.DataFrame({"site": row % 16, "x": rng.normal(size=ROWS)})
    frame["area"] = np.where(row % 2, "impact", "control")
    frame["stage"] = np.where(row < ROWS // 2, "1 before", "2 after")
    of_site = rng.normal(0, 0.5, 16) * sites

    def eta(rows):
        impact, after = rows.area == "impact", rows.stage == "2 after"
        fixed = 0.5 * rows.x + 0.6 * impact + 0.6 * after - 0.8 * size * (impact & after)
        return intercept + slope * fixed + (of_site[rows.site] if sites and rows is frame else 0)

    wanted = {
        "stage at impact": {"predictor": "stage", "at": "impact"},
        "area after": {"predictor": "area", "at": "2 after"},
        "difference": {"predictor": "stage", "at": "impact - control"},
    }
    return frame, eta, "stage * area + x" + " + (1 | site)" * sites, wanted


def slopes_by_level(size, family, rng):
    intercept, slope, *_ = FAMILIES[family]
    frame = pd.DataFrame(correlated(rng, ROWS, 2), columns=["x", "z"])
    frame["soil"] = np.array(["clay", "loam", "sand"])[np.arange(ROWS) % 3]
    wanted = {
        "slope on sand": {"predictor": "x", "at": "sand"},
        "difference": {"predictor": "x", "at": "sand - clay"},
    }

    def eta(rows):
        return intercept + slope * rows.x * (0.8 - 0.5 * size * (rows.soil == "sand"))

    return frame, eta, "x * soil + z", wanted


def truth(contrast, frame, mean, scale):
    def change(held):
        start, end = (
            scale(mean(frame.assign(**held, **{contrast.predictor: contrast[e]})).mean())
            for e in ("from", "to")
        )
        return end - start

    if not contrast.within:
        return change({})
    first, *second = (change({contrast.within: at}) for at in contrast["at"].split(" - "))
    return first - sum(second)


def one_set(design, family, seed):
    rng = np.random.default_rng([seed, len(family)])
    frame, eta, terms, wanted = design(family, rng)
    _, _, inverse, link = FAMILIES[family]
    data = frame.assign(y=draw(rng, family, eta(frame).to_numpy()))
    contrasts = akaike.compare(
        data, all_subsets=f"y ~ {terms}", family=family, resamples=0, threads=1
    ).contrasts
    covered = {}
    for name, keys in wanted.items():
        row = contrasts[(contrasts[list(keys)] == pd.Series(keys)).all(axis=1)].iloc[0]
        true = partial(truth, row, frame, lambda rows: inverse(eta(rows)))
        covered[name] = row.lower <= true(np.positive) <= row.upper
        if link:
            covered[f"{name}, ratio"] = row.ratio_lower <= np.exp(true(link)) <= row.ratio_upper
    return covered


DESIGNS = {
    "five numbers": (weak_effects, FAMILIES),
    "two factors, weak interaction": (partial(two_factors, 1.5), FAMILIES),
    "two factors, strong interaction": (partial(two_factors, 4), FAMILIES),
    "slopes by level, weak interaction": (partial(slopes_by_level, 1.5), FAMILIES),
    "two factors at 16 sites, weak interaction": (partial(two_factors, 1.5, sites=True), ["gaussian"]),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=500)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="", help="run the designs or families with this in their names")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.sets)
    for name, (design, families) in DESIGNS.items():
        for family in (family for family in families if arguments.only in f"{name}, {family}"):
            shares = pd.DataFrame([one_set(design, family, seed) for seed in seeds]).mean()
            print(
                f"{name}, {family}:",
                "; ".join(f"{key} {share:.1%}" for key, share in shares.items()),
                flush=True,
            )


if __name__ == "__main__":
    main()
