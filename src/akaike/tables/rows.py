"""The tables of the user's rows and columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from akaike.arrays import Ints
from akaike.averaging.records import Averages, Band, Predictions
from akaike.frame.correlations import predictor_correlations
from akaike.frame.records import Frame
from akaike.frame.table import Column
from akaike.tables.columns import Columns


def predictions_table(predicted: Sequence[Predictions]) -> Columns:
    """With categories, each row is repeated for every one of them."""
    if not predicted:
        return {field.name: [] for field in fields(Band)}
    first, *others = predicted

    def column(one: Predictions, name: str) -> Any:
        values = np.array(
            [getattr(band, name) for band in one.bands], dtype=object if name == "note" else float
        )
        return np.broadcast_to(values, (len(first.levels), values.shape[1])).T.flatten()

    table = {"level": list(first.levels) * len(first.bands[0].fit)} if first.levels != ("",) else {}
    table |= {name: column(first, name) for name in ("fit", "se", "lower", "upper")}
    for other in others:
        name = other.quantity.replace(" ", "_")
        table |= {name: column(other, "fit")} | {
            f"{name}_{end}": column(other, end) for end in ("lower", "upper")
        }
    return table | {"note": column(first, "note").tolist()}


def predictions_with_rows(averages: Averages, frame: Frame) -> Columns:
    table = predictions_table(averages.predicted)
    if not averages.predicted:
        return table
    own = _fitted_columns(frame) if frame.new is None else frame.new.typed
    rows = np.arange(len(frame.table if frame.new is None else frame.new))
    return _beside(table, own, rows.repeat(len(averages.predicted[0].levels)))


def rows_table(frame: Frame, residuals: Columns) -> Columns:
    table = frame.table
    files = np.array(table.files or [""], dtype=object)[table.file_codes].tolist()
    return _beside(
        {"file": files, "line": table.lines} | residuals, _fitted_columns(frame), np.arange(len(table))
    )


def correlations_table(frame: Frame) -> Columns:
    """The strongest first."""
    names, matrix = predictor_correlations(frame)
    first, second = np.triu_indices(len(names), 1)
    order = np.argsort(-np.abs(matrix[first, second]), kind="stable")
    first, second = first[order], second[order]
    return {
        "predictor": [names[i] for i in first],
        "other": [names[i] for i in second],
        "r": matrix[first, second],
    }


def _fitted_columns(frame: Frame) -> dict[str, Column]:
    return (
        frame.sampling.groups
        | frame.sampling.times
        | frame.sampling.space
        | frame.prepared
        | frame.table.columns
    )


def row_headers(frame: Frame, residuals: Columns) -> dict[str, str]:
    """What rows.csv calls each of the user's columns."""
    return _headers(("file", "line", *residuals), _fitted_columns(frame))


def _beside(results: Columns, own: Mapping[str, Column], rows: Ints) -> Columns:
    return results | {header: _cells(own[name].take(rows)) for name, header in _headers(results, own).items()}


def _headers(results: Iterable[str], names: Iterable[str]) -> dict[str, str]:
    """A user's column keeps its name, unless a result has it."""
    taken, headers = set(results), {}
    for name in names:
        header = name
        while header in taken:
            header += "_data"
        headers[name] = header
        taken.add(header)
    return headers


def _cells(column: Column) -> Any:
    if column.kind != "number" or column.values is None:
        return column.texts()
    is_whole = np.all((column.values == np.round(column.values)) & (np.abs(column.values) < 2**53))
    return column.values.astype(np.int64) if is_whole else column.values
