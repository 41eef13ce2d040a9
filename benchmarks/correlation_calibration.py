"""How often a useless but autocorrelated predictor is supported, under the rightly specified model.

Usage: python benchmarks/correlation_calibration.py [--sets N] [--first-seed N] [--only WORD] [--resamples 0]
"""

import argparse
import time

import numpy as np
import pandas as pd
from correlation_cases import draws, field, series

import akaike

YEARS, POINTS = "corAR1(form = ~ time)", "corExp(form = ~ east + north)"
STUDIES = {
    "50 years": (lambda rng: series(rng, 1, 50, 0.8), YEARS, "gaussian"),
    "100 points": (lambda rng: field(rng, 100, 0.25), POINTS, "gaussian"),
    "counts, 50 years": (lambda rng: series(rng, 1, 50, 0.8), YEARS, "poisson"),
    "counts, 100 points": (lambda rng: field(rng, 100, 0.25), POINTS, "poisson"),
}


def outcomes(name, seed, resamples):
    """Both predictors are useless, so each set has two chances of a false claim."""
    rng, (layout, correlation, family) = np.random.default_rng([seed, len(name)]), STUDIES[name]
    frame, covariance = layout(rng)
    noise, frame["x1"], frame["x2"] = draws(rng, covariance, 3).T
    frame["y"] = noise if family == "gaussian" else rng.poisson(np.exp(1.5 + 0.7 * noise))
    result = akaike.compare(
        frame, all_subsets="y ~ x1 + x2", correlation=correlation, family=family,
        resamples=resamples, repairs=False, seed=seed, threads=1,
    )  # fmt: skip
    terms, effects, checks = result.importance, result.effects, result.checks
    return {
        "supported": terms.supported.mean(),
        "p below 0.05": (terms.p_value < 0.05).mean(),
        "interval misses": ((effects.lower > 0) | (effects.upper < 0)).mean(),
        "any check fails": float((checks.status == "fail").any()),
        **dict.fromkeys(checks.check[checks.status == "fail"], 1.0),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sets", type=int, default=400)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="")
    parser.add_argument("--resamples", default="auto")
    given = parser.parse_args()
    for name in (name for name in STUDIES if given.only in name):
        start, seeds = time.process_time(), range(given.first_seed, given.first_seed + given.sets)
        shares = pd.DataFrame([outcomes(name, seed, given.resamples) for seed in seeds]).fillna(0).mean()
        figures = ", ".join(f"{label} {share:.1%}" for label, share in shares.items())
        print(f"{name} ({(time.process_time() - start) / given.sets:.2f} s a set): {figures}", flush=True)


if __name__ == "__main__":
    main()
