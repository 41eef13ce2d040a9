"""Simulated analyses of each kind that a report has to describe, and ways to read the result."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

import numpy as np
import pandas as pd
from markupsafe import Markup

from akaike.analysis import Analysis
from akaike.config.load import settings_from_keywords
from akaike.ingest.frames import frame_from_dataframe
from akaike.locations import WORKFLOW
from akaike.outputs import analysis as outputs

SUBSETS = "y ~ a + b + c"
GRADIENT = {"null": "y ~ 1", "linear": "y ~ env", "quadratic": "y ~ env + I(env^2)"}
AWKWARD = ["<script>alert(1)</script>", "{{ 7*7 }} $x^2$", "_under & 50% #1", "../up \\b {Ωμέγα} 湿度"]


def findings_of(data, new=None, **keywords):
    settings = settings_from_keywords(keywords)
    frame = frame_from_dataframe(data, settings, new)
    analysis = Analysis(settings, frame)
    downloads = {"selection.csv": "model,weight\nΩ,1\n".encode()}
    run = outputs.Run(time=datetime(2025, 3, 1, 12, tzinfo=UTC))
    return replace(
        outputs.findings_of(analysis, run),
        name="survey",
        config_text="\n".join(f"{key}: {value}" for key, value in keywords.items()),
        versions={"akaike": "1.2.3"},
        downloads=downloads,
    )


def example(name):
    return pd.read_csv(WORKFLOW / "config" / "data" / f"{name}.csv")


def plots(rows):
    random = np.random.default_rng(1)
    return pd.DataFrame(random.normal(size=(rows, 3)), columns=list("abc")), random


def grassland():
    return findings_of(example("grassland"), all_subsets="biomass ~ moisture + nitrogen + aspect")


def poisson_behind():
    models = GRADIENT | {"poisson": {"formula": GRADIENT["quadratic"], "family": "poisson"}}
    return findings_of(example("gradient"), models=models, family="negbin", criterion="AIC")


def smooth():
    data = example("gradient")
    new = example("gradient-new")
    return findings_of(
        data, new, models=GRADIENT | {"smooth": "y ~ s(env)"}, family="negbin", criterion="AIC"
    )


def null_wins():
    data, random = plots(60)
    noise = random.normal(size=60)
    unrelated = noise - 0.8 * data @ np.linalg.lstsq(data, noise)[0]
    return findings_of(data.assign(y=unrelated), all_subsets=SUBSETS)


def overdispersed():
    data, random = plots(120)
    y = random.poisson(np.exp(2.5 + 0.5 * data.a) * random.gamma(1.5, 1 / 1.5, 120))
    return findings_of(data.assign(y=y), all_subsets=SUBSETS, family="poisson", criterion="QAICc")


def mixed():
    data, random = plots(96)
    site = np.repeat(np.arange(4), 24)
    data = data.assign(site=[f"site {s}" for s in site], y=data.a + site + random.normal(size=96))
    models = {"pooled": "y ~ a", "sites": "y ~ a + (1 | site)", "slopes": "y ~ a + (a | site)"}
    return findings_of(data, models=models)


def two_part():
    data, random = plots(200)
    y = random.poisson(np.exp(1.5 + 0.4 * data.a)) * (random.logistic(size=200) > data.b - 0.5)
    models = {"plain": "y ~ a", "inflated": {"formula": "y ~ a", "zero_inflation": "~ b"}}
    return findings_of(data.assign(y=y), models=models, family="poisson")


def separated():
    data, random = plots(90)
    habitat = np.repeat(["bog", "heath", "scree"], 30)
    present = (random.logistic(size=90) < data.a) & (habitat != "scree")
    data = data.assign(habitat=habitat, y=np.where(present, "yes", "no"))
    return findings_of(data, all_subsets="y ~ a + habitat", family="binomial")


def unrankable():
    data, random = plots(8)
    data = data.assign(y=data.a * 3 + random.normal(size=8))
    return findings_of(data, models={"null": "y ~ 1", "simple": "y ~ a", "greedy": "y ~ a * b + c + I(a^2)"})


def single():
    data, random = plots(40)
    data.loc[:5, "a"] = np.nan
    return findings_of(data.assign(y=random.normal(size=40)), models={"only": "y ~ a"}, resamples=0)


def thousands():
    random = np.random.default_rng(2)
    names = [f"mean_growing_season_soil_measure_{letter}" for letter in "abcdefghijkl"]
    data = pd.DataFrame(random.normal(size=(300, 12)), columns=names)
    y = data.to_numpy() @ np.linspace(0.5, 0, 12) ** 2 * 3 + random.normal(size=300)
    return findings_of(data.assign(y=y), all_subsets="y ~ " + " + ".join(names), resamples=20)


def awkward():
    data, random = plots(80)
    data = data.assign(kind=AWKWARD * 20, y=data.a + random.normal(size=80))
    models = dict(zip(AWKWARD, ["y ~ a", "y ~ a + kind", "y ~ b", "y ~ 1"], strict=True))
    return findings_of(data, models=models, title=AWKWARD[0], labels={"a": AWKWARD[1], "y": AWKWARD[2]})


def extremes():
    """Map coordinates, dates, many levels, a tiny response and long model names."""
    data, random = plots(3000)
    data = data.assign(
        northing=6_200_000 + 900 * data.a,
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, 3000), unit="D"),
        species=[f"Carex species number {number}" for number in random.integers(0, 18, 3000)],
        y=(data.a - 0.5 * data.a**2 + random.normal(size=3000)) * 1e-11,
    )
    formulas = ["y ~ northing + I(northing^2) + day", "y ~ northing + species", "y ~ 1"]
    name = "The hypothesis that abundance follows the regional climate, in its version number"
    return findings_of(
        data, models={f"{name} {n}": formula for n, formula in enumerate(formulas)}, resamples=0
    )


CASES = {
    build.__name__: cache(build)
    for build in (
        grassland,
        poisson_behind,
        smooth,
        null_wins,
        overdispersed,
        mixed,
        two_part,
        separated,
        unrankable,
        single,
        thousands,
        awkward,
        extremes,
    )
}


def text_of(html, section=None):
    """What a reader sees of a page or of one section."""
    pattern = rf'<section id="{section}"[^>]*>(.*?)</section>' if section else "<body>(.*?)<script>"
    inner = re.search(pattern, html, re.DOTALL)[1]
    return " ".join(Markup(re.sub("</t[dh]>|</p>|<small", r" \g<0>", inner)).striptags().split())
