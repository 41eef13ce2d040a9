"""How often the conclusions of occupancy and N-mixture models hold, on simulated surveys under the defaults.

Usage: python benchmarks/detection_calibration.py [--sets 200] [--first-seed 0] [--only PATTERN] [--quick]

x1 acts on the animal and w1 on detection; x2 and w2 are noise. Coverage is of each site's averaged `fit`.
"Stated" is the verdict's interval for the mean occupancy or abundance.
"""

import argparse
import re
import time

import numpy as np
import pandas as pd
from detection_surveys import settings_for, survey

import akaike

USUAL = {
    "sites": 150,
    "visits": 4,
    "state": 0.5,
    "chance": 0.4,
    "on_state": [0.8, 0],
    "on_detection": [0.6, 0],
}
COUNTS = {"sites": 100, "visits": 3, "state": 2, "on_state": [0.5, 0]}
SPARSE = {"sites": 60, "visits": 3, "chance": 0.3, "missed": 0.1}
CASES = {
    "single season": ("occupancy", {}),
    "sparse": ("occupancy", SPARSE),
    "sparse and steep": ("occupancy", SPARSE | {"on_state": [3, 0]}),
    "sparse and nearly everywhere": ("occupancy", SPARSE | {"state": 0.95}),
    "14 visits": ("occupancy", {"sites": 80, "visits": 14, "chance": 0.15, "missed": 0.1}),
    "dynamic": ("dynamic", {"sites": 100, "visits": 3}),
    "n_mixture": ("n_mixture", COUNTS),
    "heterogeneous occupancy": ("occupancy", {"visits": 5, "spread": 2}),
    "heterogeneous occupancy, 14 visits": (
        "occupancy",
        {"sites": 80, "visits": 14, "chance": 0.15, "spread": 1.5},
    ),
    "heterogeneous occupancy, 3 visits": ("occupancy", {"visits": 3, "spread": 2}),
    "heterogeneous dynamic": ("dynamic", {"sites": 100, "visits": 3, "spread": 2}),
    "heterogeneous n_mixture": ("n_mixture", COUNTS | {"theta": 1}),
    "uneven detection in an n_mixture": ("n_mixture", COUNTS | {"spread": 2}),
    "x1 acts only on detection, and is not offered to it": ("occupancy", {"on_state": [0, 0], "shared": 1.2}),
}


def outcome(kind, data, is_quick):
    # Without resampling, only the rule for support differs, and the verdict does not wait for the bootstrap.
    settings = settings_for(kind, data) | {"repairs": False}
    plain = akaike.compare(data, **settings, resamples=0)
    result, verdict = plain if is_quick else akaike.compare(data, **settings), plain.verdict
    sites = data.drop_duplicates("site")
    predicted, supported = result.predict(sites), result.importance.set_index("term").supported
    checks, is_given = plain.checks.set_index("check"), predicted.lower.notna()
    is_covered = (predicted.lower <= sites.truth) & (sites.truth <= predicted.upper)
    stated = re.search(r"Allowing for imperfect detection.*?interval ([\d.]+) to ([\d.]+)", verdict)
    is_wrong = bool(stated) and not float(stated[1]) <= sites.truth.mean() <= float(stated[2])
    return {
        "mean stated": bool(stated),
        "stated and wrong": is_wrong,
        "and with no caveat": is_wrong and "is higher than this" not in verdict,
        "detection uneven": checks.status.get("even detection", "pass") != "pass",
        "intervals given": is_given.mean(),
        "covered": is_covered[is_given].mean(),
        "width": (predicted.upper - predicted.lower).mean(),
        "fit rejected": "(p" in checks.message["goodness of fit"]
        and checks.status["goodness of fit"] != "pass",
        **{name: supported[term] for name, term in (("x1", "x1"), ("x2", "x2"), ("w2", "detection: w2"))},
        "a check failed": (checks.status == "fail").any(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="")
    parser.add_argument("--quick", action="store_true", help="judge support by likelihood ratio, not noise")
    arguments = parser.parse_args()
    for place, (name, (kind, changes)) in enumerate(CASES.items()):
        if re.match(arguments.only, name):
            start, seeds = (
                time.process_time(),
                range(arguments.first_seed, arguments.first_seed + arguments.sets),
            )
            surveys = (
                survey(np.random.default_rng([seed, place]), kind, **USUAL | changes) for seed in seeds
            )
            shares = (
                pd.DataFrame([outcome(kind, data, arguments.quick) for data in surveys]).astype(float).mean()
            )
            said = ", ".join(f"{measure} {share:.1%}" for measure, share in shares.items())
            print(f"{name} ({len(seeds)} sets, {time.process_time() - start:.0f} s): {said}", flush=True)


if __name__ == "__main__":
    main()
