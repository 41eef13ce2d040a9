"""Runs akaike and its R peer side by side, checks that they agree, and prints ratios and peak memory.

Usage: python benchmarks/speed.py [NAME ...] [--seed N]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from conclusions import SOUND, sound_data
from workloads import COMPARISONS, ENUMERATION, MIXED_RUNS, RESAMPLED, RUNS, SPECIES, Workload

import akaike
from akaike.config.load import load_config
from akaike.workflow.planning.plan import Plan

HERE = Path(__file__).parent.resolve()
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
AGREEMENT = 0.01  # in Akaike weight; R's Gamma likelihood and lme4's are approximations
LEFT_OUT = "left out, since it would take"


def measure(*command, folder):
    """A command's wall time and its largest process's peak memory, with any JSON that it prints."""
    launcher = [sys.executable, "-S", HERE / "stopwatch.py", *map(str, command)]
    run = subprocess.run(launcher, cwd=folder, env=os.environ | ONE_THREAD, capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"{command[:2]} failed:\n{run.stdout}{run.stderr}")
    printed, _, measured = run.stdout.rstrip().rpartition("\n")
    return json.loads(measured) | (json.loads(printed) if printed.startswith("{") else {})


def medians(repeats, *measurements):
    """Takes turns, so that a slow spell of the machine falls on all alike."""
    rounds = [[measurement() for measurement in measurements] for _ in range(repeats)]
    return [
        sorted(results, key=lambda r: r["seconds"])[repeats // 2] for results in zip(*rounds, strict=True)
    ]


def row(title, peer, theirs, ours, target):
    if (
        "weights" in theirs
        and "weights" in ours
        and not np.allclose(ours["weights"], theirs["weights"], atol=AGREEMENT, rtol=0)
    ):
        sys.exit(f"{title}: the weights differ.\nakaike: {ours['weights']}\n{peer}: {theirs['weights']}")
    ratio = theirs["seconds"] / ours["seconds"]
    cells = [title, peer, f"{theirs['seconds']:.3g}", f"{ours['seconds']:.3g}", f"{ratio:.3g}"]
    cells += [
        f"{target:.3g}" + " (missed)" * (ratio < target),
        f"{theirs['megabytes']:.0f}",
        f"{ours['megabytes']:.0f}",
    ]
    print("|", " | ".join(cells), "|", flush=True)


def our_compare(work, folder, repeats, **settings):
    return measure(
        sys.executable,
        HERE / "timed_compare.py",
        "data.csv",
        json.dumps(work.settings() | settings),
        repeats,
        folder=folder,
    )


def their_compare(work, peer, folder, *flags):
    arguments = "data.csv", peer, work.family, work.formula(), work.zero_inflation
    return measure("Rscript", HERE / "peers" / "compare.R", *arguments, *flags, folder=folder)


def comparison(work, seed, folder):
    work.data(seed).to_csv(folder / "data.csv", index=False)
    results = {peer: their_compare(work, peer, folder) for peer in work.peers}
    peer = min(results, key=lambda name: results[name]["seconds"])
    row(work.title, f"dredge, {peer}", results[peer], our_compare(work, folder, 5), work.target)


def enumeration(seed, folder):
    ENUMERATION.data(seed).to_csv(folder / "data.csv", index=False)
    theirs = their_compare(ENUMERATION, "BMS", folder)
    theirs["seconds"] *= 2**ENUMERATION.predictors / theirs["models"]
    row(
        ENUMERATION.title,
        "BMS, at its rate on 2^18",
        theirs,
        our_compare(ENUMERATION, folder, 1),
        ENUMERATION.target,
    )


def our_run(folder, datasets, *flags):
    (folder / "config.yaml").write_text(yaml.safe_dump({"datasets": datasets}))
    return measure("akaike", "run", "config.yaml", *flags, folder=folder)


def fresh_run(folder, dataset):
    shutil.rmtree(folder / "results", ignore_errors=True)
    return our_run(folder, {"bench": dataset})


def leading_weights(folder):
    return pd.read_csv(min((folder / "results").rglob("selection.csv"))).weight.head(10).tolist()


def dataset_of(work):
    return {"data": "data.csv", "all_subsets": work.formula(), "family": work.family, "criterion": "AICc"}


def whole_run(work, seed, folder, species=0):
    responses = [f"sp{number:02}" for number in range(species)] or ["y"]
    work.data(seed, responses).to_csv(folder / "data.csv", index=False)
    script = "Rscript", HERE / "peers" / "run.R", "data.csv", work.family, os.cpu_count()
    fan_out = {"all_subsets": work.formula("response"), "responses": responses} if species else {}
    theirs, ours = medians(
        5 if work.predictors < 5 else 1,
        partial(measure, *script, *map(work.formula, responses), folder=folder),
        partial(fresh_run, folder, dataset_of(work) | fan_out | {"pdf": False}),
    )
    ours["weights"] = leading_weights(folder)
    row(work.title, "dredge, rmarkdown", theirs, ours, work.target)


def default_run(work, folder, **settings):
    """With both reports, and every default. Stops if an analysis was left out for its cost."""
    dataset = {key: value for key, value in work.settings().items() if key != "criterion"}
    measured = fresh_run(folder, {"data": "data.csv"} | dataset | settings)
    if LEFT_OUT in (folder / "results" / "bench" / "report.html").read_text():
        sys.exit(f"{work.title}: an analysis was left out.")
    return measured


def against_dredge(work, seed, folder):
    work.data(seed).to_csv(folder / "data.csv", index=False)
    (ours,) = medians(3, partial(default_run, work, folder))
    ours["weights"] = leading_weights(folder)
    row(work.title, "dredge, lme4", their_compare(work, "lme4", folder, "bare"), ours, work.target)


def resampling_share(work, seed, folder):
    work.data(seed).to_csv(folder / "data.csv", index=False)
    runs = (partial(default_run, work, folder, resamples=count) for count in (0, "auto"))
    row(f"The whole default run, {work.title}", "ours with `resamples: 0`", *medians(3, *runs), work.target)


def search_share(seed, folder):
    """The mean search of ten sound sets, in the design where it is slowest, beside the whole run of one."""
    found = []
    for is_mixed, family in SOUND:
        seconds = []
        for own in range(seed, seed + 11):
            frame, settings = sound_data(family, is_mixed, own)
            result = akaike.compare(frame, threads=1, **settings)
            _, start = result.selection, time.perf_counter()
            _ = result.repairs
            seconds.append(time.perf_counter() - start)
        found.append((sum(seconds[1:]) / 10, frame, settings))  # the first pays for imports
    seconds, frame, settings = max(found, key=lambda design: design[0])
    frame.to_csv(folder / "data.csv", index=False)
    run = fresh_run(folder, {"data": "data.csv", "pdf": False} | settings)
    row("The search for repairs, on sound data", "our whole run", run, run | {"seconds": seconds}, 6)


def nothing_to_do(seed, folder):
    RUNS["run-8"].data(seed).to_csv(folder / "data.csv", index=False)
    dataset = dataset_of(RUNS["run-8"])
    _, one = (our_run(folder, {"d0": dataset}) for _ in range(2))
    version = measure("snakemake", "--version", folder=folder)
    row("`akaike run` with nothing to do", "`snakemake --version`", version, one, 0.5)
    # The other datasets get copies of the first one's results, under their own keys.
    datasets = {f"d{number}": dataset for number in range(500)}
    (folder / "config.yaml").write_text(yaml.safe_dump({"datasets": datasets}))
    for planned in list(
        Plan(load_config(folder / "config.yaml"), folder / "results", None).datasets.values()
    )[1:]:
        record = Path(shutil.copytree(folder / "results" / "d0", planned.folder), "provenance.json")
        record.write_text(json.dumps(json.loads(record.read_text()) | {"key": planned.keys["report"]}))
    _, many = (our_run(folder, datasets) for _ in range(2))
    row("The same with 500 datasets", "ours with one", one, many, 0.2)


def ingest(seed, folder):
    rng = np.random.default_rng(seed)
    forms = {
        "": "",
        "R": ", from `write.csv`, with gaps",
        "breaks": ", with line breaks",
        "uneven": ", uneven rows",
    }
    for form, words in forms.items():
        rows = 1_000_000
        frame = pd.DataFrame(
            rng.normal(size=(rows, 26)).round(4), columns=["y", *(f"x{j}" for j in range(25))]
        )
        frame["count"] = rng.poisson(4, rows)
        frame[["habitat", "soil"]] = rng.choice(["bog", "fen", "heath", "wood"], (rows, 2))
        frame["notes"] = rng.choice(["", "wet", "two\nlines, here" if form == "breaks" else "dry"], rows)
        if form == "R":
            frame[["x1", "x2", "x3"]] = frame[["x1", "x2", "x3"]].mask(rng.random((rows, 3)) < 0.01)
            frame.to_csv(folder / "plain.csv", index=False)
            measure("Rscript", "-e", "write.csv(read.csv('plain.csv'), 'data.csv')", folder=folder)
        else:
            text = frame.to_csv(index=False)
            (folder / "data.csv").write_text(text.replace(",\n", "\n") if form == "uneven" else text)
        (folder / "config.yaml").write_text(
            "datasets: {bench: {data: data.csv, models: {all: y ~ . - notes}}}"
        )
        read = partial(measure, sys.executable, HERE / "timed_ingest.py", folder=folder)
        theirs, ours = medians(3, partial(read, "pandas"), partial(read, "akaike"))
        title = f"Ingest, {rows:,} rows by 30 columns" + words
        row(title, "`pandas.read_csv`", theirs, ours, 1 / 3)


def growth(seed, folder):
    """Time should grow no faster than rows times models. Kept terms give fewer models of the same width."""

    def timed(rows, kept):
        work = Workload("", "poisson", rows, 15, 0)
        work.data(seed).to_csv(folder / "data.csv", index=False)
        return our_compare(work, folder, 3, keep=[f"x{15 - j}" for j in range(kept)])

    base = timed(500, 3)
    for factor, what, larger in ((10, "rows", timed(5000, 3)), (8, "models", timed(500, 0))):
        scaled = {"seconds": base["seconds"] * factor, "megabytes": base["megabytes"]}
        row(
            f"4,096 Poisson models of 500 rows, {factor} times the {what}",
            f"ours, times {factor}",
            scaled,
            larger,
            1,
        )


BENCHMARKS = {
    **{name: partial(comparison, work) for name, work in COMPARISONS.items()},
    "enumeration": enumeration,
    "growth": growth,
    "ingest": ingest,
    **{name: partial(whole_run, work) for name, work in RUNS.items()},
    "species": partial(whole_run, SPECIES, species=50),
    **{name: partial(against_dredge, work) for name, work in MIXED_RUNS.items()},
    **{name: partial(resampling_share, work) for name, work in RESAMPLED.items()},
    "search": search_share,
    "nothing": nothing_to_do,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(BENCHMARKS), help=", ".join(BENCHMARKS))
    parser.add_argument("--seed", type=int, default=1, help="another seed gives data that nobody tuned to")
    arguments = parser.parse_args()
    print("| Work | Peer | Peer, s | Ours, s | Ratio | Target | Peer, MB | Ours, MB |\n" + "|---" * 8 + "|")
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as folder:
            BENCHMARKS[name](arguments.seed, Path(folder))


if __name__ == "__main__":
    main()
