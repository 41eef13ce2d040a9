"""Writes the tutorial's two field sheets. Shade and fish matter, pH does not, and ponds differ."""

from pathlib import Path

import numpy as np
import pandas as pd

PONDS, VISITS = 30, 5
random = np.random.default_rng(15)

ponds = pd.DataFrame(
    {
        "Pond": [f"P{number:02}" for number in range(1, PONDS + 1)],
        "Fish": random.permutation(np.resize(["absent", "present"], PONDS)),
        "Shade (%)": random.integers(0, 19, PONDS) * 5,
        "pH": random.normal(7, 0.5, PONDS).round(1),
    }
)
log_rate = (
    0.8 - 1.0 * (ponds["Fish"] == "present") - 0.015 * ponds["Shade (%)"] + random.normal(0, 0.5, PONDS)
)

pond = np.repeat(np.arange(PONDS), VISITS)
days = 14 * np.tile(np.arange(VISITS), PONDS) + pond % 5
traps = random.choice([6, 8, 10], len(pond))
counts = pd.DataFrame(
    {
        "Pond": ponds["Pond"].to_numpy()[pond],
        "Date": (pd.Timestamp("2024-04-01") + pd.to_timedelta(days, "D")).strftime("%d/%m/%Y"),
        "Traps": traps,
        "Newts": pd.array(random.poisson(traps * np.exp(log_rate.to_numpy()[pond])), "Int64"),
    }
)
counts.loc[[17, 93], "Newts"] = pd.NA

ponds.to_csv(Path(__file__).with_name("ponds.csv"), index=False)
counts.to_csv(Path(__file__).with_name("counts.csv"), index=False)
