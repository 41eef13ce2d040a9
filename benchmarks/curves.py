"""How often curves reach their best fit with no starting values, and how often their intervals cover.

    python benchmarks/curves.py catalogue|hard|coverage [--sets N] [--seed N] [--only NAME ...]

The rival is the best of 50 random starts around the true values, which no user would know. They are
climbed by a plain Levenberg-Marquardt method that shares nothing with akaike's.
"""

import argparse
import time
from zlib import crc32

import numpy as np
import pandas as pd
from curve_cases import CATALOGUE_CASES, HARD_CASES, simulate_catalogue, simulate_hard

from akaike.analysis import Analysis
from akaike.config.load import settings_from_keywords
from akaike.ingest.frames import frame_from_dataframe
from akaike.kinds.curves.description import likelihood_drop, profile_intervals

STARTS, SLACK = 50, 0.01


def residuals(case, parameters):
    """Their sum of squares is the deviance."""
    mean, y = case.mean(case.x, *np.moveaxis(parameters, -1, 0)[..., None]), case.y
    if case.family == "lognormal":
        return np.log(y / mean)
    if case.family == "poisson":
        deviance = 2 * (y * np.log(np.maximum(y, 1e-300) / mean) - y + mean)
        return np.sign(y - mean) * np.sqrt(np.abs(deviance))
    return y - mean


def loglik(case, parameters):
    """Less a constant."""
    squares = np.nan_to_num((residuals(case, parameters) ** 2).sum(axis=-1), nan=np.inf, posinf=np.inf)
    return -0.5 * (squares if case.family == "poisson" else len(case.y) * np.log(squares))


def best_of_random_starts(case, rng):
    size = len(case.truth)
    spread = rng.normal(0, 1, (STARTS, size)) * rng.uniform(0.1, 1.2, (STARTS, 1))
    parameters, damping = case.truth * np.exp(spread), np.full(STARTS, 1e-2)
    value, todo = loglik(case, parameters), np.arange(STARTS)
    for _ in range(120):
        at = parameters[todo]
        step = 1e-7 * np.maximum(np.abs(at), 1e-3 * np.abs(case.truth))
        here = residuals(case, at)
        slopes = np.nan_to_num(
            residuals(case, at[:, None] + step[:, None] * np.eye(size)) - here[:, None], 0, 0, 0, 0
        )
        norms = np.linalg.norm(slopes, axis=2) + 1e-300
        slopes /= norms[:, :, None]
        matrix = np.nan_to_num(slopes @ slopes.mT) + damping[todo, None, None] * np.eye(size)
        trial = at - np.linalg.solve(matrix, slopes @ np.nan_to_num(here)[:, :, None])[..., 0] * step / norms
        rise = (reached := loglik(case, trial)) - value[todo]
        better = todo[rise > 0]
        parameters[better], value[better] = trial[rise > 0], reached[rise > 0]
        damping[todo] = np.maximum(damping[todo] * np.where(rise > 0, 0.2, 5), 1e-13)
        if not (todo := todo[(damping[todo] < 1e6) & ~((rise > 0) & (rise < 1e-7))]).size:
            break
    return np.nanmax(value)


def fitted(case, **more):
    settings = settings_from_keywords(
        {"models": {"m": case.keys | more}, "family": case.family, "criterion": "AIC"}
    )
    analysis = Analysis(
        settings, frame_from_dataframe(pd.DataFrame({"x": case.x, "y": case.y}), settings, None)
    )
    return analysis.candidates.spaces[0], analysis.fits


def reaches(case, target, **more):
    fits = fitted(case, **more)[1]
    return bool(fits.is_sound[0] and loglik(case, fits.parameters[0, : len(case.truth)]) > target - SLACK)


def catalogue(name, rngs):
    cases = [(simulate_catalogue(name, rng), rng) for rng in rngs]
    return {"reached": np.mean([reaches(case, best_of_random_starts(case, rng)) for case, rng in cases])}


def hard(name, rngs):
    """A rough start is each true value, times or divided by up to 2."""
    results = []
    for rng in rngs:
        case = simulate_hard(name, rng)
        target, rough = (
            best_of_random_starts(case, rng),
            case.truth * 2 ** rng.uniform(-1, 1, len(case.truth)),
        )
        start = dict(zip(case.keys["parameters"], rough, strict=True))
        results.append((reaches(case, target), reaches(case, target, start=start)))
    return dict(zip(("no start", "rough start"), np.mean(results, axis=0), strict=True))


def coverage(name, rngs):
    covered = []
    for case in (simulate_catalogue(name, rng) for rng in rngs):
        (space, fits), n = fitted(case), len(case.y)
        drop = likelihood_drop(0.95, n, n - len(case.truth), case.family != "poisson", None)
        intervals = profile_intervals(space.spec, space.layout, fits.parameters, drop)
        covered.append(
            [one.lower <= true <= one.upper for one, true in zip(intervals, case.truth, strict=True)]
        )
    return dict(zip(space.layout.curve.parameters, np.mean(covered, axis=0), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["catalogue", "hard", "coverage"])
    parser.add_argument("--sets", type=int)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="*")
    options = parser.parse_args()
    study, names, sets = {
        "catalogue": (catalogue, CATALOGUE_CASES, 200),
        "hard": (hard, HARD_CASES, 5),
        "coverage": (coverage, CATALOGUE_CASES, 100),
    }[options.study]
    shares = []
    for name in options.only or names:
        began = time.process_time()
        rngs = [
            np.random.default_rng([options.seed, crc32(name.encode()), j])
            for j in range(options.sets or sets)
        ]
        with np.errstate(all="ignore"):
            found = study(name, rngs)
        shares += found.values()
        figures = "  ".join(f"{key} {share:.1%}" for key, share in found.items())
        print(f"{name:20} {figures}  ({time.process_time() - began:.0f} s)", flush=True)
    print(f"{'mean':20} {np.mean(shares):.1%}")


if __name__ == "__main__":
    main()
