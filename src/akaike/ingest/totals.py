"""Refuses a row of totals, which would otherwise be fitted as one huge observation."""

import re
from collections.abc import Iterable

import numpy as np

from akaike.arrays import Floats
from akaike.config.problems import shown
from akaike.errors import AkaikeError, listed
from akaike.ingest.sources.sheet import Sheet
from akaike.ingest.table import Table

_LABEL = re.compile(
    r"(grand |overall )?(tota+le?s?|sum|summ[ae]|somme|gesamt"
    r"|mean|average|avg|mittelwert|moyenne|promedio):?",
    re.IGNORECASE,
)
_PHRASE = re.compile(r"(.+ )?sub-?totals?\b.*|.+ totals?|totals? .+", re.IGNORECASE)
_LAST_ROWS = 4
_FIRST_COLUMNS = 30


def refuse_labelled_totals(sheet: Sheet) -> None:
    """Looks at the first row and the last few. A label that other rows share is an ordinary level."""
    count = len(sheet.lines)
    rows = np.unique(np.r_[0, max(count - _LAST_ROWS, 0) : count]) if count > _LAST_ROWS else sheet.lines[:0]
    for index in range(min(len(sheet.header.names), _FIRST_COLUMNS)):
        try:
            edge = sheet.cells(index).take(rows).as_texts()
        except AkaikeError:  # a fault in a column that no model uses
            continue
        for row, code in zip(rows.tolist(), edge.codes.tolist(), strict=True):
            label = edge.texts[code][:100]
            if _LABEL.fullmatch(label) or (index == 0 and _PHRASE.fullmatch(label)):
                whole = sheet.cells(index).as_texts()
                if "subtotal" in label.lower() or (whole.codes == whole.codes[row]).sum() == 1:
                    raise AkaikeError(
                        f"{sheet.path}, line {sheet.lines[row]}: the row marked {shown(label)} looks like a "
                        "summary of the others. Delete it, or change that cell if the row is an observation."
                    )


def refuse_unlabelled_totals(table: Table) -> None:
    """Looks at each file's last row."""
    ends = np.flatnonzero(np.diff(table.file_codes, append=-1)) + 1
    numbers = {
        name: c.values for name, c in table.columns.items() if c.kind == "number" and c.values is not None
    }
    for start, end in zip([0, *ends], ends, strict=False):
        filled = {
            name: values[start:end] for name, values in numbers.items() if values[end - 1] == values[end - 1]
        }
        sums = {name: count for name, values in filled.items() if (count := _values_summed(values))}
        if _is_beyond_chance(sums.values(), len(filled)):
            raise AkaikeError(
                f"{table.locate(np.array([end - 1]))}: this row is the sum of the rows above it in "
                f"{listed(map(shown, sums))}. Delete it, or move it up if it is an observation."
            )


def _values_summed(values: Floats) -> int:
    """How many values the last is the sum of, or 0 if it is not their sum."""
    above, last = values[:-1], float(values[-1])
    with np.errstate(all="ignore"):
        total = float(above.sum(where=above == above))
    return int((np.abs(above) > 0).sum()) if last and abs(total - last) <= 1e-4 * abs(last) else 0


def _is_beyond_chance(counts: Iterable[int], columns: int) -> bool:
    counts = [count for count in counts if count >= 3]
    return max(counts, default=0) >= 10 or (len(counts) >= 2 and 2 * len(counts) > columns)
