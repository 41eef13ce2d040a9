"""Calibrates mixed models, unequal variances and the newer families by simulation.

Usage: python benchmarks/calibration_regression.py [DESIGN ...] [--sets 300] [--seed 0]

Each design prints how often its intervals covered the truth, its tests rejected, or each check fired.
"""

import argparse
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
from agreement import draw_unusual
from responses import draw

import akaike

compare = partial(akaike.compare, resamples=0, repairs=False, threads=1)
# These describe the data or the software, and say nothing of whether the model is right.
DESCRIPTIVE = ("sample size", "absolute fit", "independent refit", "boundary fits", "groups")


def fired(result):
    checks = result.checks
    return {row.check: row.status != "pass" for row in checks.itertuples() if row.check not in DESCRIPTIVE}


def covers(row, truth):
    return row.lower <= truth <= row.upper


def sparse_binary(rng):
    """150 individuals of 2 rows, with an SD of 2."""
    frame = pd.DataFrame({"animal": np.arange(300) // 2, "x": rng.normal(size=300)})
    frame["y"] = draw(rng, "binomial", frame.x - 1 + rng.normal(0, 2, 150)[frame.animal])
    result = compare(frame, all_subsets="y ~ x + (1 | animal)", family="binomial")
    slope = result.model("x").coefficients.set_index("coefficient").loc["x"]
    return {"slope covered": covers(slope, 1), **fired(result)}


def row_level(family, rng):
    """Broods of 5 chicks, each with an effect of its own."""
    frame = pd.DataFrame({"brood": np.arange(300) // 5, "chick": np.arange(300), "x": rng.normal(size=300)})
    eta = rng.uniform(0, 1.5) + 0.4 * frame.x + rng.normal(0, 0.6, 60)[frame.brood]
    frame["y"] = draw(
        rng, family, eta - (family == "binomial") + rng.normal(0, rng.uniform(0.4, 0.9), 300), 12
    )
    response = "y" if family == "poisson" else "cbind(y, 12 - y)"
    return fired(compare(frame, models={"m": f"{response} ~ x + (1 | brood) + (1 | chick)"}, family=family))


def grouped_counts(fault, rng):
    """30 sites of 4 to 10 rows: sound, with too little dispersion, or empty at a third of them."""
    frame = pd.DataFrame({"site": np.repeat(np.arange(30), rng.integers(4, 11))})
    frame["x"] = rng.normal(size=len(frame))
    level, sd = (rng.uniform(-1.5, 2), rng.uniform(0.3, 1.8)) if not fault else (1.5, 0.4)
    mean = np.exp(level + 0.3 * frame.x + rng.normal(0, sd, 30)[frame.site])
    if fault == "tight":
        frame["y"] = rng.binomial(np.ceil(mean / 0.6).astype(int), mean / np.ceil(mean / 0.6))
    else:
        frame["y"] = rng.poisson(mean) * ((frame.site >= 10) | (fault != "patchy"))
    result = compare(frame, models={"m": "y ~ x + (1 | site)"}, family="poisson", criterion="AICc")
    is_near = abs(result.predict(frame).fit.mean() / frame.y.mean() - 1) < 0.25
    return {"mean within a quarter": is_near, **fired(result)}


def unequal(sizes, sds, rng):
    """Groups with the same mean, and a predictor of neither the mean nor the variance."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    frame = pd.DataFrame({"f": [f"g{g}" for g in group], "y": rng.normal(0, np.array(sds)[group])})
    result = compare(frame, models={"m": "y ~ f", "null": "y ~ 1"}, dispersion="~ f")
    alone = compare(frame, models={"m": "y ~ f"}, dispersion="~ f")
    p_values = result.importance.set_index("term").p_value
    return {
        "contrast covered": covers(alone.contrasts.iloc[-1], 0),
        "mean covered": covers(alone.means.iloc[-1], 0),
        "f rejected": p_values["f"] < 0.05,
        "dispersion: f rejected": p_values["dispersion: f"] < 0.05,
    }


def sound(family, settings, rng):
    frame = pd.DataFrame({"x": rng.normal(size=150), "z": rng.normal(size=150), "w": rng.gamma(3, 1, 150)})
    eta = (0.5 + 0.5 * frame.x).to_numpy()
    frame["y"] = draw_unusual(rng, family, eta) * (rng.random(150) > 0.3 * ("hurdle" in settings))
    if family == "gaussian":
        frame["y"] = rng.normal(eta, frame.w**-0.5)
    result = compare(frame, models={"m": "y ~ x"}, family=family, criterion="AICc", **settings)
    slope = result.best.coefficients.set_index("coefficient").loc["x"]
    return {"slope covered": covers(slope, 0.5), **fired(result)}


def skewed_counts(settings, spread, rng):
    """Counts without zeros, or with extra ones, from nearly all 1 upwards. `spread` overdisperses them."""
    x = rng.normal(size=rng.choice([50, 150, 400]))
    eta, is_truncated = (
        rng.uniform(-1, 2) + 0.5 * x + spread * rng.normal(size=len(x)),
        "zero_inflation" not in settings,
    )
    y = draw_unusual(rng, "truncated_poisson" if is_truncated else "poisson", eta)
    frame = pd.DataFrame({"x": x, "y": y * (rng.random(len(x)) > 0.3 * (settings["family"] == "poisson"))})
    return fired(compare(frame, models={"m": "y ~ x"}, criterion="AICc", **settings))


SKEWED = {
    "truncated": {"family": "truncated_poisson"},
    "hurdle": {"family": "poisson", "hurdle": "~ 1"},
    "inflated": {"family": "poisson", "zero_inflation": "~ 1"},
}
DESIGNS = {
    "sparse-binary": sparse_binary,
    "row-level-poisson": partial(row_level, "poisson"),
    "row-level-binomial": partial(row_level, "binomial"),
    "sites": partial(grouped_counts, ""),
    "sites-tight": partial(grouped_counts, "tight"),
    "sites-patchy": partial(grouped_counts, "patchy"),
    "unequal-64-16": partial(unequal, (64, 16), (1, 3)),
    "unequal-20-4": partial(unequal, (20, 4), (1, 3)),
    "unequal-four-groups": partial(unequal, (12, 8, 6, 5), (1, 1, 2, 4)),
    "equal-four-groups": partial(unequal, (12, 8, 6, 5), (1, 1, 1, 1)),
    "weights": partial(sound, "gaussian", {"weights": "w"}),
    **{
        name: partial(sound, name, {})
        for name in ("compois", "truncated_poisson", "truncated_negbin", "ordbeta")
    },
    **{f"hurdle-{name}": partial(sound, name, {"hurdle": "~ 1"}) for name in ("gamma", "lognormal", "beta")},
    **{f"counts-{name}": partial(skewed_counts, keys, 0) for name, keys in SKEWED.items()},
    **{f"counts-{name}-clumped": partial(skewed_counts, keys, 0.6) for name, keys in SKEWED.items()},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", default=list(DESIGNS))
    parser.add_argument("--sets", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name in arguments.designs:
        counts = Counter()
        for index in range(arguments.sets):
            outcomes = DESIGNS[name](np.random.default_rng([arguments.seed, index]))
            counts.update(key for key, happened in outcomes.items() if happened)
        shares = (f"{key} {100 * count / arguments.sets:.1f}%" for key, count in counts.most_common())
        print(f"{name}: {'; '.join(shares)}", flush=True)


if __name__ == "__main__":
    main()
