"""Refuses a row of totals, which would otherwise be fitted as one huge observation."""

import re

import numpy as np

from akaike.arrays import Floats
from akaike.config.problems import shown
from akaike.errors import AkaikeError, listed
from akaike.frame.table import Table
from akaike.ingest.sources.sheet import Sheet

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
    ends = np.searchsorted(table.file_codes, range(table.file_codes[-1] + 1), side="right")
    numbers = {
        name: c.values for name, c in table.columns.items() if c.kind == "number" and c.values is not None
    }
    for start, end in zip([0, *ends], ends, strict=False):
        filled = {
            name: values[start:end] for name, values in numbers.items() if values[end - 1] == values[end - 1]
        }
        sums = {name: found for name, values in filled.items() if (found := _as_sum(values))}
        is_long_and_exact = any(count >= 10 and error < 1e-9 for count, error in sums.values())
        if is_long_and_exact or 2 * len(sums) > max(len(filled), 2):
            raise AkaikeError(
                f"{table.locate(np.array([end - 1]))}: this row is the sum of the rows above it in "
                f"{listed(map(shown, sums))}. Delete it, or move it up if it is an observation."
            )


def _as_sum(values: Floats) -> tuple[int, float] | None:
    """If the last value is about the sum of three or more others: their count, and the relative error."""
    above, last = values[:-1], float(values[-1])
    with np.errstate(all="ignore"):
        total = above.sum()
        if np.isnan(total):  # only then, since `nansum` copies the column
            total = np.nansum(above)
        error = abs(float(total) / last - 1) if last else 1.0
    count = int((np.abs(above) > 0).sum()) if error <= 1e-4 else 0
    return (count, error) if count >= 3 else None
