"""Rows that move the best model more than any row should."""

import numpy as np

from akaike.checks.records import Check, InfluentialRow
from akaike.checks.simulation import Simulation
from akaike.checks.subject import Subject
from akaike.frame.filters import filter_line
from akaike.text import counted

LEVEL = 0.03
NOTABLE_SHIFT = 0.25  # squared standard errors
DOMINANT = 1.0
MOST_LISTED = 10


def influence(subject: Subject, simulation: Simulation) -> tuple[Check, tuple[InfluentialRow, ...]]:
    """Cook's distance, against the largest that the model's own simulations produce."""
    model, table = simulation.model, subject.candidates.table
    leverage, size = model.leverage[0], max(float(model.leverage.sum()), 1)
    spare = np.where(leverage < 0.999, 1 - leverage, np.inf)  # a row with its own parameter has no residual
    scale = leverage / spare / size / subject.ranking.c_hat
    distances = model.pearson[0] ** 2 / spare * scale
    if model.family.is_scaled and not model.spec.formula.random:
        distances *= model.residual_df / np.sum(model.pearson**2)
    by_chance = np.quantile((simulation.pearson**2 * scale[simulation.rows]).max(axis=1), 1 - LEVEL)
    rows = np.flatnonzero(distances > min(max(by_chance, NOTABLE_SHIFT / size), DOMINANT))
    rows, largest = rows[np.argsort(-distances[rows])], float(distances.max())
    if not rows.size:
        message = (
            f"No row moves the best model more than chance allows (largest Cook's distance {largest:.2f})."
        )
        return Check("influential rows", "pass", largest, message), ()
    fitted = model.fitted[0]
    observed = subject.candidates.response.observed
    found = tuple(
        InfluentialRow(
            table.locate(rows[j : j + 1]), float(observed[row]), float(fitted[row]), float(distances[row])
        )
        for j, row in enumerate(rows[:MOST_LISTED])
    )
    message = (
        f"The best model leans heavily on {counted(len(rows), 'row')}, with Cook's distance up to "
        f"{largest:.2f}: {table.locate(rows)}. Look for a slip in the data, and see whether the ranking "
        f"holds without {'it' if len(rows) == 1 else 'them'}:"
    )
    line = filter_line(rows[:MOST_LISTED], subject.trials.frame, subject.settings)
    is_dominant = largest > max(by_chance, DOMINANT)
    return Check("influential rows", "fail" if is_dominant else "note", largest, message, line), found
