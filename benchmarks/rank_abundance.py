"""How often a rank-abundance verdict is one that another sample of the same community would not repeat.

    python benchmarks/rank_abundance.py [--sets N] [--seed N]

None of the five models is exactly true of sampled species, so the right answer for each kind of community
is the model that ranks first most often. A clear win by any other is a false one.
"""

import argparse

import numpy as np
import pandas as pd

import akaike

COMMUNITIES = {
    "lognormal": lambda rng, species: rng.poisson(rng.lognormal(3, 1.3, species)),
    "log series": lambda rng, species: rng.logseries(0.995, species),
    "broken stick": lambda rng, species: rng.poisson(rng.exponential(40, species)),
    "power law": lambda rng, species: rng.poisson(5 * (1 + rng.pareto(1.2, species))),
}


def verdicts(counts):
    result = akaike.compare(pd.DataFrame({"count": counts}), rank_abundance="count", resamples=200, threads=1)
    best = result.selection.iloc[0]
    return best.model, best.weight >= 0.9, result._analysis.checks.sections[0].outcome == "clear"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng, rows = np.random.default_rng(options.seed), []
    for name, draw in COMMUNITIES.items():
        for species in (25, 100):
            found = [verdicts(draw(rng, species)) for _ in range(options.sets)]
            found = pd.DataFrame(found, columns=["best", "by weight", "by resampling"])
            is_clear = found[["by weight", "by resampling"]]
            is_false = is_clear.mul(found.best != found.best.mode()[0], axis=0)
            rows.append(
                pd.concat({"clear": is_clear.mean(), "false": is_false.mean()}).rename(f"{name}, {species}")
            )
    table = pd.DataFrame(rows)
    table.loc["all"] = table.mean()
    print(table.round(3))


if __name__ == "__main__":
    main()
