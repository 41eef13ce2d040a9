"""Writes the config's `filter` that leaves out given rows."""

from akaike.arrays import Ints
from akaike.config.document import yaml_quoted
from akaike.config.settings import Settings
from akaike.formula.structure import quoted, spelled
from akaike.frame.records import Frame

LINE = ".line"  # in a filter, a row's line in its file, or its position from 1 in a DataFrame
FILE = ".file"

_QUOTE = '"'


def filter_without(rows: Ints, frame: Frame, settings: Settings) -> str:
    """Any filter that is there already, and then not these rows of `frame.table`."""
    table, conditions = frame.table.take(rows), {}
    if len(table.files) > 1:
        conditions[FILE] = [table.files[code] for code in table.file_codes]
    if name := settings.gather.get("names"):
        conditions[name] = frame.prepared[name].take(rows).texts()
    lines: dict[tuple[str, ...], set[int]] = {}
    for line, *texts in zip(table.lines.tolist(), *conditions.values(), strict=True):
        lines.setdefault(tuple(texts), set()).add(line)
    parts = [f"({settings.filter})" if "|" in settings.filter else settings.filter] if settings.filter else []
    for labels, found in lines.items():
        tests = [
            f"{spelled(n)} == {quoted(text, _QUOTE)}" for n, text in zip(conditions, labels, strict=True)
        ]
        numbers = ", ".join(map(str, sorted(found)))
        tests.append(f"{LINE} %in% c({numbers})" if len(found) > 1 else f"{LINE} == {numbers}")
        parts.append(f"!({' & '.join(tests)})")
    return " & ".join(parts)


def filter_line(rows: Ints, frame: Frame, settings: Settings) -> str:
    """The same, ready to paste into a config."""
    return f"filter: {yaml_quoted(filter_without(rows, frame, settings))}"
