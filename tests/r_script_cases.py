"""Simulated analyses for check.R: one for each way in which a kind of model reaches R."""

from functools import cache

import numpy as np
import pandas as pd
from simulated_plots import PLOTS


@cache
def plots():
    rng, n = np.random.default_rng(3), len(PLOTS)
    within = np.arange(n) % 12
    drift = np.ravel([np.convolve(rng.normal(size=15), [1, 0.8, 0.6, 0.4], "valid") for _ in range(12)])
    east, north = rng.uniform(0, 500, (2, n))
    patch = np.sin(east / 70) + np.cos(north / 90)
    group = np.repeat(rng.normal(0, 2.5, n // 3), 3)
    return PLOTS.assign(
        visit=within,
        week=within + 2 * (within > 5),
        date=pd.Timestamp("2020-03-01") + pd.to_timedelta(within * 17, "D"),
        level=PLOTS.x + drift + rng.normal(0, 0.5, n) + np.repeat(rng.normal(size=12), 12),
        pulses=rng.poisson(np.exp(1 + 0.5 * drift)),
        east=east,
        north=north,
        lon=10 + east / 100,
        lat=50 + north / 100,
        moisture=patch + rng.normal(0, 0.4, n),
        ants=rng.poisson(np.exp(1 + 0.6 * patch)),
        nest=np.arange(n) // 3,
        rare=rng.negative_binomial(3, 3 / (3 + np.exp(group - 1.5))),
        amount=PLOTS.mass * (rng.random(n) < 0.7),
        share=PLOTS.cover * (rng.random(n) < 0.8),
        bounded=(PLOTS.cover * 1.6 - 0.3).clip(0, 1),
        even=rng.binomial(6, 0.5, n),
        positive=PLOTS.clumped + 1,
        rate=(PLOTS.alive / PLOTS.trials).round(2),
        flag=np.where(PLOTS.z > 0, "TRUE", "FALSE"),
        fate=np.where(PLOTS.present == 1, "dead", "alive"),
        size=20 * (1 - np.exp(-0.4 * PLOTS.depth)) * np.exp(rng.normal(0, 0.1, n)),
        score=np.digitize(PLOTS.height_grouped, [8, 10, 12]),
        chosen=(np.arange(n) % 3 == 0) * 1,
        line=PLOTS.x,
    )


def tree_and_traits():
    """Forty species, with tips of unequal depth and names that Newick must quote."""
    rng = np.random.default_rng(5)
    names = [f"Parus d'été ({j})" if j % 2 else f"Sitta n{j}" for j in range(40)]
    clades = [("'" + name.replace("'", "''") + "'", {name: 0.0}) for name in names]
    while len(clades) > 1:
        pair, texts, values = [clades.pop(rng.integers(len(clades))) for _ in range(2)], [], {}
        for text, own in pair:
            length = rng.uniform(0.2, 1)
            step = rng.normal(0, length**0.5)
            texts.append(f"{text}:{length}")
            values |= {name: value + step for name, value in own.items()}
        clades.append((f"({','.join(texts)})", values))
    traits = pd.DataFrame({"species": names, "shared": [clades[0][1][name] for name in names]})[3:]
    traits = traits.assign(x=rng.normal(size=37), mass=traits.shared + rng.normal(0, 1.5, 37))
    return clades[0][0] + ";", traits.assign(eggs=rng.poisson(np.exp(1.5 + 0.4 * traits.shared)))


@cache
def visits():
    """Sixty sites in four years, of which one is skipped. Some visits are missing."""
    rng = np.random.default_rng(8)
    site, year, _ = (axis.ravel() for axis in np.indices((60, 4, 3)))
    forest, snow = rng.normal(size=60)[site], rng.normal(size=(60, 4))[site, year]
    is_held = (rng.normal(size=60)[site] + rng.normal(size=(60, 4))[site, year] + forest) > 0
    wind, birds = rng.normal(size=len(site)), rng.poisson(np.exp(0.7 + 0.5 * forest[::12]))[site]
    chance = 1 / (1 + np.exp(wind - 0.3))
    data = pd.DataFrame({"plot": site, "year": np.array([2001, 2002, 2004, 2005])[year], "forest": forest})
    data = data.assign(snow=snow, wind=wind, observer=rng.choice(["ann", "bo"], len(site)))
    data = data.assign(seen=is_held * (rng.random(len(site)) < chance), birds=rng.binomial(birds, chance))
    is_missed = (rng.random(len(site)) < 0.1) | ((site % 7 == 0) & (year == 1))
    return data.assign(seen=data.seen.mask(is_missed), birds=data.birds.mask(is_missed))


def one(formula, family="gaussian", **keys):
    return {"formula": formula, "family": family, **keys}


ZEROS = {"zero_inflation": "~ z"}
AR1, SPACE = "corAR1(form = ~ week | site)", "corExp(form = ~ east + north, nugget = TRUE)"
GLOBE = 'corExp(form = ~ lon + lat, metric = "haversine", nugget = TRUE)'

ON_PLOTS = {
    "expressions": one(
        'height ~ poly(x, 2) + I(z > 0):depth + I(soil %in% c("clay", "sand")) + I(x * as.numeric(flag)) + '
        "factor(visit)"
    ),
    "dates": one('height ~ yday(date) + I(date > "2020-06-01") + I(month(date)^2) + line + date:x'),
    "computed": one('height ~ factor(month(date)) + ifelse(x > 0, "a", "b") + log(depth, 2) + offset(z)'),
    "log link": one("height ~ soil * x", link="log", weights="effort"),
    "unequal": one("height ~ x", dispersion="~ soil", weights="1 / effort"),
    "slopes": one("height_grouped ~ x + (x | site) + (1 | year)", weights="effort"),
    "contrasts": one("height_grouped ~ x + (soil || site)"),
    "lognormal": one("mass_grouped ~ x + (1 | site)", "lognormal"),
    "lognormal hurdle": one("amount ~ scale(x)", "lognormal", hurdle="~ z"),
    "gamma": one("mass ~ x + soil:grazed", "gamma", link="inverse", weights="effort"),
    "gamma hurdle": one("amount ~ x", "gamma", hurdle="~ z", dispersion="~ grazed"),
    "identity link": one("count ~ soil", "poisson", link="identity", weights="effort"),
    "infinite theta": one("even ~ x", "negbin"),
    "vanishing zeros": one("count ~ x", "poisson", **ZEROS),
    "inflated": one("patchy ~ grazed * soil + x", "negbin1", **ZEROS),
    "hurdle": one("patchy ~ x", "negbin1", hurdle="~ z", weights="effort"),
    "truncated": one("positive ~ x", "truncated_negbin"),
    "text response": one("fate ~ x", "binomial", weights="effort", link="cloglog"),
    "weighted groups": one("present_grouped ~ x + (1 | site)", "binomial", weights="effort"),
    "rounded shares": one("rate ~ x", "binomial", weights="trials"),
    "separated": one("flag ~ z", "binomial"),
    "beta hurdle": one("share ~ x", "beta", hurdle="~ 1"),
    "ordered beta": one("bounded ~ x", "ordbeta"),
    "tweedie": one("catch ~ x", "tweedie", dispersion="~ grazed"),
    "no variance": one("even ~ x + (1 | site)", "poisson"),
    "glmer": one("rare ~ x + (1 | nest)", "poisson", integration="quadrature"),
    "glmer trials": one("cbind(alive, trials - alive) ~ (1 | nest)", "binomial", integration="quadrature"),
    "quadrature": one("rare ~ x + offset(log(effort)) + (1 | nest)", "negbin", integration="quadrature"),
    "quadrature zeros": one("rare ~ (1 | nest)", "poisson", integration="quadrature", hurdle="~ z"),
    "smooth": one("height_curved ~ s(depth) + s(visit, k = 20)", weights="effort"),
    "smooth gamma": one("mass_curved ~ s(depth)", "gamma"),
    "smooth beta": one("cover_curved ~ s(depth)", "beta"),
    "smooth tweedie": one("catch_curved ~ s(depth)", "tweedie"),
    "smooth trials": one("cbind(alive_curved, trials - alive_curved) ~ s(depth)", "binomial"),
    "surface": one("moisture ~ s(east, north, k = 15) + s(depth, by = soil, k = 4) + soil"),
    "tensor": one("moisture ~ ti(east) + ti(north) + ti(east, north) + s(depth, by = x, k = 5)"),
    "cycle": one('level ~ s(visit + 1, bs = "cc", k = 20) + s(week, bs = "cr", k = 20)'),
    "smooth groups": one("I(height_curved + height_grouped) ~ s(depth) + soil + (1 | site)"),
    "smooth count groups": one("I(count_curved + count_grouped) ~ s(depth) + (1 | site/grazed)", "negbin"),
    "gls": one("level ~ x + offset(z)", correlation=AR1, weights="effort", dispersion="~ soil + depth"),
    "row order": one("level ~ x", correlation="corAR1(form = ~ 1 | site)"),
    "lme": one("level ~ x + (x || site)", correlation="corCAR1(form = ~ date | site, nugget = TRUE)"),
    "crossed": one("level ~ x + (1 | year)", correlation="corAR1(form = ~ week | site, nugget = TRUE)"),
    "space": one("exp(moisture) ~ x", "lognormal", correlation=SPACE.replace("Exp", "Gaus")),
    "globe": one("moisture ~ x", correlation=GLOBE, weights="effort"),
    "latent gaps": one("pulses ~ x", "poisson", correlation=AR1),
    "latent times": one("pulses ~ x + (1 | year)", "poisson", correlation="corCAR1(form = ~ date | site)"),
    "nls": one("size ~ depth", "lognormal", curve="von_bertalanffy", weights="effort"),
    "curve by group": one(
        "size ~ depth", "gamma", curve="michaelis_menten", parameters={"top": "~ soil * grazed"}
    ),
    "own curve": one("positive ~ mu * exp(d * x)", "truncated_negbin", parameters=["mu", "d"]),
    "ridge": one("height ~ effort", curve="von_bertalanffy"),
    "ordinal": one("score ~ x + (1 | site)", "ordinal"),
    "multinomial": one("soil ~ x + grazed", "multinomial"),
    "cox": one("Surv(depth, depth + effort, fate) ~ x + strata(grazed) + cluster(site)", "cox"),
    "matched null": one("chosen ~ strata(nest)", "conditional"),
    "cox null": one("Surv(depth, present) ~ 1", "cox"),
    "matched": one("chosen ~ x + soil + strata(nest)", "conditional"),
}
ON_TREE = {
    "brownian": one("mass ~ x", correlation="corBrownian(form = ~ species)"),
    "pagel": one("mass ~ x", correlation="corPagel(form = ~ species)"),
    "martins": one("mass ~ x", correlation="corMartins(form = ~ species)"),
    "tree nugget": one("mass ~ x", correlation="corBrownian(form = ~ species, nugget = TRUE)"),
    "latent tree": one("eggs ~ x", "poisson", correlation="corBrownian(form = ~ species)"),
    "latent pagel": one("eggs ~ x", "poisson", correlation="corPagel(form = ~ species)"),
}
SEEN = {"site": "plot", "detection": "~ poly(wind, 2) + observer + forest"}
ON_VISITS = {
    "occupancy": one("seen ~ forest", "occupancy", **SEEN),
    "seasons": one("seen ~ forest", "occupancy", season="year", extinction="~ forest", **SEEN),
    "mixture": one("birds ~ forest", "n_mixture", abundance="negbin", **SEEN),
}
SNOW = one("seen ~ 1", "occupancy", site="plot", season="year", colonisation="~ snow")


def case(name, folder):
    """The data and the keywords of `compare`."""
    if name in ON_TREE:
        tree, traits = tree_and_traits()
        (folder / "birds.nwk").write_text(tree, encoding="utf-8")
        return traits, {"models": {name: ON_TREE[name]}, "tree": str(folder / "birds.nwk")}
    if name == "snow":
        return visits().replace({"year": {2004: 2003, 2005: 2004}}), {"models": {name: SNOW}}
    if name == "ranks":
        return plots(), {"rank_abundance": "positive"}
    return plots() if name in ON_PLOTS else visits(), {"models": {name: (ON_PLOTS | ON_VISITS)[name]}}


NAMES = [*ON_PLOTS, *ON_TREE, *ON_VISITS, "snow", "ranks"]
