"""Adds another table's columns, and never a row."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from akaike.arrays import Ints
from akaike.config.problems import shown
from akaike.errors import AkaikeError, listed
from akaike.formula.spec import Use
from akaike.frame.records import Key
from akaike.ingest.names import is_row_names
from akaike.ingest.preparation.keys import Matching
from akaike.ingest.preparation.prepared import Located, Prepared, Source


def key_of(entry: Mapping[str, Any], left: Prepared, right: Prepared) -> Key:
    """The columns that the tables share, unless `key` names them."""
    if given := entry.get("key"):
        key = tuple(given.items() if isinstance(given, dict) else zip(given, given, strict=True))
        for first, second in key:
            left.index(first), right.index(second)
        return key
    shared = [
        (left.header.names[left.index(name)], name)
        for index, name in enumerate(right.header.names)
        if name and left.header.find(name) and not is_row_names(right, index)
    ]
    if not shared:
        raise AkaikeError(
            f"{right.title} shares no column with {left.title}. Name the two that match, the data's first: "
            f"join: {{data: {entry['data']}, key: {{site: site_code}}}}."
        )
    return tuple(shared)


def refuse_doubtful_key(matching: Matching, unmatched: Ints) -> None:
    """Two files may each have a `date` or `notes` of their own, which is then no part of the key."""
    left, key = matching.left.take(unmatched), matching.key
    shorter = [*((pair,) for pair in key), *(key[:i] + key[i + 1 :] for i in range(len(key)))]
    for part in dict.fromkeys(shorter) if len(key) > 1 else ():
        matched = False
        with suppress(AkaikeError):
            matched = bool((Matching(left, matching.right, part).rows() >= 0).any())
        if matched:
            names = [[name for name, _ in pairs] for pairs in (key, part)]
            raise AkaikeError(
                f"{matching.right.title} shares the columns {listed(map(shown, names[0]))} with the data. "
                f"Some rows match by {listed(map(shown, names[1]))} but not by all of them "
                f"({left.rows.locate(np.arange(len(left)))}). Say which is the key, as in "
                f"join: {{data: {matching.right.title}, key: [{', '.join(names[1])}]}}."
            )


def joined(left: Prepared, right: Prepared, key: Key, matches: Ints) -> Prepared:
    """Every row of `left` has its match."""
    table = left.with_columns(
        _added(right, key, lambda name, rows: matches if rows is None else matches[rows])
    )
    return replace(table, title=f"{left.title} or {right.title}")


def joined_if_needed(new: Prepared, right: Prepared, key: Key) -> Prepared:
    """For rows to predict, which need the key only if they lack a column that the models use."""
    matching = Matching(new, right, key)
    all_matches = cache(matching.rows)

    def matches(name: str, rows: Ints | None) -> Ints:
        if lacking := [first for first, _ in key if not new.header.find(first)]:
            raise AkaikeError(
                f"There is no column {shown(name)} in {new.title}, nor {listed(map(shown, lacking))}, by "
                f"which to find it in {right.title}. Add one or the other."
            )
        rows = np.arange(len(new)) if rows is None else rows
        if len(unmatched := rows[all_matches()[rows] < 0]):
            raise AkaikeError(
                f"{new.rows.locate(unmatched)}: {right.title} has no {matching.described(unmatched)}, so "
                f"{shown(name)} is unknown there. Correct those rows, or give that column beside them."
            )
        return all_matches()[rows]

    return new.with_columns(pair for pair in _added(right, key, matches) if not new.header.find(pair[0]))


def _added(
    right: Prepared, key: Key, matches: Callable[[str, Ints | None], Ints]
) -> list[tuple[str, Source]]:
    def source(name: str, rows: Ints | None, use: Use) -> Located:
        return right.locate(name, matches(name, rows), use)

    keys = {right.index(second) for _, second in key}
    names = enumerate(right.header.names)
    return [(name, source) for index, name in names if index not in keys and not is_row_names(right, index)]
