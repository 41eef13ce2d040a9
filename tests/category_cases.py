"""Small simulated tables of scores, matched sets and survival times."""

import numpy as np
import pandas as pd


def plots(seed=1, n=240):
    rng = np.random.RandomState(seed)  # whose stream is frozen
    data = pd.DataFrame({"x": rng.normal(size=n), "z": rng.normal(size=n)})
    data["habitat"] = rng.choice(["bog", "fen", "wood"], n)
    data["site"] = [f"s{code}" for code in np.arange(n) % 12]
    data["observer"] = rng.choice(list("abcde"), n)
    return data, rng, (0.9 * data.x + 0.7 * (data.habitat == "wood")).to_numpy()


def scores(seed=1, n=240, site_sd=0.0, widening=0.0, slope_sd=0.0):
    data, rng, eta = plots(seed, n)
    if slope_sd:
        eta = eta + slope_sd * rng.normal(size=12)[np.arange(n) % 12] * data.z.to_numpy()
    eta = eta + site_sd * (rng.normal(size=12)[np.arange(n) % 12] + 0.7 * (data.observer > "b").to_numpy())
    cuts = np.outer(np.exp(widening * data.z), [-1.2, 0.2, 1.6])
    return data.assign(y=1 + ((eta + rng.logistic(size=n))[:, None] > cuts).sum(axis=1))


def steps(seed=1, count=120, slope_sd=0.0):
    data, rng, eta = plots(seed, 5 * count)
    step = np.arange(count).repeat(5)
    eta = eta + slope_sd * rng.normal(size=12)[step % 12] * data.z.to_numpy()
    appeal = (eta + rng.gumbel(size=len(data))).reshape(count, 5)
    used = (appeal == appeal.max(axis=1, keepdims=True)).ravel().astype(int)
    animals = {"animal": [f"a{code}" for code in step % 12], "sex": np.where(step % 2, "male", "female")}
    return data.drop(columns=["site", "observer"]).assign(step=step, used=used, **animals)


def lives(seed=1, n=240, crossing=0.0):
    """With many ties."""
    data, rng, eta = plots(seed, n)
    death = (rng.exponential(size=n) / np.exp(eta)) ** (1 - crossing * (data.x > 0))
    end, entry = rng.exponential(2, n), rng.randint(10, size=n)
    days = np.ceil(12 * np.minimum(death, end))
    return data.assign(days=days, entry=entry, exit=entry + days, died=(death <= end).astype(int))


def check(result, name):
    return result.checks.set_index("check").loc[name]
