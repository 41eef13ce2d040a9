"""Seeded simulations of how often the baseline, the intervals and the checks are right.

Usage: python benchmarks/calibration.py [STUDY ...] [--sets 500] [--first-seed 0] [--only WORD]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import conclusions
import numpy as np
import pandas as pd
from responses import correlated, draw
from scipy.special import expit

import akaike

ROWS = 150
# The intercept, and a slope of x1 whose t is near 5 in the global model.
TRUTHS = {"gaussian": (0, 0.47), "poisson": (1, 0.27), "binomial": (0, 1.45)}
MEANS = {"gaussian": np.positive, "poisson": np.exp, "binomial": expit}
FORMULAS = {
    "square and interaction": "y ~ x1 * x2 + I(x1^2) + x3 + x4",
    "256 models": "y ~ x1 + x2 + x3 + x4 + x5 + x6 + x7 + x8",
}


def field(rng, rows=ROWS):
    return pd.DataFrame(correlated(rng, rows, 8), columns=[f"x{j}" for j in range(1, 9)])


def true_eta(frame, family):
    """One strong effect, one weak one, and noise."""
    intercept, slope = TRUTHS[family]
    return intercept + slope * (frame.x1 + 0.3 * frame.x2).to_numpy()


def selection(seed, family, formula, **settings):
    rng = np.random.default_rng([seed, len(family), len(formula)])
    frame = field(rng)
    frame["y"] = draw(rng, family, true_eta(frame, family))
    return frame, akaike.compare(frame, all_subsets=formula, family=family, threads=1, seed=seed, **settings)


def baseline(family, formula, seed):
    terms = selection(seed, family, formula)[1].importance.set_index("term")
    is_supported = terms.supported
    return {"noise term supported": is_supported["x3"], "real term supported": is_supported["x1"]}


def mixed_baseline(family, seed):
    """Fifteen sites. The useless x3 is measured once a site."""
    rng, site = np.random.default_rng([seed, len(family)]), np.arange(ROWS) % 15
    frame = field(rng).assign(site=site, x3=rng.normal(size=15)[site])
    frame["y"] = draw(rng, family, true_eta(frame, family) + rng.normal(0, 0.5, 15)[site])
    formula = "y ~ x1 + x2 + x3 + x4 + x5 + x6 + (1 | site)"
    result = akaike.compare(frame, all_subsets=formula, family=family, threads=1, seed=seed)
    is_supported = result.importance.set_index("term").supported
    return {"noise term supported": is_supported["x3"], "real term supported": is_supported["x1"]}


def smooth_baseline(family, seed):
    is_supported = (
        selection(seed, family, "y ~ s(x1) + s(x2) + s(x3)")[1].importance.set_index("term").supported
    )
    return {"noise term supported": is_supported["s(x3)"], "real term supported": is_supported["s(x1)"]}


def intervals(family, seed):
    frame, result = selection(seed, family, "y ~ x1 + x2 + x3 + x4 + x5", resamples=0)
    truth, predicted = MEANS[family](true_eta(frame, family)), result.predictions
    covered = {"predictions": np.mean((predicted.lower <= truth) & (truth <= predicted.upper))}
    for name, (_, effect) in zip(
        ("strong effect", "weak effect", "no effect"), result.effects.iterrows(), strict=False
    ):
        ends = (
            MEANS[family](true_eta(frame.assign(**{effect.predictor: effect[end]}), family))
            for end in ("to", "from")
        )
        covered[name] = effect.lower <= np.subtract(*ends).mean() <= effect.upper
    return covered


def sites(family, spread, seed):
    """A treatment given to 3 of 6 sites, each of 20 rows."""
    rng = np.random.default_rng([seed, len(family)])
    site = np.repeat(np.arange(6), 20)
    y = draw(rng, family, 1 + 0.5 * (site % 2) + rng.normal(0, spread, 6)[site])
    frame = pd.DataFrame({"y": y, "site": site, "treatment": np.where(site % 2, "yes", "no")})
    result = akaike.compare(frame, models={"m": "y ~ treatment + (1 | site)"}, family=family, resamples=0)
    truth = 0.5 if family == "gaussian" else np.exp(1 + spread**2 / 2) * np.expm1(0.5)
    return {"effect covered": result.effects.lower[0] <= truth <= result.effects.upper[0]}


def with_slip(rng, frame, y):
    y[np.argmax(frame.x1)] += 10
    return y


# For each check, the family that is fitted and a response that has the fault.
FAULTS = {
    "residual distribution": ("gaussian", lambda rng, frame, eta: eta + rng.exponential(size=len(eta))),
    "residual pattern": ("poisson", lambda rng, frame, eta: rng.poisson(np.exp(eta - 0.25 * frame.x1**2))),
    "residual spread": ("gaussian", lambda rng, frame, eta: rng.normal(eta, np.exp(0.35 * frame.x1))),
    "zeros": ("poisson", lambda rng, frame, eta: rng.poisson(np.exp(eta)) * (rng.random(len(eta)) > 0.2)),
    "influential rows": ("gaussian", lambda rng, frame, eta: with_slip(rng, frame, rng.normal(eta))),
}
SOUND_FAMILIES = ("gaussian", "gamma", "poisson", "negbin", "negbin1", "binomial", "beta", "tweedie")


def fired(frame, formula, family, seed, **zero_part):
    checks = akaike.compare(
        frame, models={"m": formula}, family=family, resamples=0, seed=seed, **zero_part
    ).checks
    return {
        row.check: row.status != "pass" for row in checks.itertuples() if row.check in (*FAULTS, "dispersion")
    }


def sound(family, is_mixed, seed):
    rng = np.random.default_rng([seed, len(family), is_mixed])
    frame = field(rng).assign(site=np.arange(ROWS) % 25)
    eta = (
        (family not in ("binomial", "beta")) + 0.4 * frame.x1 + is_mixed * rng.normal(0, 0.6, 25)[frame.site]
    )
    frame["y"] = draw(rng, family, eta.to_numpy())
    return fired(frame, "y ~ x1 + x2" + " + (1 | site)" * is_mixed, family, seed)


def sound_two_part(family, seed):
    rng = np.random.default_rng([seed, len(family)])
    frame = field(rng)
    frame["y"] = draw(rng, family, 1 + 0.4 * frame.x1.to_numpy()) * (rng.random(ROWS) > 0.3)
    return fired(frame, "y ~ x1 + x2", family, seed, zero_inflation="~ 1")


def faulty(check, seed):
    rng, (family, response) = np.random.default_rng([seed, len(check)]), FAULTS[check]
    frame = field(rng)
    frame["y"] = response(rng, frame, 1 + 0.4 * frame.x1.to_numpy())
    return {check: fired(frame, "y ~ x1 + x2", family, seed)[check]}


STUDIES = {
    "baseline": {
        **{
            f"{f}, {name}": partial(baseline, f, formula)
            for f in TRUTHS
            for name, formula in FORMULAS.items()
        },
        **{f"{f}, mixed": partial(mixed_baseline, f) for f in ("poisson", "binomial")},
        "poisson, smooths": partial(smooth_baseline, "poisson"),
    },
    "intervals": {family: partial(intervals, family) for family in TRUTHS},
    "sites": {
        f"{f}, site sd {sd}": partial(sites, f, sd) for f in ("gaussian", "poisson") for sd in (0.3, 1)
    },
    "checks": {
        **{
            f"sound {f}{', mixed' * mixed}": partial(sound, f, mixed)
            for mixed in (0, 1)
            for f in SOUND_FAMILIES
        },
        **{f"sound zero-inflated {f}": partial(sound_two_part, f) for f in ("poisson", "negbin")},
        **{f"faulty: {check}": partial(faulty, check) for check in FAULTS},
    },
    **conclusions.STUDIES,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(STUDIES))
    parser.add_argument("--sets", type=int, default=500)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the designs whose names hold this")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.sets)
    with ProcessPoolExecutor(arguments.workers) as pool:
        for study in arguments.studies:
            print(f"\n{study}, % of {arguments.sets} data sets")
            for name, simulation in STUDIES[study].items():
                if arguments.only in name:
                    rates = pd.DataFrame(pool.map(simulation, seeds, chunksize=10)).mean() * 100
                    print(f"{name}: {'; '.join(f'{k} {v:.1f}' for k, v in rates.items())}", flush=True)


if __name__ == "__main__":
    main()
