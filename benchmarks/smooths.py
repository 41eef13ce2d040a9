"""Smooths by a factor, cycles, surfaces and tensor products against mgcv: AIC, and CPU time on one thread.

    python benchmarks/smooths.py [--sets N] [--seed N] [--rows N] [--only FORM ...]

Both times cover building the bases and fitting. Where the AICs differ by over 0.1, mgcv works out its own
REML score at akaike's smoothing parameters, and `reml_gain` is how much better that is than its optimum.
`first_order_only` says that mgcv left out a part of its correction to the df, as it may when its model matrix
is singular. `strict_gap` is the gap once it is made to keep that part, and its tolerance is 1e-9.
"""

import argparse
import io
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import akaike
from akaike.boundary.space import lay_out_one
from akaike.design.groupings import deviation

# Smooths are in the order in which akaike takes them, since mgcv's corrected df depends a little on it.
FORMS = {
    "by a factor": ("f + s(x, by = f)", lambda d: np.sin((2 + 2 * d.level) * d.x) + 0.3 * d.level),
    "common and by": ("f + s(x) + s(x, by = f, k = 6)", lambda d: np.sin(5 * d.x) + d.level * d.x**2),
    "by a number": ("s(x) + s(x, by = w)", lambda d: np.sin(4 * d.x) + 0.5 * d.w * np.cos(5 * d.x)),
    "cubic": ("s(x, bs = 'cr') + s(z, bs = 'cr')", lambda d: np.sin(6 * d.x) + d.z),
    "cyclic": ("x + s(month, bs = 'cc', k = 8)", lambda d: d.x + np.cos(np.pi * d.month / 6)),
    "surface": ("s(x, z)", lambda d: 2 * np.exp(-8 * ((d.x - 0.4) ** 2 + (d.z - 0.6) ** 2))),
    "tensor": ("te(x, z)", lambda d: np.sin(4 * d.x) * (1 + d.z**2)),
    "interaction": ("s(x) + s(z) + ti(x, z)", lambda d: np.sin(5 * d.x) + np.cos(4 * d.x * d.z)),
    "cyclic tensor": ("te(month, x, bs = c('cc', 'tp'))", lambda d: np.cos(np.pi * d.month / 6 + 2 * d.x)),
    "tensor by": ("f + te(x, z, by = f, k = 4)", lambda d: np.sin(3 * d.x + d.level * d.z)),
}
RESPONSES = {
    "gaussian": lambda rng, eta: rng.normal(eta, 0.6),
    "poisson": lambda rng, eta: rng.poisson(np.exp(0.5 + 0.7 * eta)),
    "binomial": lambda rng, eta: rng.binomial(1, 1 / (1 + np.exp(1.5 * (eta.mean() - eta)))),
    "negbin": lambda rng, eta: rng.poisson(np.exp(1 + 0.7 * eta) * rng.gamma(3, 1 / 3, len(eta))),
}


def simulated(rng, form, family, rows):
    data = pd.DataFrame(
        {
            "x": rng.uniform(size=rows),
            "z": rng.beta(2, 2, rows),
            "w": rng.normal(1, 1, rows),
            "month": rng.integers(1, 13, rows),
            "level": rng.integers(3, size=rows),
        }
    )
    eta = rng.choice([0.3, 1.0, 1.0]) * FORMS[form][1](data).to_numpy()
    return data.assign(f=np.array([*"abc"])[data.level], y=RESPONSES[family](rng, eta))


def penalty_traces(model):
    """For each penalty S, times the scale, tr((X'X)⁻¹ S)."""
    blueprint, parameters = model.blueprint, model.fit.parameters[0]
    design = blueprint.mean
    traces = np.concatenate(
        [
            basis.penalties
            @ np.sum(np.linalg.pinv(basis.columns(design.table) @ basis.rotation) ** 2, axis=1)
            for basis in design.splines.values()
        ]
    )
    scale = 1.0
    if blueprint.family.is_scaled:  # REML's estimate, which the fit does not keep
        scale = np.sum((blueprint.response.y - model.fitted) ** 2) / model.residual_df
    return scale * traces / (design.unit * deviation(parameters[blueprint.slices.smooth]) + 1e-12) ** 2


def ours(data, formula, family):
    result = akaike.compare(
        data, models={"m": formula}, family=family, criterion="AIC", resamples=0, threads=1
    )
    candidates, start = result._analysis.candidates, time.process_time()
    space = lay_out_one(candidates.specs[0], candidates.table)
    model = space.fit_model(space.every_term)
    seconds, row = time.process_time() - start, result.selection.iloc[0]
    traces = " ".join(map(str, penalty_traces(model)))
    return {
        "aic": row.score,
        "loglik": row.loglik,
        "status": row.status,
        "seconds": seconds,
        "traces": traces,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", type=int, help="by default from 150 to 600")
    parser.add_argument("--only", nargs="+", choices=FORMS, default=[*FORMS])
    options = parser.parse_args()
    rng, cases = np.random.default_rng(options.seed), []
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for i in range(options.sets):
            form = options.only[i % len(options.only)]
            family = [*RESPONSES][(i % len(options.only) + i // len(options.only)) % len(RESPONSES)]
            data = simulated(rng, form, family, options.rows or rng.integers(150, 601))
            data.to_csv(Path(folder, f"{i}.csv"), index=False)
            case = {"form": form, "family": family, "formula": f"y ~ {FORMS[form][0]}", "rows": len(data)}
            cases.append(case | ours(data, case["formula"], family))
        table = pd.DataFrame(cases)
        table.to_csv(Path(folder, "cases.csv"), index=False)
        command = ["Rscript", Path(__file__).parent / "peers" / "smooths.R", folder]
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        output = subprocess.check_output(command, text=True, env=one_thread)
    report(table.join(pd.read_csv(io.StringIO(output))))


def report(table):
    table["gap"], table["loglik_gap"] = table.aic - table.their_aic, table.loglik - table.their_loglik
    summary = table.groupby("form", sort=False).agg(
        sets=("gap", "size"),
        lowest=("gap", "min"),
        highest=("gap", "max"),
        seconds=("seconds", "sum"),
        mgcv=("their_seconds", "sum"),
    )
    summary.loc["all"] = [len(table), table.gap.min(), table.gap.max(), *summary[["seconds", "mgcv"]].sum()]
    print(summary.assign(times_faster=summary.mgcv / summary.seconds).round(3))
    shown = [
        "form",
        "family",
        "rows",
        "status",
        "gap",
        "loglik_gap",
        "reml_gain",
        "strict_gap",
        "first_order_only",
    ]
    table["strict_gap"] = table.aic - table.strict_aic
    print(table.loc[~(table.gap.abs() <= 0.1), shown].round(4).to_string())
    is_unexplained = ~(table.gap <= 0.1) & (table.status == "ok") & ~(table.reml_gain > 0.01)
    print(
        f"Worse by over 0.1, with no status or better REML score: {is_unexplained.sum()} of {len(table)}; "
        f"and than mgcv's strict fit too: {(is_unexplained & ~(table.strict_gap <= 0.1)).sum()}"
    )


if __name__ == "__main__":
    main()
