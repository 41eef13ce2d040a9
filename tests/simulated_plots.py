"""The simulated plots that the statistical tests share. `reference/simulate.R` says how they were made."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import akaike
from akaike.analysis import Analysis
from akaike.config.load import settings_from_keywords
from akaike.errors import AkaikeError
from akaike.ingest.frames import frame_from_dataframe

REFERENCE = Path(__file__).parent / "reference"
PLOTS = pd.read_csv(REFERENCE / "plots.csv")
NEW = pd.read_csv(REFERENCE / "new.csv")


def compare(data=PLOTS, **keywords):
    return akaike.compare(data, **{"resamples": 0, "threads": 1} | keywords)


def analyse(data=PLOTS, **keywords):
    """For what `compare` does not show."""
    settings = settings_from_keywords({"resamples": 0} | keywords)
    return Analysis(settings, frame_from_dataframe(data, settings))


def refusal(data=PLOTS, **keywords):
    with pytest.raises(AkaikeError) as caught:
        _ = compare(data, **keywords).selection
    return str(caught.value)


def keyed(table):
    """Indexed by its first column."""
    return table.set_index(table.columns[0])


def spelling_free(label):
    """One spelling for `b:a + f[x]` and R's `fx + a:b`."""
    terms = (sorted(re.sub(r"\W", "", part) for part in term.split(":")) for term in label.split(" + "))
    return " + ".join(sorted(map(":".join, terms)))


def normal_columns(rows, count, seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, count))
    return pd.DataFrame(values, columns=[f"x{j}" for j in range(count)])
