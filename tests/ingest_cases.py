"""A small field table, and ways to write it and read it back."""

import numpy as np
import pytest

from akaike.config.load import parse_config
from akaike.errors import AkaikeError
from akaike.ingest.frames import read_frames

FORMULA = "mass ~ depth + habitat + count"
ROWS = [
    ["mass", "depth", "habitat", "count"],
    ["12.5", "0.25", "bog", "3"],
    ["9.75", "-1.5", "Fen", "1250"],
    ["14", "2.125", "pré salé", "7"],
    ["11.25", "", "bog", "0"],
    ["8.5", "0.5", "None", "12"],
    ["10.1", "1.75", "Fen", "5"],
    ["13.3", "3", "pré salé", "2"],
]
CLEAN = {
    "mass": [12.5, 9.75, 14, 8.5, 10.1, 13.3],
    "depth": [0.25, -1.5, 2.125, 0.5, 1.75, 3],
    "habitat": ["bog", "Fen", "pré salé", "None", "Fen", "pré salé"],
    "count": [3, 1250, 7, 12, 5, 2],
}


def text_of(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def with_cell(line, column, cell):
    rows = [list(row) for row in ROWS]
    rows[line - 1][ROWS[0].index(column)] = cell
    return rows


def beside_y(cells):
    """A table of these cells as `x`, with a response."""
    return text_of(
        [["y", "x"], *([f"{row * 7 % 5}.{row + 1}", cell] for row, cell in enumerate(cells))], "\t"
    )


def frames_of(folder, content, formula=FORMULA, **keys):
    """`content` is saved as plots.csv, unless it is None."""
    if content is not None:
        content = text_of(content) if isinstance(content, list) else content
        (folder / "plots.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    given = {"data": "plots.csv", **({} if "models" in keys else {"all_subsets": formula}), **keys}
    settings = parse_config({"datasets": {"plots": given}}, folder)["plots"]
    assert not isinstance(settings, AkaikeError), settings
    return read_frames(settings)


def frame_of(*arguments, **keys):
    return frames_of(*arguments, **keys)[""]


def refusal(*arguments, **keys):
    with pytest.raises(AkaikeError) as caught:
        frames_of(*arguments, **keys)
    return str(caught.value)


def contents(table):
    """Each column as a list of numbers or of levels, with None for missing."""
    return {
        name: [None if np.isnan(value) else value for value in column.values.tolist()]
        if column.codes is None
        else [(*column.levels, None)[code] for code in column.codes]
        for name, column in table.columns.items()
    }
