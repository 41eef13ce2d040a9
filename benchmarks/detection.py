"""Occupancy and N-mixture models against unmarked, in CPU time on one thread.

Usage: python benchmarks/detection.py speed [--sample 16]
       python benchmarks/detection.py agreement [--sets 200] [--sample 3] [--first-seed 0]

unmarked fits a random sample of each set's models. For speed, its time is scaled up to all of them.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from detection_surveys import KINDS, settings_for, survey, varied_survey

import akaike
from akaike.errors import AkaikeError

HERE = Path(__file__).parent
ONE_THREAD = os.environ | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
SAME = 0.01  # in log-likelihood
USUAL = {
    "sites": 300,
    "visits": 4,
    "state": 0.5,
    "chance": 0.4,
    "on_state": [0.8, -0.5, 0, 0],
    "on_detection": [0.6, -0.3, 0, 0],
}
WORKLOADS = {
    "occupancy": ("occupancy", {}),
    "n_mixture": ("n_mixture", {"state": 2.5, "on_state": [0.5, -0.3, 0], "on_detection": [0.5, 0]}),
    "2,000 sites": ("occupancy", {"sites": 2000}),
    "14 visits": ("occupancy", {"sites": 100, "visits": 14, "chance": 0.15}),
    "50 sites": ("occupancy", {"sites": 50}),
    "dynamic": ("dynamic", {"sites": 200, "visits": 3, "seasons": 5, "on_detection": [0.6, 0]}),
}


def ranking(data, settings):
    return akaike.compare(data, **settings, criterion="AICc", resamples=0, repairs=False).selection


def write_job(folder, data, kind, settings, labels):
    def formula(label, part):
        terms = (term.rpartition(": ") for term in label.split(" + "))
        return " + ".join(name for own, _, name in terms if own == part) or "1"

    folder.mkdir()
    data.to_csv(folder / "data.csv", index=False)
    parts = {"state": "", "colonisation": "colonisation", "detection": "detection"}
    models = pd.DataFrame({name: [formula(label, part) for label in labels] for name, part in parts.items()})
    mixture = "NB" if "abundance" in settings else "ZIP" if "zero_inflation" in settings else "P"
    models.assign(kind=kind, mixture=mixture).to_csv(folder / "models.csv", index=False)


def unmarked(folders):
    subprocess.run(["Rscript", HERE / "peers" / "detection.R", *folders], check=True, env=ONE_THREAD)
    return [pd.read_csv(folder / "answers.csv") for folder in folders]


def default_run(folder, settings):
    """CPU seconds of the command, with its test of fit, resampling and reports."""
    keys = {key: value for key, value in settings.items() if key != "threads"}
    (folder / "config.yaml").write_text(json.dumps({"datasets": {"survey": {"data": "data.csv", **keys}}}))
    run = [sys.executable, "-m", "akaike", "run", "config.yaml", "--cores", "1"]
    said = subprocess.check_output([sys.executable, HERE / "stopwatch.py", *run], cwd=folder, env=ONE_THREAD)
    return json.loads(said.splitlines()[-1])["cpu"]


def speed(name, root, arguments):
    (kind, changes), folder = WORKLOADS[name], root / name
    data = survey(np.random.default_rng(arguments.first_seed), kind, **USUAL | changes)
    settings, times = settings_for(kind, data), []
    for _ in range(6):  # the first loads the modules, as R's packages are loaded before its clock starts
        start = time.process_time()
        selection = ranking(data, settings)
        times.append(time.process_time() - start)
    seconds = np.median(times[1:])
    chosen = selection.sample(min(arguments.sample, len(selection)), random_state=0)
    # The first model is fitted twice, and timed only the second time.
    write_job(folder, data, kind, settings, [chosen.terms.iloc[0], *chosen.terms])
    answers = unmarked([folder])[0][1:]
    peer, gains = answers.seconds.mean() * len(selection), chosen.loglik.to_numpy() - answers.loglik
    print(
        f"{name}: {len(selection)} models in {seconds:.3f} s, against {peer:.1f} s (from {len(chosen)} of "
        f"them): {peer / seconds:.0f} times as fast. Log-likelihoods {gains.min():+.4f} to "
        f"{gains.max():+.4f}. The default run takes {default_run(folder, settings):.1f} s."
    )


def agreement(kind, root, arguments):
    ours, folders, refused = [], [], []
    for seed in count(arguments.first_seed):
        if len(folders) == arguments.sets:
            break
        data, settings = varied_survey(np.random.default_rng([seed, KINDS.index(kind)]), kind)
        try:
            selection = ranking(data, settings)
        except AkaikeError as error:
            refused.append(f"Seed {seed}, with {data.y.sum()} detections, was refused: {error}")
            continue
        others = selection.drop(whole := selection.k.idxmax()).sample(arguments.sample - 1, random_state=seed)
        ours.append(pd.concat([selection.loc[[whole]], others], ignore_index=True).assign(seed=seed))
        folders.append(root / f"{kind}-{seed}")
        write_job(folders[-1], data, kind, settings, ours[-1].terms)
    fits = pd.concat(ours, ignore_index=True)
    theirs = pd.concat(unmarked(folders), ignore_index=True).loglik
    fits["gain"] = fits.loglik.fillna(-np.inf) - theirs
    lower = fits[fits.gain < -SAME]
    print(
        f"{kind}: {len(folders)} sets, {len(fits)} fits, {(fits.status != 'ok').sum()} with a status. Same "
        f"{(fits.gain.abs() <= SAME).sum()}, ours higher {(fits.gain > SAME).sum()}, unmarked failed "
        f"{theirs.isna().sum()}, ours lower {len(lower)}, of which without a status "
        f"{(lower.status == 'ok').sum()}."
    )
    print(*refused, sep="\n")
    if len(lower):
        print(lower[["seed", "terms", "gain", "status"]].to_string(index=False))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["speed", "agreement"])
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--sample", type=int)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", choices=[*WORKLOADS])
    arguments = parser.parse_args()
    study, kinds, sample = (speed, WORKLOADS, 16) if arguments.study == "speed" else (agreement, KINDS, 3)
    arguments.sample = arguments.sample or sample
    with tempfile.TemporaryDirectory() as root:
        for kind in kinds:
            if arguments.only in (None, kind):
                study(kind, Path(root), arguments)


if __name__ == "__main__":
    main()
