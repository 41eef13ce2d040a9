"""Fits seeded simulated data sets here and in R, and counts the disagreements.

Usage: python benchmarks/agreement.py [KIND ...] [--sets 200] [--seed 0] [--folder DIR] [--speed]

With --speed, it compares the CPU time of all subsets of some families with that of a loop of glmmTMB.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import Counter
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from responses import draw
from scipy.optimize import brentq
from scipy.special import expit, gammaln, softmax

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


def draw_unusual(rng, family, eta):
    """The families that `draw` lacks."""
    if family == "compois":
        counts, power = np.arange(400), rng.choice([0.5, 1, 2, 6])

        def chances(theta):
            return softmax(counts * theta - power * gammaln(counts + 1))

        thetas = (
            brentq(lambda theta, m=m: chances(theta) @ counts - m, -30, 40) for m in np.exp(eta.clip(max=4))
        )
        return np.array([rng.choice(counts, p=chances(theta)) for theta in thetas])
    if family == "ordbeta":
        latent = eta + rng.logistic(size=len(eta))
        return np.where(latent < rng.uniform(-3, -1), 0, np.where(latent > 3, 1, draw(rng, "beta", eta)))
    if family == "lognormal":
        return np.exp(eta + 0.7 * rng.normal(size=len(eta)))
    y = draw(rng, family.removeprefix("truncated_"), eta)
    while family.startswith("truncated") and (zero := y == 0).any():
        y[zero] = draw(rng, family.removeprefix("truncated_"), eta[zero])
    return y


def family_set(families, key, rng, index):
    """A third are mixed models. `key` is a further setting: a hurdle, a dispersion formula or weights."""
    family, g = families[index % len(families)], grouped_rows(rng, groups := rng.choice([8, 15]))
    is_mixed, (x, z) = index // len(families) % 3 == 0, rng.normal(size=(2, len(g)))
    eta = 0.5 * x - 0.2 * z + rng.uniform(0, 1) + 0.5 * is_mixed * rng.normal(size=groups)[g]
    frame = pd.DataFrame({"g": g, "x": 500 + 150 * x, "z": 0.01 * z, "f": rng.choice(["a", "b"], len(g))})
    frame["y"], frame["w"] = draw_unusual(rng, family, eta), rng.gamma(3, 0.5, len(g))
    model = {"formula": "y ~ x + z" + " + (1 | g)" * is_mixed, "family": family}
    if key == "hurdle":
        frame.loc[(rng.random(len(g)) < expit(0.7 * z - 1)) | (frame.index == 0), "y"] = 0
    if key == "dispersion":
        frame["y"] = np.where(frame.f == "a", frame.y, draw_unusual(rng, family, eta))
    if key:
        model[key] = "w" if key == "weights" else str(rng.choice(["~ f", "~ z", "~ x + f"]))
    return frame, model


def sparse_set(rng, index):
    family, g = ("binomial", "poisson")[index % 2], np.repeat(np.arange(groups := 120), rng.choice([2, 3, 6]))
    x = rng.normal(size=len(g))
    eta = 0.7 * x + rng.uniform(-2, 0) + rng.choice([1, 2, 3]) * rng.normal(size=groups)[g]
    frame = pd.DataFrame({"g": g, "x": x, "y": draw(rng, family, eta)})
    return frame, {"formula": "y ~ x + (1 | g)", "family": family, "integration": "quadrature"}


SHAPED = ("gaussian", "gamma", "negbin", "negbin1", "beta", "tweedie")
KINDS = {
    "mixed": mixed_set,
    "smooth": smooth_set,
    "zeros": zeros_set,
    "quadrature": sparse_set,
    "compois": partial(family_set, ["compois"], None),
    "truncated": partial(family_set, ["truncated_poisson", "truncated_negbin"], None),
    "ordbeta": partial(family_set, ["ordbeta"], None),
    "hurdle": partial(family_set, ["gamma", "lognormal", "beta"], "hurdle"),
    "dispersion": partial(family_set, SHAPED, "dispersion"),
    "weights": partial(family_set, [*SHAPED, "poisson"], "weights"),
}
TIMED = {
    "compois": {},
    "truncated_poisson": {},
    "truncated_negbin": {},
    "ordbeta": {},
    "gamma": {"hurdle": "~ x1"},
    "beta": {"hurdle": "~ x1"},
    "negbin": {"dispersion": "~ x1"},
}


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


def answers_of(cases, folder):
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "answers.json").exists():
        for index, (frame, _) in enumerate(cases):
            frame.to_csv(folder / f"{index}.csv", index=False)
        (folder / "models.json").write_text(json.dumps([model for _, model in cases]))
        subprocess.run(["Rscript", PEER, folder], check=True)
    return json.loads((folder / "answers.json").read_text())


def time_family(family, seed, folder):
    """16 subsets of 300 rows, without and with a random intercept."""
    rng, names = np.random.default_rng(seed), ["x1", "x2", "x3", "x4"]
    frame = pd.DataFrame(rng.normal(size=(300, 4)), columns=names).assign(g=np.arange(300) % 20)
    eta = (0.7 + 0.35 * frame.x1 - 0.25 * frame.x2 + rng.normal(0, 0.4, 20)[frame.g]).to_numpy()
    frame["y"] = draw_unusual(rng, family, eta) * (rng.random(300) > 0.3 * ("hurdle" in TIMED[family]))
    settings = {"family": family, **TIMED[family]}
    for rest in ("1", "(1 | g)"):
        subsets = [held for size in range(5) for held in combinations(names, size)]
        cases = [(frame, {"formula": f"y ~ {' + '.join([*held, rest])}", **settings}) for held in subsets]
        theirs = sum(answer["seconds"] for answer in answers_of(cases, folder / str(len(rest))))
        for _ in range(2):  # the first loads the code
            start = time.process_time()
            result = akaike.compare(
                frame,
                all_subsets=cases[-1][1]["formula"],
                criterion="AICc",
                resamples=0,
                threads=1,
                **settings,
            )
            _ = result.selection
            ours = time.process_time() - start
        print(f"{settings}, {rest}: glmmTMB {theirs:.2f} s, ours {ours:.3f} s, ratio {theirs / ours:.0f}")


def compare_kind(kind, sets, seed, folder):
    cases = [
        KINDS[kind](np.random.default_rng([len(kind) + 100 * seed, index]), index) for index in range(sets)
    ]
    outcomes = Counter()
    for index, ((frame, model), theirs) in enumerate(zip(cases, answers_of(cases, folder), strict=True)):
        models = {"m": {"integration": "laplace"} | model}
        ours = akaike.compare(frame, models=models, criterion="AIC", resamples=0).selection.iloc[0]
        outcomes[verdict := outcome(kind, ours, theirs)] += 1
        if verdict.startswith(("DIFFERS", "LOWER", "lower", "not ranked")):
            print(f"  set {index}, {model}: {verdict}; {ours.loglik:.3f} against {theirs['loglik']:.3f}")
    print(f"{kind}: " + "; ".join(f"{count} {verdict}" for verdict, count in outcomes.most_common()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--folder", type=Path, help="keeps the data and R's answers for another run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for kind in arguments.kinds or (TIMED if arguments.speed else KINDS):
            folder = (arguments.folder or Path(scratch)) / (kind + "-speed" * arguments.speed)
            if arguments.speed:
                time_family(kind, arguments.seed, folder)
            else:
                compare_kind(kind, arguments.sets, arguments.seed, folder)


if __name__ == "__main__":
    main()
