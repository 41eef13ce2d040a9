"""All subsets of correlated models against a loop of nlme's, phylolm's or glmmTMB's fits, on one thread.

Usage: python benchmarks/correlation.py speed [--only WORD]
       python benchmarks/correlation.py agreement [--sets 3] [--first-seed 0] [--only WORD] [--keep FOLDER]
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from correlation_cases import AGREEMENT, SPEED

import akaike

SAME = 0.005  # in log-likelihood


def ours(case, folder):
    """Writes the case to the folder, and gives its ranking and the CPU time that this took."""
    folder.mkdir(parents=True, exist_ok=True)
    case.data.round(5).to_csv(folder / "data.csv", index=False)
    data = pd.read_csv(folder / "data.csv")
    formula = f"y ~ {' + '.join(data.filter(regex='^x'))}{case.extra}"
    settings = {
        "all_subsets": formula,
        "correlation": case.correlation,
        "family": case.family,
        **case.settings,
    }
    (folder / "settings.json").write_text(json.dumps(settings) + "\n")
    if case.tree:
        (folder / "tree.nwk").write_text(case.tree + "\n")
        settings["tree"] = str(folder / "tree.nwk")
    start = time.process_time()
    selection = akaike.compare(
        data, **settings, criterion="AICc", repairs=False, resamples=0, threads=1
    ).selection
    seconds = time.process_time() - start
    (folder / "job.txt").write_text("\n".join([case.peer, *selection.terms, ""]))
    return selection, seconds


def theirs(folders):
    script = Path(__file__).parent / "peers" / "correlation.R"
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    subprocess.run(["Rscript", script, *folders], check=True, env=os.environ | threads)
    return [pd.read_csv(folder / "answers.csv") for folder in folders]


def speed(name, root):
    case = SPEED[name](np.random.default_rng(1))
    ours(case, root)  # R's packages are loaded before its clock starts, and so are ours
    selection, seconds = ours(case, root)
    (answers,) = theirs([root])
    gains, peer = selection.loglik - answers.loglik, answers.seconds.sum()
    print(
        f"{name}: {len(selection)} models, {len(case.data)} rows, {seconds:.3f} s against {peer:.1f} s, "
        f"{peer / seconds:.0f} times as fast; log-likelihoods {gains.min():+.4f} to {gains.max():+.4f}"
    )


def agreement(names, seeds, root):
    jobs = [
        (name, seed, root / (name if len(seeds) == 1 else f"{name}-{seed}"))
        for name in names
        for seed in seeds
    ]
    found = [
        ours(AGREEMENT[name](np.random.default_rng([seed, len(name)])), at)[0] for name, seed, at in jobs
    ]
    rows = pd.concat(
        pd.DataFrame({"case": name, "gain": own.loglik.where(own.weight.notna(), -np.inf) - answers.loglik})
        for (name, _, _), own, answers in zip(jobs, found, theirs([at for *_, at in jobs]), strict=True)
    )
    counts = {
        "same": lambda gain: (gain.abs() <= SAME).sum(),
        "ours higher": lambda gain: (gain > SAME).sum(),
        "ours lower": lambda gain: (gain < -SAME).sum(),
        "R failed": lambda gain: gain.isna().sum(),
    }
    print(rows.groupby("case", sort=False).gain.agg(**counts, least="min", most="max").round(4).to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", choices=["speed", "agreement"])
    parser.add_argument("--sets", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="")
    parser.add_argument("--keep", type=Path, help="where to leave the data and R's answers")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = given.keep or Path(scratch)
        if given.study == "agreement":
            seeds = range(given.first_seed, given.first_seed + given.sets)
            agreement([name for name in AGREEMENT if given.only in name], seeds, root)
        for name in SPEED if given.study == "speed" else ():
            if given.only in name:
                speed(name, root)


if __name__ == "__main__":
    main()
