"""What a correlation needs of the table before incomplete rows are dropped."""

from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.design.groupings import group_codes
from akaike.errors import AkaikeError, listed
from akaike.frame.table import Column, Table
from akaike.kinds.correlated.notation import Correlation
from akaike.kinds.correlated.tree import Tree, species_key

MOST_NAMED = 12


def own_columns(correlation: Correlation, table: Table) -> tuple[dict[str, Column], list[str]]:
    if correlation.tree:
        return _without_strangers(correlation.tree, correlation.axes[0], table)
    if correlation.axes:
        return {}, []
    return {_order_name(correlation): Column("number", row_order(correlation, table))}, []


def row_order(correlation: Correlation, table: Table) -> Floats:
    """Each row's place in its group, counting the rows that were lost."""
    column = table.columns.get(_order_name(correlation))
    if column is not None and column.values is not None:
        return column.values
    is_known = np.ones(len(table), dtype=bool)
    for name in correlation.groups:
        is_known &= ~table.columns[name].is_missing
    return places_within(np.where(is_known, group_codes(correlation.group, table), -1)).astype(float)


def places_within(codes: Ints) -> Ints:
    """For each item, how many earlier ones have its code."""
    order, places = np.argsort(codes, kind="stable"), np.empty(len(codes), dtype=np.intp)
    places[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return places


def _order_name(correlation: Correlation) -> str:
    return f"(row order in {correlation.group})" if correlation.groups else "(row order)"


def _without_strangers(tree: Tree, name: str, table: Table) -> tuple[dict[str, Column], list[str]]:
    column = table.columns[name].without_unused_levels()
    assert column.codes is not None
    if not (strangers := tree.missing(column.levels)):
        return {}, []
    taken = set(map(species_key, column.levels))
    spare = {key.lower(): tree.labels[node] for key, node in tree.tips.items() if key not in taken}

    def with_match(species: str) -> str:
        near = get_close_matches(species_key(species).lower(), spare, n=1, cutoff=0.8)
        return f"{species} (the tree has {spare[near[0]]})" if near else species

    named = listed([*map(with_match, strangers[: MOST_NAMED + 1]), *strangers[MOST_NAMED + 1 :]], MOST_NAMED)
    if len(strangers) == len(column.levels):
        raise AkaikeError(
            f"No value of {name} is a tip of the tree in {tree.path}. The data have {named}, and the tree "
            f"has {listed(filter(None, tree.labels), 3)}. Spell them alike, or name another column."
        )
    is_lost = np.append(np.isin(column.levels, strangers), False)[column.codes]
    note = (
        f"The tree in {tree.path} lacks {len(strangers):,} species, whose rows are left out of every model: "
        f"{named} ({table.locate(is_lost)})."
    )
    return {name: replace(column, codes=np.where(is_lost, -1, column.codes))}, [note]
