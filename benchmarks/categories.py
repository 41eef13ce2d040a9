"""Ordinal, multinomial, conditional and Cox models: agreement with R, speed, and calibration.

    python benchmarks/categories.py agreement|speed|checks|claims [--sets N] [--seed N] [--only KIND ...]

`agreement` and `speed` need Rscript, with ordinal, nnet and survival. Times are CPU times on one thread.
"""

import argparse
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from categories_cases import KINDS, family, formula, simulate

from akaike.analysis import Analysis
from akaike.conclusion import term_support
from akaike.config.load import settings_from_keywords
from akaike.ingest.frames import frame_from_dataframe

SLACK = 0.01
TERMS = ["x1", "x2", "x3", "f"]
SIZES = {"ordinal": (9, 500), "conditional": (7, 1000), "cox": (9, 500), "multinomial": (9, 500)}
SHAPE_CHECKS = {"ordinal": "proportional odds", "cox": "proportional hazards"}


def analysis(kind, data, terms=TERMS, more="", **keys):
    keys = {"all_subsets": formula(kind, terms) + more, "family": family(kind), "criterion": "AIC"} | keys
    settings = settings_from_keywords(keys)
    return Analysis(settings, frame_from_dataframe(data, settings), 1)


def in_r(jobs):
    """Each job is a kind, a table and some lists of terms. Gives the CPU time and the log-likelihoods."""
    with tempfile.TemporaryDirectory() as folder:
        rows = []
        for number, (kind, data, models) in enumerate(jobs):
            data.to_csv(file := Path(folder, f"{number}.csv"), index=False)
            rows += [(file, family(kind), formula(kind, terms)) for terms in models]
        listing = Path(folder, "jobs.tsv")
        pd.DataFrame(rows, columns=["file", "family", "formula"]).to_csv(listing, sep="\t", index=False)
        script = Path(__file__).parent / "peers" / "categories.R"
        printed = subprocess.run(["Rscript", script, listing], capture_output=True, text=True, check=True)
    seconds, *logliks = map(float, printed.stdout.split())
    return seconds, np.array(logliks)


def term_lists(candidates, indices):
    return [label.split(" + ") for label in candidates.term_labels(np.asarray(indices))]


def agreement(kind, rngs):
    """The global model and one other subset, on data from tiny and separated to large."""
    jobs, ours, troubles = [], [], []
    for rng in rngs:
        shape = {
            "strength": rng.choice([0.3, 1, 3]),
            "categories": rng.integers(3, 7),
            "size": rng.integers(2, 8),
        }
        data = simulate(kind, rng, rng.choice([30, 60, 150, 300]), **shape)
        fitted = analysis(kind, data)
        chosen = [len(fitted.candidates) - 1, rng.integers(len(fitted.candidates) - 1)]
        jobs.append((kind, data, term_lists(fitted.candidates, chosen)))
        ours += [*fitted.fits.loglik[chosen]]
        troubles += [*fitted.fits.trouble[chosen]]
    behind, is_plain = in_r(jobs)[1] - ours, np.array(troubles) == 0
    return (
        f"{len(ours)} fits; worse than R's: {np.sum(behind[is_plain] > SLACK)} with no status and "
        f"{np.sum(behind[~is_plain] > SLACK)} with one; better: {np.sum(behind < -SLACK)}; R failed: "
        f"{np.isnan(behind).sum()}; unconverged: {np.sum(np.array(troubles) & 1)}; largest shortfall "
        f"{np.nanmax(behind):.1e}"
    )


def speed(kind, rngs):
    """From the DataFrame to the ranking."""
    if kind not in SIZES:
        return None
    (count, units), times = SIZES[kind], []
    data, terms = simulate(kind, next(rngs), units, count, size=11), [f"x{j + 1}" for j in range(count)]
    for _ in range(4):  # the first also imports
        start = time.process_time()
        models = (fitted := analysis(kind, data, terms)).ranking.candidates
        times.append(time.process_time() - start)
    theirs, logliks = in_r([(kind, data, term_lists(fitted.candidates, range(models)))])
    ours, apart = np.median(times[1:]), np.abs(logliks - fitted.fits.loglik).max()
    return (
        f"{models} models, {len(data):,} rows: {ours:.3f} s against R's {theirs:.2f} s, {theirs / ours:.0f} "
        f"times as fast; log-likelihoods within {apart:.0e}"
    )


def checks(kind, rngs):
    """How often each check gives a note or fails, on sound models and on those with its fault."""
    names, fired = {"shape": SHAPE_CHECKS.get(family(kind))}, defaultdict(list)
    if family(kind) != "ordinal":
        names["groups"] = "independence"
    for rng in rngs:
        for fault in ["", *(fault for fault, name in names.items() if name)]:
            units, categories = (300, 4) if fault else (rng.choice([60, 150, 400]), rng.integers(3, 7))
            data = simulate(kind, rng, units, categories=categories, fault=fault)
            keys = {"repairs": False, "keep": TERMS[:2]}
            if family(kind) == "ordinal":
                keys["sampling"] = {"groups": []}
            found = {item.check: item.status for item in analysis(kind, data, **keys).checks.items}
            for name in filter(None, [names[fault]] if fault else names.values()):
                fired[f"{name}, {'faulty' if fault else 'sound'}"].append(found.get(name, "pass") != "pass")
    return "; ".join(f"{name} {np.mean(own):.1%}" for name, own in sorted(fired.items()))


def claims(kind, rngs):
    """How often x3, which does nothing on average, is supported and its global interval errs; and power.

    Sites are alike, or their slopes differ, or they differ in size too, or x3 is measured once a site.
    """
    resamples = 0 if family(kind) == "ordinal" else 200  # mixed replicates are slow, so p-values decide
    tallies = defaultdict(lambda: defaultdict(list))
    for rng in rngs:
        for fault in ["", "slopes", "unequal", "between"][: 3 if kind == "conditional" else 4]:
            data = simulate(kind, rng, 200, fault=fault)
            fitted = analysis(kind, data, TERMS[:3], keep=TERMS[1:2], criterion="auto", resamples=resamples)
            effect = next(e for e in (fitted.repaired or fitted).averaging.effects if e.predictor == "x3")
            tally = tallies[fault or "sound"]
            tally["x3 supported"].append(fitted.supported.get("x3", False))
            tally["interval misses"].append(not effect.global_lower <= 0 <= effect.global_upper)
            tally["repaired"].append(bool(fitted.search.adopted))
            if not fault:
                tally["x1 supported"].append(fitted.supported.get("x1", False))
                tally["x1 as written"].append(term_support(fitted.ranking, fitted.noise)["x1"].is_supported)
    return f"\n{'':13}".join(
        f"{fault}: " + "; ".join(f"{name} {np.mean(own):.1%}" for name, own in tally.items())
        for fault, tally in tallies.items()
    )


def main():
    studies = {study.__name__: study for study in (agreement, speed, checks, claims)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--sets", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=KINDS, default=KINDS)
    given = parser.parse_args()
    for kind in given.only:
        rngs = (np.random.default_rng([given.seed, KINDS.index(kind), one]) for one in range(given.sets))
        if result := studies[given.study](kind, rngs):
            print(f"{kind:12} {result}", flush=True)


if __name__ == "__main__":
    main()
