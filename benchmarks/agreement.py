"""Fits seeded simulated data sets here and in R, and counts the disagreements.

Usage: python benchmarks/agreement.py [mixed] [smooth] [zeros] [--sets 200] [--folder DIR]
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from responses import draw

import akaike

PEER = Path(__file__).parent / "peers" / "agreement.R"
FIVE_FAMILIES = ("gaussian", "gamma", "poisson", "negbin", "binomial")
RANDOM_TERMS = ("(1 | g)", "(1 | g/h)", "(1 | g) + (1 | c)", "(x | g)", "(x || g)")
CURVES = (
    lambda t: 0 * t,
    lambda t: t,
    lambda t: 4 * t * (1 - t),
    lambda t: np.sin(2 * np.pi * t),
    lambda t: np.exp(-50 * (t - 0.4) ** 2),
    lambda t: np.sin(5 * np.pi * t) * t,
)


def with_response(rng, frame, family, eta):
    """Adds a response in arbitrary units, and returns how a formula names it."""
    if family == "betabinomial" or (family == "binomial" and rng.random() < 0.5):
        trials = rng.integers(2, 25, len(frame))
        frame["y"] = draw(rng, family, eta, trials)
        frame["rest"] = trials - frame["y"]
        return "cbind(y, rest)"
    units = 10.0 ** rng.integers(-2, 4) if family in ("gaussian", "gamma", "tweedie") else 1
    frame["y"] = draw(rng, family, eta + (family not in ("binomial", "beta"))) * units
    return "y"


def grouped_rows(rng, groups):
    sizes = np.full(groups, rng.integers(4, 25)) if rng.random() < 0.4 else 2 + rng.geometric(0.12, groups)
    return np.repeat(np.arange(groups), sizes)


def mixed_set(rng, index):
    family, random = FIVE_FAMILIES[index % 5], RANDOM_TERMS[index // 5 % 5]
    g = grouped_rows(rng, groups := rng.choice([5, 8, 15, 40]))
    n, spread = len(g), rng.choice([0, 0.02, 0.3, 0.8, 1.5], 2)
    h, c, x, z = (
        rng.integers(3, size=n),
        rng.integers(7, size=n),
        rng.normal(size=n),
        rng.normal(size=groups)[g],
    )
    second = (
        rng.normal(size=3 * groups)[3 * g + h] if "/" in random
        else rng.normal(size=7)[c] if "c)" in random
        else rng.normal(size=groups)[g] * x * 0.5 * ("x" in random)
    )  # fmt: skip
    eta = 0.4 * x + 0.3 * z + spread[0] * rng.normal(size=groups)[g] + spread[1] * second
    frame = pd.DataFrame({"g": g, "h": h, "c": c, "x": x * 10.0 ** rng.integers(-1, 3), "z": 100 + 20 * z})
    return frame, {
        "formula": f"{with_response(rng, frame, family, eta)} ~ x + z + {random}",
        "family": family,
    }


def smooth_set(rng, index):
    family, n = FIVE_FAMILIES[index % 5], rng.choice([50, 100, 200, 500])
    t, u, z = rng.beta(*rng.choice([1, 1, 2, 5], 2), n), rng.random(n), rng.normal(size=n)
    terms = ("s(x)", "s(x) + z", "s(x, k = 6) + s(w)", "s(x, k = 20)", "s(w) + s(x) + z")[index // 5 % 5]
    first, second = (CURVES[i] for i in rng.integers(len(CURVES), size=2))
    eta = rng.choice([0.5, 1, 2]) * first(t) + second(u) * ("w" in terms) + 0.3 * z * ("z" in terms)
    frame = pd.DataFrame({"x": 5 + t * 10.0 ** rng.integers(0, 4), "w": u, "z": z})
    response = with_response(rng, frame, family, eta - eta.mean())
    return frame, {"formula": f"{response} ~ {terms}", "family": family}


def zeros_set(rng, index):
    two_part = [
        (f, part) for f in ("poisson", "negbin") for part in ("zero_inflation", "hurdle", "zero_inflation")
    ]
    family, part = [*two_part, *((f, None) for f in ("negbin1", "beta", "betabinomial", "tweedie"))][
        index % 10
    ]
    g = grouped_rows(rng, groups := rng.choice([8, 15, 40]))
    is_mixed, (x, z) = index // 10 % 3 == 0, rng.normal(size=(2, len(g)))
    eta = 0.5 * x - 0.2 * z + rng.uniform(-1, 1) + 0.6 * is_mixed * rng.normal(size=groups)[g]
    frame = pd.DataFrame({"g": g, "x": 500 + 150 * x, "z": 0.01 * z})
    response = with_response(rng, frame, family, eta)
    model = {"formula": f"{response} ~ x + z" + " + (1 | g)" * is_mixed, "family": family}
    if part:
        odds = rng.choice([0, 0, 0.2, 0.8]) * np.exp(0.7 * z)
        frame.loc[(rng.random(len(g)) < odds / (1 + odds)) | (frame.index == 0), "y"] = 0
        model[part] = str(rng.choice(["~ 1", "~ z", "~ x + z"]))
    return frame, model


KINDS = {"mixed": mixed_set, "smooth": smooth_set, "zeros": zeros_set}


def outcome(kind, ours, theirs):
    if theirs.get("loglik") is None:
        return "R gave no fit"
    if pd.isna(ours.weight):
        return "not ranked, and the status says so"
    if kind == "smooth":
        fits = [theirs, *(other for other in theirs["others"] if other["reml"] <= theirs["reml"])]
        matches = [abs(ours.score - 2 * (fit["k"] - fit["loglik"])) <= 0.1 for fit in fits]
        return "AIC within 0.1" if matches[0] else "a better REML optimum" if any(matches) else "DIFFERS"
    gap = ours.loglik - theirs["loglik"]
    if gap >= -0.01:
        return "log-likelihood within 0.01" if gap <= 0.01 else "higher log-likelihood than R"
    return "LOWER" if ours.status == "ok" else "lower, with a boundary status"


def compare_kind(kind, sets, folder):
    folder.mkdir(parents=True, exist_ok=True)
    cases = [KINDS[kind](np.random.default_rng([len(kind), index]), index) for index in range(sets)]
    if not (folder / "answers.json").exists():
        for index, (frame, _) in enumerate(cases):
            frame.to_csv(folder / f"{index}.csv", index=False)
        (folder / "models.json").write_text(json.dumps([model for _, model in cases]))
        subprocess.run(["Rscript", PEER, folder], check=True)
    outcomes = Counter()
    answers = json.loads((folder / "answers.json").read_text())
    for index, ((frame, model), theirs) in enumerate(zip(cases, answers, strict=True)):
        ours = akaike.compare(frame, models={"m": model}, criterion="AIC", resamples=0).selection.iloc[0]
        outcomes[verdict := outcome(kind, ours, theirs)] += 1
        if verdict.startswith(("DIFFERS", "LOWER", "lower", "not ranked")):
            print(f"  set {index}, {model}: {verdict}; {ours.loglik:.3f} against {theirs['loglik']:.3f}")
    print(f"{kind}: " + "; ".join(f"{count} {verdict}" for verdict, count in outcomes.most_common()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(KINDS))
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--folder", type=Path, help="keeps the data and R's answers for another run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for kind in arguments.kinds:
            compare_kind(kind, arguments.sets, (arguments.folder or Path(scratch)) / kind)


if __name__ == "__main__":
    main()
