"""The seeded data sets and models that the speed benchmarks run."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from responses import correlated, draw
from scipy.signal import lfilter

EFFECTS = (0.35, -0.25, 0.15, 0.08)  # of the first predictors; the rest are noise


@dataclass(frozen=True)
class Workload:
    title: str
    family: str
    rows: int
    predictors: int
    target: float  # the ratio of R's time to ours that is aimed for
    extra: str = ""  # more of the formula
    peers: tuple[str, ...] = ("glm",)  # R's fitters, of which the fastest counts
    zero_inflation: bool = False
    smooths: bool = False
    sites: int = 30
    is_serial: bool = False  # with AR(1) errors within each site

    def formula(self, response="y"):
        terms = [f"s(x{j})" if self.smooths else f"x{j}" for j in range(1, self.predictors + 1)]
        return f"{response} ~ {' + '.join([*terms, *filter(None, [self.extra])])}"

    def settings(self):
        zero_part = {"zero_inflation": "~ 1"} if self.zero_inflation else {}
        serial = {"correlation": "corAR1(form = ~ visit | site)"} if self.is_serial else {}
        return {
            "all_subsets": self.formula(),
            "family": self.family,
            "criterion": "AICc",
            **zero_part,
            **serial,
        }

    def data(self, seed, responses=("y",)):
        rng = np.random.default_rng([seed, self.rows, self.predictors])
        x = correlated(rng, self.rows, self.predictors)
        frame = pd.DataFrame(x, columns=[f"x{j + 1}" for j in range(self.predictors)])
        eta = x[:, : len(EFFECTS)] @ EFFECTS[: self.predictors] + (self.family != "binomial")
        eta += 0.6 * np.sin(1.5 * x[:, 0]) * self.smooths
        for name, levels in (
            ("habitat", 4),
            ("soil", 3),
            ("site", self.sites),
            ("plot", 4),
            ("year", 12),
            ("nest", 5000),
        ):
            if name in self.extra:
                codes = rng.integers(levels, size=self.rows)
                frame[name] = [f"{name[0]}{code}" for code in codes]
                cells = frame.groupby(["site", "plot"]).ngroup().to_numpy() if name == "plot" else codes
                eta += rng.normal(0, 0.4, cells.max() + 1)[cells]
        if self.is_serial:
            frame["visit"] = frame.groupby("site").cumcount()
            errors = lfilter([0.8], [1, -0.6], rng.normal(size=(self.sites, self.rows)))
            errors = errors[frame.groupby("site").ngroup(), frame.visit]
        for response in responses:
            frame[response] = eta + errors if self.is_serial else draw(rng, self.family, eta)
            if self.zero_inflation:
                frame[response] *= rng.random(self.rows) > 0.25
        return frame


MIXED = ("lme4", "glmmTMB")
COMPARISONS = {
    "gaussian": Workload("4,096 Gaussian models, 500 rows", "gaussian", 500, 12, 100),
    "poisson": Workload("4,096 Poisson models, 500 rows", "poisson", 500, 12, 100),
    "binomial": Workload("1,024 binomial models, 5,000 rows", "binomial", 5000, 10, 100),
    "negbin": Workload("1,024 negative binomial models, 500 rows", "negbin", 500, 10, 50),
    "factors": Workload(
        "1,152 Poisson models with factors and interactions, 500 rows",
        "poisson",
        500,
        7,
        100,
        "habitat + soil + x1:habitat + x2:soil + habitat:soil",
    ),
    "gamma": Workload("1,024 Gamma models, 500 rows", "gamma", 500, 10, 30),
    "long": Workload("128 Poisson models, 100,000 rows", "poisson", 100_000, 7, 30),
    "mixed": Workload(
        "64 Poisson models, random intercept, 600 rows", "poisson", 600, 6, 20, "(1 | site)", MIXED
    ),
    "nested": Workload(
        "64 Poisson models, nested intercepts, 600 rows", "poisson", 600, 6, 3, "(1 | site/plot)", MIXED
    ),
    "crossed": Workload(
        "64 Poisson models, crossed intercepts, 600 rows",
        "poisson",
        600,
        6,
        3,
        "(1 | site) + (1 | year)",
        MIXED,
    ),
    "groups": Workload(
        "2 Poisson models, 100,000 rows in 5,000 groups", "poisson", 100_000, 1, 1, "(1 | nest)", ("glmmTMB",)
    ),
    "smooth": Workload(
        "16 Poisson models of 4 smooths, 500 rows", "poisson", 500, 4, 2, peers=("mgcv",), smooths=True
    ),
    "smooth-gaussian": Workload(
        "8 Gaussian models of 3 smooths, 2,000 rows", "gaussian", 2000, 3, 2, peers=("mgcv",), smooths=True
    ),
    "zeros": Workload(
        "256 zero-inflated negative binomial models, 500 rows",
        "negbin",
        500,
        8,
        10,
        peers=("pscl", "glmmTMB"),
        zero_inflation=True,
    ),
}
ENUMERATION = Workload("All 2^24 Gaussian models, 500 rows", "gaussian", 500, 24, 50, peers=("BMS",))
RUNS = {
    "run-8": Workload("`akaike run`, 8 Gaussian models", "gaussian", 100, 3, 0.5),
    "run-4096": Workload("`akaike run`, 4,096 Poisson models", "poisson", 500, 12, 3),
    "run-32768": Workload("`akaike run`, 32,768 Poisson models", "poisson", 500, 15, 8),
}
MIXED_RUNS = {
    f"run-{family}-{sites}": Workload(
        f"The whole default run, 512 {name} models, {sites} sites",
        family,
        600,
        9,
        10,
        "(1 | site)",
        sites=sites,
    )
    for family, name in (("poisson", "Poisson"), ("binomial", "binomial"))
    for sites in (12, 40)
}
_SLOW = partial(Workload, rows=600, predictors=7, target=1 / 3, extra="(1 | site)", sites=20)
RESAMPLED = {
    "resampled-zeros": _SLOW("128 zero-inflated mixed models", "negbin", zero_inflation=True),
    "resampled-tweedie": _SLOW("128 Tweedie mixed models", "tweedie"),
    "resampled-series": _SLOW("128 AR(1) mixed models", "gaussian", is_serial=True),
    "resampled-smooths": Workload("16 Poisson models of 4 smooths", "poisson", 500, 4, 1 / 3, smooths=True),
    "resampled-poisson": Workload("4,096 Poisson models", "poisson", 500, 12, 0.75),
}
SPECIES = Workload("`akaike run`, 50 species by 256 negative binomial models", "negbin", 500, 8, 2)
