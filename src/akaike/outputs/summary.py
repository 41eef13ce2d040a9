"""Gives a dataset with `responses` or `by` the files of any other: stacked tables and one report."""

from pathlib import Path

from akaike.config.settings import Settings
from akaike.index.overview import write_overview
from akaike.index.records import Outcome
from akaike.outputs.analysis import write_files
from akaike.outputs.csv_text import csv_bytes, stacked


def write_summary(settings: Settings, outcomes: list[Outcome], folder: Path) -> None:
    """From the files of its analyses, which are already in `folder`."""
    tables: dict[str, dict[str, bytes]] = {}
    for outcome in outcomes:
        for path in sorted((folder / outcome.folder / "tables").glob("*.csv")):
            tables.setdefault(path.name, {})[outcome.label] = path.read_bytes()
    summary: dict[str, list[object]] = {
        "analysis": [outcome.label for outcome in outcomes],
        "state": ["failed" if outcome.problems else "ok" for outcome in outcomes],
        "rows_used": [None if outcome.problems else outcome.rows_used for outcome in outcomes],
        "rows_lost": [None if outcome.problems else outcome.rows_lost for outcome in outcomes],
        "best": [outcome.best for outcome in outcomes],
        "weight": [outcome.weight for outcome in outcomes],
        "criterion": [outcome.criterion for outcome in outcomes],
        "failed_checks": ["; ".join(outcome.failed_checks) for outcome in outcomes],
        "reason": [" ".join(outcome.problems) for outcome in outcomes],
    }
    contents = {name: stacked(parts, "analysis") for name, parts in tables.items()}
    write_files(folder / "tables", contents | {"analyses.csv": csv_bytes(summary)})
    write_overview(settings, outcomes, folder, with_pdf=any(folder.rglob("report.pdf")))
