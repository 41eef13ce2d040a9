"""Simulated series, fields and trees, and how R's packages fit each."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import expit


class Case(NamedTuple):
    data: pd.DataFrame
    correlation: str
    peer: str  # R code that fits the formula `f` to `d`, perhaps with `tree`
    extra: str = ""  # what every formula ends with
    family: str = "gaussian"
    tree: str = ""
    settings: dict = {}  # noqa: RUF012


def draws(rng, covariance, count):
    """Rows by draws."""
    root = np.linalg.cholesky(covariance + 1e-10 * np.eye(len(covariance)))
    return root @ rng.standard_normal((len(covariance), count))


def series(rng, groups, length, phi, kept=1.0, jitter=0.0):
    site, time = np.divmod(np.arange(groups * length), length)
    frame = pd.DataFrame({"site": [f"s{s}" for s in site], "time": time + jitter * rng.random(len(time))})
    frame = frame[rng.random(len(frame)) < kept].sample(frac=1, random_state=rng).reset_index(drop=True)
    site, time = frame.site.to_numpy(dtype=str), frame.time.to_numpy()
    return frame, (site[:, None] == site) * phi ** np.abs(time[:, None] - time)


def field(rng, points, reach, power=1):
    frame = pd.DataFrame(rng.random((points, 2)), columns=["east", "north"])
    return frame, np.exp(-((cdist(frame, frame) / reach) ** power))


def phylogeny(rng, tips, unevenness=0.0):
    """A tree that grows by pure birth, with its tips then drawn out. Also its shared branch lengths."""
    clades, shared, height = [(f"t{i}", [i], 0.0) for i in range(tips)], np.zeros((tips, tips)), 0.0
    while len(clades) > 1:
        height += rng.exponential(1 / len(clades))
        texts, members = [], []
        for _ in range(2):
            text, own, top = clades.pop(rng.integers(len(clades)))
            length = height - top + unevenness * rng.exponential() * (len(own) == 1)
            shared[np.ix_(own, own)] += length
            texts, members = [*texts, f"{text}:{length:.10f}"], members + own
        clades.append((f"({','.join(texts)})", members, height))
    frame = pd.DataFrame({"species": [f"t{i}" for i in range(tips)]})
    return frame, shared / shared.diagonal().mean(), clades[0][0] + ";"


def mixed(covariance, share):
    """With this share of each variance left to the row alone."""
    return (1 - share) * covariance + share * np.diag(covariance.diagonal())


def observed(rng, frame, covariance, predictors=2, family="gaussian", beside=0.0):
    """Predictors that are partly correlated in the same way, of which the first matters."""
    x = draws(rng, mixed(covariance, 0.5), predictors)
    eta = 0.4 * x[:, 0] + draws(rng, covariance, 1)[:, 0] * (1 if family == "gaussian" else 0.7) + beside
    responses = {
        "gaussian": lambda: eta,
        "poisson": lambda: rng.poisson(np.exp(1.2 + eta)),
        "negbin": lambda: rng.poisson(np.exp(1.5 + eta) * rng.gamma(3, 1 / 3, len(eta))),
        "gamma": lambda: np.exp(eta) * rng.gamma(5, 1 / 5, len(eta)),
        "beta": lambda: rng.beta(15 * expit(eta), 15 * expit(-eta)),
        "binomial": lambda: rng.binomial(1, expit(1.5 * eta)),
    }
    return frame.assign(y=responses[family](), **{f"x{j + 1}": x[:, j] for j in range(predictors)})


def by_site(rng, frame, deviation):
    return deviation * rng.standard_normal(len(frame))[pd.factorize(frame.site)[0]]


def gls(rng, layout, correlation, predictors=2):
    data = observed(rng, *layout, predictors)
    return Case(data, correlation, f'gls(f, d, correlation = {correlation}, method = "ML")')


def lme(rng, layout, correlation, effects="1", predictors=2):
    frame = layout[0]
    beside = by_site(rng, frame, 0.8) + (effects != "1") * by_site(rng, frame, 0.15) * frame.get("time", 0)
    peer = f'lme(f, d, random = ~ {effects} | site, correlation = {correlation}, method = "ML")'
    return Case(
        observed(rng, *layout, predictors, beside=beside), correlation, peer, f" + ({effects} | site)"
    )


def on_tree(rng, structure, tips, unevenness=0.0, share=0.3, predictors=2):
    frame, shared, tree = phylogeny(rng, tips, unevenness)
    peers = {
        "corBrownian": 'phylolm(f, d, tree, model = "BM")',
        "corPagel": 'phylolm(f, d, tree, model = "lambda")',
        "corMartins": 'gls(f, d, correlation = corMartins(1, tree, form = ~species), method = "ML")',
    }
    data = observed(rng, frame, mixed(shared, share), predictors)
    return Case(data, f"{structure}(form = ~ species)", peers[structure], tree=tree)


def latent(rng, layout, family, predictors=2, extra="", zeros=False):
    data = observed(rng, *layout, predictors, family, by_site(rng, layout[0], 0.5) if extra else 0.0)
    data["y"] *= rng.random(len(data)) > 0.2 * zeros
    ours, theirs = "corAR1(form = ~ time | site)", "ar1(0 + factor(time) | site)"
    if "east" in data:
        ours, theirs = "corExp(form = ~ east + north)", "exp(0 + place | all)"
    name = {"negbin": "nbinom2", "gamma": 'Gamma("log")', "beta": "beta_family"}.get(family, family)
    peer = f"glmmTMB(update(f, ~ . + {theirs}{extra}), d, family = {name}, ziformula = ~{int(zeros)})"
    return Case(data, ours, peer, extra, family, settings={"zero_inflation": "~ 1"} if zeros else {})


def two_scales(rng):
    """Short and long ranges together, which gives the likelihood of one range several peaks."""
    frame, near = field(rng, 90, 0.04, 2)
    return frame, 0.35 * near + 0.6 * near ** (0.04 / 0.5) ** 2 + 0.05 * np.eye(90)


AR1, SPACE = "corAR1(form = ~ time | site)", "(form = ~ east + north"
SPEED = {
    "lme, AR(1)": lambda rng: lme(rng, series(rng, 30, 20, 0.6), AR1, predictors=7),
    "gls, corExp": lambda rng: gls(rng, field(rng, 300, 0.15), f"corExp{SPACE})", 6),
    "phylolm, lambda": lambda rng: on_tree(rng, "corPagel", 500, predictors=8),
    "glmmTMB, spatial Poisson": lambda rng: latent(rng, field(rng, 150, 0.2), "poisson", 3),
}
AGREEMENT = {
    "gaps": lambda rng: gls(rng, series(rng, 3, 40, 0.7, kept=0.7), AR1),
    "negative": lambda rng: gls(rng, series(rng, 1, 60, -0.5), AR1),
    "uneven-times": lambda rng: gls(rng, series(rng, 8, 10, 0.6, 0.8, 0.9), "corCAR1(form = ~ time | site)"),
    "intercepts": lambda rng: lme(rng, series(rng, 10, 10, 0.5, kept=0.8), AR1),
    "slopes": lambda rng: lme(rng, series(rng, 12, 10, 0.4), AR1, "time"),
    "exponential": lambda rng: gls(rng, field(rng, 70, 0.2), f"corExp{SPACE})"),
    "two-scales": lambda rng: gls(rng, two_scales(rng), f"corGaus{SPACE}, nugget = TRUE)"),
    "brownian": lambda rng: on_tree(rng, "corBrownian", 50, unevenness=0.5),
    "uneven-tips": lambda rng: on_tree(rng, "corPagel", 60, unevenness=0.5),
    "lambda-at-one": lambda rng: on_tree(rng, "corPagel", 40, share=0),
    "martins": lambda rng: on_tree(rng, "corMartins", 50, share=0.05),
    "poisson-field": lambda rng: latent(rng, field(rng, 60, 0.25), "poisson"),
    "poisson-intercepts": lambda rng: latent(rng, series(rng, 10, 12, 0.5), "poisson", extra=" + (1 | site)"),
    "negbin-series": lambda rng: latent(rng, series(rng, 6, 25, 0.8, kept=0.9), "negbin"),
    "inflated-series": lambda rng: latent(rng, series(rng, 6, 20, 0.7), "poisson", zeros=True),
    "gamma-series": lambda rng: latent(rng, series(rng, 5, 20, 0.8), "gamma"),
    "beta-field": lambda rng: latent(rng, field(rng, 60, 0.3), "beta"),
    "binary-series": lambda rng: latent(rng, series(rng, 10, 20, 0.85), "binomial"),
}
