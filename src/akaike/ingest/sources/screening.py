"""Asks about rows that are no observations, or leaves them out where the config says so."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from akaike.arrays import Ints
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.formula.syntax import parse_tree, walk
from akaike.ingest.names import wide_columns
from akaike.ingest.sources.copies import find_copies
from akaike.ingest.sources.sheet import Doubt, Sheet
from akaike.ingest.sources.totals import find_totals


def screened(sheets: Sequence[Sheet], settings: Settings) -> list[Sheet]:
    """Raises nothing, since a filter may yet remove the rows. `Sheet.refuse_doubts` does the asking."""
    with np.errstate(all="ignore"):
        found = [sheet if settings.total_rows == "keep" else _for_totals(sheet, settings) for sheet in sheets]
        copies = [] if settings.repeated_rows == "keep" else list(find_copies(found, _responses(settings)))
    for position, rows, original in copies:
        sheet = found[position]
        if settings.repeated_rows == "drop":
            found[position] = _without(sheet, rows, f"repeats of {original.title}")
            continue
        problem = (
            f"{len(rows):,} of this file's {len(sheet.lines):,} rows are also in {original.title}, and would "
            "count twice. List under `data` only the files to use, or set `repeated_rows: drop` to use each "
            "such row once. If they are separate observations, set `repeated_rows: keep`."
        )
        found[position] = replace(sheet, doubts=(*sheet.doubts, Doubt(sheet.lines[rows], problem)))
    return found


def _for_totals(sheet: Sheet, settings: Settings) -> Sheet:
    totals = list(find_totals(sheet))
    if totals and settings.total_rows == "drop":
        return _without(sheet, np.unique(np.concatenate([rows for rows, _ in totals])), "totals")
    advice = "Delete such rows, or set `total_rows: drop`. If they are observations, set `total_rows: keep`."
    return replace(
        sheet, doubts=tuple(Doubt(sheet.lines[rows], f"{sign}. {advice}") for rows, sign in totals)
    )


def _without(sheet: Sheet, rows: Ints, reason: str) -> Sheet:
    note = f"Left out as {reason}: {sheet.locate(sheet.lines[rows])}."
    return replace(sheet.take(np.delete(np.arange(len(sheet.lines)), rows)), notes=(*sheet.notes, note))


def _responses(settings: Settings) -> set[str]:
    names = {*settings.responses, *settings.gather.get("columns", ())}
    names.update(name for columns in wide_columns(settings).values() for name in columns)
    for left in {model.formula.partition("~")[0] for model in settings.models}:
        with suppress(AkaikeError):
            names.update(node.text for node in walk(parse_tree(left)) if node.kind == "name")
    return names
