"""Joins, derives and filters a million rows, and gathers into as many, beside pandas.

Usage: python benchmarks/preparation.py
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from akaike.config.load import parse_config
from akaike.config.settings import Settings
from akaike.ingest.frames import read_frames

ROWS, SITES, SPECIES, REPEATS = 1_000_000, 5_000, [f"sp{number}" for number in range(5)], 3
STEPS = {
    "join": "sites.csv",
    "derive": {"wet": 'ifelse(depth > 10, "wet", "dry")', "rate": "count / effort"},
    "filter": 'year >= 2010 & habitat %in% c("bog", "fen")',
    "all_subsets": "rate ~ wet + habitat + wind",
}


def write_tables(folder: Path) -> None:
    rng = np.random.default_rng(1)
    names = np.array([f"S{number:05}" for number in range(SITES)])
    habitats = rng.choice(["bog", "fen", "wood"], SITES)
    sites = pd.DataFrame({"site": names, "depth": rng.uniform(0, 20, SITES).round(1), "habitat": habitats})
    sites.to_csv(folder / "sites.csv", index=False)
    for file, rows, counts in (("long.csv", ROWS, ["count"]), ("wide.csv", ROWS // len(SPECIES), SPECIES)):
        columns = {
            "site": rng.choice(names, rows),
            "year": rng.integers(2005, 2025, rows),
            "wind": rng.normal(size=rows).round(3),
            "effort": rng.uniform(1, 5, rows).round(2),
        }
        table = pd.DataFrame(columns | {name: rng.poisson(3, rows) for name in counts})
        table.to_csv(folder / file, index=False)


def with_pandas(folder: Path, file: str) -> int:
    table = pd.read_csv(folder / file).merge(pd.read_csv(folder / "sites.csv"), validate="many_to_one")
    if file == "wide.csv":
        table = table.melt([name for name in table if name not in SPECIES], None, "species", "count")
    table["wet"] = np.where(table["depth"] > 10, "wet", "dry")
    table["rate"] = table["count"] / table["effort"]
    return len(table[(table["year"] >= 2010) & table["habitat"].isin(["bog", "fen"])])


def with_akaike(folder: Path, file: str) -> int:
    gather = {"columns": SPECIES, "names": "species", "values": "count"} if file == "wide.csv" else None
    settings = parse_config({"datasets": {"a": {"data": file, "gather": gather, **STEPS}}}, folder)["a"]
    assert isinstance(settings, Settings)
    frame = read_frames(settings)[""]
    assert not isinstance(frame, Exception)
    return len(frame.table)


def timed(work: Callable[[Path, str], int], folder: Path, file: str) -> tuple[float, int]:
    """The least CPU time of a few runs, and the rows left."""
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        rows = work(folder, file)
        seconds.append(time.process_time() - start)
    return min(seconds), rows


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        write_tables(Path(name))
        for file in ("long.csv", "wide.csv"):
            (ours, rows), (theirs, their_rows) = (
                timed(w, Path(name), file) for w in (with_akaike, with_pandas)
            )
            assert rows == their_rows
            print(f"{file}: akaike {ours:.2f} s, pandas {theirs:.2f} s, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
