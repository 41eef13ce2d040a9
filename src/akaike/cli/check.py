"""`akaike check`: shows how the config and the data are read, without fitting."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from akaike.analysis import Analysis
from akaike.config.load import load_config
from akaike.config.settings import Settings
from akaike.errors import AkaikeError, listed
from akaike.frame.records import ColumnSummary, DataSummary, Frame
from akaike.ingest.frames import read_frames
from akaike.report.rounding import datum, day

_MOST_LISTED = 20


def check(config: Path) -> int:
    problems = []
    for name, settings in load_config(config).items():
        print(name)
        found = _check_dataset(settings)
        print("  Not ready: see below.\n" if found else "")
        problems += [f"{name}: {problem}" for problem in dict.fromkeys(found)]
    if problems:
        raise AkaikeError(*problems, f"{len(problems)} problem{'s' * (len(problems) > 1)} to put right.")
    print("No problems found.")
    return 0


def _check_dataset(settings: Settings | AkaikeError) -> list[str]:
    if isinstance(settings, AkaikeError):
        return list(settings.problems)
    try:
        frames = read_frames(settings)
    except AkaikeError as error:
        # The data can still be shown and guarded when only the rows to predict are at fault.
        others = _check_dataset(replace(settings, predict=None)) if settings.predict else []
        return [*error.problems, *others]
    problems = []
    for position, (label, frame) in enumerate(frames.items()):
        try:
            if isinstance(frame, AkaikeError):
                raise frame
            if label:
                print(f"  {label}")
            for line in _describe(settings, frame, in_full=position == 0):
                print(f"{'    ' if label else '  '}{line}")
        except AkaikeError as error:
            problems += [f"{label}: {problem}" if label else problem for problem in error.problems]
    return problems


def _describe(settings: Settings, frame: Frame, in_full: bool) -> Iterator[str]:
    summary = frame.summary
    if in_full:
        yield from (f"{file.path}: {file.rows:,} rows, {file.read_as}" for file in summary.files)
        yield from _column_table(summary)
    yield f"Rows: {summary.rows_used:,} used of {summary.rows_read:,}"
    for column in summary.columns:
        if column.missing:
            yield f"  {column.missing:,} lost with no {column.name} ({column.missing_at})"
    yield from (f"Note: {note}" for note in summary.notes)
    analysis = Analysis(settings, frame)
    analysis.validate()
    candidates = analysis.candidates
    yield f"Candidates: {len(candidates):,}"
    if in_full and len(candidates) <= _MOST_LISTED:
        yield from (f"  {name}" for name in candidates.names(np.arange(len(candidates))))


def _column_table(summary: DataSummary) -> Iterator[str]:
    rows = [("Column", "Role", "Read as", "Values")]
    rows += [(column.name, column.role, column.kind, _values(column)) for column in summary.columns]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _values(column: ColumnSummary) -> str:
    if column.role == "group":
        return f"{len(column.levels):,} groups"
    if column.levels and column.role == "response":
        return f"{listed(column.levels, 8)} (the success is {column.levels[-1]})"
    if column.levels:
        return listed([f"{column.levels[0]} (reference)", *column.levels[1:]], 8)
    if column.minimum is None or column.maximum is None:
        return ""
    write = day if column.kind == "date" else datum
    return f"{write(column.minimum)} to {write(column.maximum)}"
