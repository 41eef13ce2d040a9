"""The times, points or tips at which the rows were sampled."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from akaike.arrays import Floats, Ints
from akaike.design.groupings import group_codes, renumbered
from akaike.errors import AkaikeError
from akaike.frame.table import Table
from akaike.kinds.correlated.columns import row_order
from akaike.kinds.correlated.notation import Correlation
from akaike.kinds.correlated.tree import species_key

MOST_DENSE = 4000  # points or tips that are all correlated with each other
MOST_PAIRS = 2 * MOST_DENSE**2  # over all groups
EARTH_RADIUS = 6371.0  # the mean, in kilometres


class Sums:
    """Adds up the last axis of an array by codes, which run from 0 without gaps."""

    def __init__(self, codes: Ints) -> None:
        self.codes, self.count = codes, int(codes.max()) + 1
        self._order = None if np.all(np.diff(codes) >= 0) else np.argsort(codes, kind="stable")
        self._starts = np.searchsorted(np.sort(codes), np.arange(self.count))

    def __call__(self, values: Floats) -> Floats:
        ordered = values if self._order is None else values.take(self._order, axis=-1)
        return ordered if self.count == len(self.codes) else np.add.reduceat(ordered, self._starts, axis=-1)

    def to_rows(self, values: Floats) -> Floats:
        is_same = self._order is None and self.count == len(self.codes)
        return values if is_same else values.take(self.codes, axis=-1)


@dataclass(frozen=True)
class Places:
    """The distinct places of each group, in order of group and then of position."""

    correlation: Correlation
    of_row: Ints
    group: Ints
    position: Floats  # places by axes; on a tree, an index into `species`
    species: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.group)

    @cached_property
    def sums(self) -> Sums:
        return Sums(self.of_row)

    def twins(self) -> Ints:
        """The rows of the first place that has several, or of two tips with no branch between them."""
        same: Ints = np.flatnonzero(np.bincount(self.of_row) > 1)[:1]
        if self.species and not same.size:
            after = np.arange(1, len(self))
            is_joined = (self.distances(after - 1, after) == 0) & (np.diff(self.group) == 0)
            first = np.flatnonzero(is_joined)[:1]
            same = np.append(first, first + 1)
        return np.flatnonzero(np.isin(self.of_row, same))

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.group)

    @cached_property
    def blocks(self) -> list[Ints]:
        """For each size of group, the places of those groups, as groups by places."""
        starts = np.cumsum(self.sizes) - self.sizes
        return [starts[self.sizes == size][:, None] + np.arange(size) for size in np.unique(self.sizes)]

    @cached_property
    def _shared_lengths(self) -> Floats:
        assert self.correlation.tree is not None
        return self.correlation.tree.shared_lengths(self.species)

    def shared_lengths(self, one: Ints, other: Ints) -> Floats:
        tips = self.position[:, 0].astype(np.intp)
        return np.asarray(self._shared_lengths[tips[one], tips[other]])

    def distances(self, one: Ints, other: Ints) -> Floats:
        """Between places, whose indices broadcast against each other."""
        if self.correlation.tree:
            depths = self.shared_lengths(one, one) + self.shared_lengths(other, other)
            return np.maximum(depths - 2 * self.shared_lengths(one, other), 0)
        straight = np.sqrt(sum(np.square(axis[one] - axis[other]) for axis in self.position.T))
        if self.correlation.is_geographic:  # from the chord to the great circle
            return np.asarray(2 * EARTH_RADIUS * np.arcsin(np.minimum(straight / 2, 1)))
        return np.asarray(straight)

    def with_copies(self, rows: Ints, copies: Ints) -> "Places":
        """Repeated rows, in which each round of copies is independent of the others."""
        at = self.of_row[rows]
        return _gathered(self, renumbered(self.group[at] + len(self.sizes) * copies), self.position[at])

    def blocks_of_rows(self, count: int) -> Ints:
        """About this many runs of time, patches or clades."""
        points, first, at = np.unique(self.position, axis=0, return_index=True, return_inverse=True)
        if len(points) <= count:
            return at[self.of_row]
        if self.correlation.along == "time":
            return np.asarray(at * count // len(points))[self.of_row]
        condensed = scipy.spatial.distance.squareform(self.distances(first[:, None], first), checks=False)
        merges = scipy.cluster.hierarchy.linkage(condensed, "average" if self.correlation.tree else "ward")
        return renumbered(scipy.cluster.hierarchy.fcluster(merges, count, "maxclust"))[at][self.of_row]


def places_of(correlation: Correlation, table: Table) -> Places:
    species: tuple[str, ...] = ()
    if correlation.tree:
        species, position = _tips(correlation, table)
    else:
        position = _times(correlation, table) if correlation.along == "time" else _points(correlation, table)
    empty = Places(correlation, table.lines[:0], table.lines[:0], position, species)
    places = _gathered(empty, group_codes(correlation.group, table), position)
    _check_sizes(places)
    return places


def _gathered(like: Places, group: Ints, position: Floats) -> Places:
    order = np.lexsort((*position.T[::-1], group))
    is_new = np.append(True, (np.diff(group[order]) != 0) | np.diff(position[order], axis=0).any(axis=1))
    of_row = np.empty(len(order), dtype=np.intp)
    of_row[order] = np.cumsum(is_new) - 1
    return replace(like, of_row=of_row, group=group[order[is_new]], position=position[order[is_new]])


def _times(correlation: Correlation, table: Table) -> Floats:
    if not correlation.axes:
        return row_order(correlation, table)[:, None]
    name = correlation.axes[0]
    if (times := table.columns[name].values) is None:
        raise AkaikeError(
            f"{correlation.structure} needs numbers or dates, and {name} is text. Number the times in a "
            f"column of their own. If {name} names the series, write it after '|', as in ~ year | {name}."
        )
    if correlation.structure == "corAR1" and (between := np.abs(times - np.round(times)) > 1e-9).any():
        raise AkaikeError(
            f"corAR1 needs whole-number times, and {name} has others ({table.locate(between)}). Use corCAR1, "
            "which takes any times."
        )
    return (np.round(times) if correlation.structure == "corAR1" else times)[:, None]


def _points(correlation: Correlation, table: Table) -> Floats:
    """Longitude and latitude become points on a sphere of radius 1."""
    points = np.array([table.columns[name].values for name in correlation.axes], dtype=float).T
    if not correlation.is_geographic:
        return points
    if [name.lower()[:3] for name in correlation.axes] == ["lat", "lon"]:
        points = points[:, ::-1]
    if (outside := (np.abs(points) > [360, 90]).any(axis=1)).any():
        raise AkaikeError(
            f"haversine takes longitude and then latitude, in degrees, and {' and '.join(correlation.axes)} "
            f"go beyond those ({table.locate(outside)}). Swap them or, for projected coordinates, remove "
            "`metric`."
        )
    east, north = np.radians(points[:, 0] % 360), np.radians(points[:, 1])
    return np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def _tips(correlation: Correlation, table: Table) -> tuple[tuple[str, ...], Floats]:
    column, tree = table.columns[correlation.axes[0]].without_unused_levels(), correlation.tree
    assert tree is not None and column.codes is not None
    if strangers := tree.missing(column.levels):
        raise AkaikeError(f"The tree in {tree.path} lacks {strangers[0]}. Leave out its rows, or add it.")
    nodes, tip = np.unique([tree.tips[species_key(level)] for level in column.levels], return_inverse=True)
    return tuple(tree.labels[node] for node in nodes), tip[column.codes, None].astype(float)


def _check_sizes(places: Places) -> None:
    correlation, largest = places.correlation, max(int(places.sizes.max()), len(places.species))
    noun = {"time": "time", "space": "point", "tree": "tip"}[correlation.along]
    if places.sizes.max() < 2:
        where = f"Each level of {correlation.group} has" if correlation.groups else "The rows have"
        raise AkaikeError(f"{where} only one {noun}, so {correlation} has nothing to describe. Remove it.")
    if correlation.along == "time":
        return
    way_out = (
        "Analyse clades apart, with `by`."
        if correlation.tree
        else (
            "Split the area into independent regions, as in ~ x + y | region, or round the coordinates under "
            "`derive` so that neighbours share a point, with nugget = TRUE."
        )
    )
    if largest > MOST_DENSE:
        raise AkaikeError(
            f"{correlation} links {largest:,} {noun}s, and the limit is {MOST_DENSE:,}. {way_out}"
        )
    if (pairs := int(np.sum(places.sizes**2))) > MOST_PAIRS:
        raise AkaikeError(
            f"The squares of the groups' numbers of {noun}s add up to {pairs:,} in {correlation}, and the "
            f"limit is {MOST_PAIRS:,}. Use smaller groups."
        )
