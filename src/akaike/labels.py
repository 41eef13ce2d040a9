"""Columns' display names, put into the names of terms, coefficients and models."""

import re
from collections.abc import Mapping

from akaike.rounding import SUPERSCRIPTS, TIMES

_NAME = r"`[^`]*`|[\w.]+"
_PIECE = re.compile(
    rf"""
    (?P<level>\[.*?\](?=:|$|\ \+\ ))
    | "[^"]*" | '[^']*'
    | \bI\((?P<base>{_NAME})\^(?P<power>\d+)\)
    | [\w.]+\( | [\w.]+\ =\ (?!=)       # a function's name, or an argument's
    | (?P<column>{_NAME})
    | (?P<colon>:(?!\ ))
    """,
    re.VERBOSE,
)


def labelled(name: str, labels: Mapping[str, str]) -> str:
    """`log(depth):soil[peat]` as `log(Depth, m) x Soil type [peat]`. It is unchanged if no label applies."""
    if name in labels:
        return labels[name]
    columns = ((piece["column"] or piece["base"] or "").strip("`") for piece in _PIECE.finditer(name))
    if labels.keys().isdisjoint(columns):
        return name

    def shown(piece: re.Match[str]) -> str:
        if column := piece["column"] or piece["base"]:
            return labels.get(column.strip("`"), column) + (piece["power"] or "").translate(SUPERSCRIPTS)
        return f" {TIMES} " if piece["colon"] else f" {piece[0]}" if piece["level"] else piece[0]

    return _PIECE.sub(shown, re.sub(rf"\bfactor\(({_NAME})\)", r"\1", name))
