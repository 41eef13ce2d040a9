"""`akaike check`: shows how the config and the data are read, without fitting."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from akaike.analysis import Analysis
from akaike.config.load import SettingsError, load_config
from akaike.config.settings import Settings
from akaike.errors import AkaikeError, listed, printable
from akaike.frame.correlations import strong_correlations
from akaike.frame.records import ColumnSummary, DataSummary, Frame, Sampling
from akaike.ingest.frames import read_frames
from akaike.rounding import datum, day

_MOST_LISTED = 20
_GROUPINGS = ("group", "series", "species", "stratum", "cluster")
_OF_ONE_ANALYSIS = ("chosen", "incomplete", "no trials")
_STEPS = {
    "read": "{step.rows:,} read",
    "unmatched": "{gone:,} lost with no match in {step.subject} ({step.detail})",
    "matched": "{step.rows:,} matched in {step.subject}, by {step.detail}",
    "visits": "{step.rows:,} with a row for each of {step.subject} visits",
    "gathered": "{step.rows:,} after gathering {step.subject} columns",
    "filtered": "{gone:,} filtered out, leaving {step.rows:,}",
    "undecided": "{gone:,} lost where the filter is missing ({step.detail})",
    "uncounted": "{gone:,} lost with no {step.subject} ({step.detail})",
    "repeated": "{step.rows:,} after repeating each as often as {step.subject} says",
    "chosen": "{step.rows:,} where {step.subject}",
    "no trials": "{gone:,} lost with no trials ({step.detail})",
}


def check(config: Path) -> int:
    problems = []
    for name, settings in load_config(config).items():
        print(printable(name))
        found = _check_dataset(settings)
        print("  Not ready: see below.\n" if found else "")
        problems += [f"{name}: {problem}" for problem in dict.fromkeys(found)]
    if problems:
        raise AkaikeError(*problems, f"{len(problems)} problem{'s' * (len(problems) > 1)} to put right.")
    print("No problems found.")
    return 0


def _check_dataset(settings: Settings | AkaikeError) -> list[str]:
    if isinstance(settings, AkaikeError):
        rest = settings.rest if isinstance(settings, SettingsError) else None
        return [*settings.problems, *(_check_dataset(rest) if rest else [])]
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
                print(f"  {printable(label)}")
            for line in _describe(settings, frame, in_full=position == 0):
                print(f"{'    ' if label else '  '}{printable(line)}")
        except AkaikeError as error:
            problems += [f"{label}: {problem}" if label else problem for problem in error.problems]
    return problems


def _describe(settings: Settings, frame: Frame, in_full: bool) -> Iterator[str]:
    summary = frame.summary
    if in_full:
        yield from (f"{file.path}: {file.rows:,} rows, {file.read_as}" for file in summary.files)
        yield from _column_table(summary)
    yield from _flow(summary, in_full)
    yield from (f"Note: {note}" for note in summary.notes)
    if in_full:
        yield from _sampling(frame.sampling)
    pairs = [f"{first} and {second} (r = {r:.2f})" for first, second, r in strong_correlations(frame)]
    if pairs:
        yield "Strongly correlated predictors, whose effects are hard to tell apart:"
        yield from (f"  {pair}" for pair in pairs[:_MOST_LISTED])
        yield from [f"  and {len(pairs) - _MOST_LISTED:,} more pairs"] * (len(pairs) > _MOST_LISTED)
    analysis = Analysis(settings, frame)
    analysis.validate()
    candidates = analysis.candidates
    yield f"Candidates: {len(candidates):,}"
    if in_full and len(candidates) <= _MOST_LISTED:
        yield from (f"  {name}" for name in candidates.names(np.arange(len(candidates))))


def _flow(summary: DataSummary, in_full: bool) -> Iterator[str]:
    """Later analyses of a dataset share the first one's preparation."""
    yield f"Rows: {summary.rows_used:,} used of {summary.rows_read:,}"
    is_prepared = any(step.kind not in ("read", *_OF_ONE_ANALYSIS) for step in summary.flow)
    before = 0
    for step in summary.flow:
        if step.kind == "incomplete":
            lost = [column for column in summary.columns if column.missing]
            yield from (f"  {c.missing:,} lost with no {c.name} ({c.missing_at})" for c in lost)
        elif step.kind == "no trials" or (in_full and is_prepared):
            yield "  " + _STEPS[step.kind].format(step=step, gone=before - step.rows)
        before = step.rows


def _sampling(sampling: Sampling) -> Iterator[str]:
    parts = {"groups": sampling.groups, "time": sampling.times, "space": sampling.space}
    if found := [f"{part} {listed(columns)}" for part, columns in parts.items() if columns]:
        yield f"Sampling: {'; '.join(found)}"


def _column_table(summary: DataSummary) -> Iterator[str]:
    rows = [("Column", "Role", "Read as", "Values")]
    rows += [(column.name, column.role, column.kind, _values(column)) for column in summary.columns]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _values(column: ColumnSummary) -> str:
    if column.role in _GROUPINGS:
        return f"{len(column.levels):,} groups"
    if len(column.levels) == 2 and column.role == "response":
        return f"{listed(column.levels, 8)} (the success is {column.levels[-1]})"
    if column.levels and column.role not in ("response", "predictor"):
        return listed(column.levels, 8)
    if column.levels:
        return listed([f"{column.levels[0]} (reference)", *column.levels[1:]], 8)
    if column.minimum is None or column.maximum is None:
        return ""
    write = day if column.kind == "date" else datum
    return f"{write(column.minimum)} to {write(column.maximum)}"
