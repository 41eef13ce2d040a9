"""Which visits were made to which site in which season, and what they recorded."""

import re
from functools import cached_property

import numpy as np
import scipy

from akaike.arrays import Floats, Ints
from akaike.design.response import Response
from akaike.errors import AkaikeError, listed
from akaike.formula.spec import ModelSpec
from akaike.frame import variables
from akaike.frame.table import Column, Table
from akaike.kinds.detection import OCCUPANCY, WIDE_ROW

FEWEST_SITES = 3
MOST_SEASONS, MOST_VISITS = 100, 2000
_NOT_DETECTED = re.compile(r"0|a|f|n|no|none|false|absen(t|ce)|missed|neg(ative)?|(not|non|un).*")


class Survey:
    """A row of the table is a visit. A site in one season is an occasion, numbered season by season."""

    def __init__(self, spec: ModelSpec, table: Table) -> None:
        self.table, self.details = table, spec.details
        sites = table.columns[self.details.site].as_factor().without_unused_levels()
        self.site_of, self.site_names = np.asarray(sites.codes), sites.levels
        self.season_of: Ints = np.zeros(len(table), dtype=np.intp)
        self.season_names: tuple[str, ...] = ("",)
        if self.details.season:
            self.season_of, self.season_names = _seasons(self.details.season, table)
        self.sites, self.seasons = len(self.site_names), len(self.season_names)
        self.occasion_of: Ints = self.season_of * self.sites + self.site_of
        self.visit_counts: Ints = np.bincount(self.occasion_of, minlength=self.sites * self.seasons)
        self.first_of_site: Ints = np.unique(self.site_of, return_index=True)[1]
        self._check_effort()

    @cached_property
    def visits(self) -> Ints:
        """Occasions by visits: their rows in the order of the table, and then -1."""
        counts = self.visit_counts
        rows = np.full((len(counts), counts.max()), -1)
        rows[np.arange(counts.max()) < counts[:, None]] = np.argsort(self.occasion_of, kind="stable")
        return rows

    def totals(self, values: Floats) -> Floats:
        """From models by visits to models by occasions."""
        return np.asarray((self._membership @ values.T).T)

    def totals_of_products(self, columns: Floats) -> "scipy.sparse.csr_array":
        """The matrix that totals the visits' values times each of these columns: columns, then occasions."""
        return scipy.sparse.vstack([self._membership * column for column in columns.T], format="csr")

    @cached_property
    def _membership(self) -> "scipy.sparse.csr_array":
        rows = np.arange(len(self.table))
        shape = len(self.visit_counts), len(rows)
        return scipy.sparse.csr_array((np.ones(len(rows)), (self.occasion_of, rows)), shape)

    def site_text(self, site: int) -> str:
        if self.details.site == WIDE_ROW:
            return "one site"
        return f"{self.details.site} {self.site_names[site]}"

    def _check_effort(self) -> None:
        site, season = self.details.site, self.details.season
        if self.visit_counts.max() < 2:
            advice = f" Check that {site} names the site and not the visit." * (site != WIDE_ROW)
            raise AkaikeError(
                f"No site has more than one usable visit{' in a season' * bool(season)}, so a species that "
                f"was missed cannot be told from one that was absent.{advice} With one visit to each site, "
                "use `family: binomial` or `family: poisson`, which describe what was seen."
            )
        if self.sites < FEWEST_SITES:
            raise AkaikeError(
                f"There are usable visits to only {self.sites} of the {FEWEST_SITES} or more sites that are "
                "needed to compare models. Check `site`, or add data."
            )
        if self.visit_counts.max() > MOST_VISITS:
            busiest = int(self.visit_counts.argmax()) % self.sites
            raise AkaikeError(
                f"There are {self.visit_counts.max():,} visits to {self.site_text(busiest)}, and the limit "
                f"is {MOST_VISITS:,}. Pool them into longer visits, such as weeks."
            )
        if season and (self.visit_counts.reshape(self.seasons, -1) > 0).sum(axis=0).max() < 2:
            raise AkaikeError(
                f"No site was visited in more than one {season}, so nothing shows colonisation or "
                "extinction. Check that `site` names a column that labels a site in the same way every "
                "season, or remove `season`."
            )


def _seasons(name: str, table: Table) -> tuple[Ints, tuple[str, ...]]:
    """In the order of time. A year that is skipped in an even series still passes, without visits."""
    column = table.columns[name]
    factor = column.as_factor().without_unused_levels()
    codes, levels = np.asarray(factor.codes), factor.levels
    if not 2 <= len(levels) <= MOST_SEASONS:
        raise AkaikeError(
            f"`season` needs from 2 to {MOST_SEASONS} seasons, and {name} has {len(levels):,}. Name a column "
            "such as the year, or remove `season` for a single one."
        )
    times = _times(name, column, levels, np.unique(codes, return_index=True)[1])
    order = np.argsort(times)
    places = np.argsort(order)
    if column.kind == "number":
        steps = (times - times.min()) / np.diff(times[order]).min()
        if not (steps % 1).any() and steps.max() < 2 * len(levels):
            every = np.linspace(times.min(), times.max(), int(steps.max()) + 1)
            return steps.astype(np.intp)[codes], Column("number", every).as_factor().levels
    return places[codes], tuple(levels[level] for level in order)


def _times(name: str, column: Column, levels: tuple[str, ...], first_rows: Ints) -> Floats:
    if column.values is not None:
        return column.values[first_rows]
    if list(levels) not in (sorted(levels), sorted(levels, key=str.casefold)):
        return np.arange(len(levels), dtype=float)  # someone has put them in order
    if len({re.sub(r"\d+", "0", level) for level in levels}) > 1:
        raise AkaikeError(
            f"The order of the seasons in {name} is not known: {listed(levels)}. List them in order, as in "
            f"`levels: {{{name}: [first, second]}}`, or, if that order is alphabetical, number them."
        )
    numbers = [[int(digits) for digits in re.findall(r"\d+", level)] for level in levels]
    return np.array([sorted(numbers).index(own) for own in numbers], dtype=float)


def recorded(spec: ModelSpec, table: Table) -> Response:
    """What each visit found: 0 or 1, or a count."""
    side = spec.formula.outcomes[0]
    name, is_occupancy, success = (
        side.text if side.kind == "name" else str(side),
        spec.family == OCCUPANCY,
        "",
    )
    if variables.is_factor(side, table):
        column = variables.factor(side, table)
        found = [level for level in column.levels if not _NOT_DETECTED.fullmatch(level.casefold())]
        if not is_occupancy or len(found) > 1 or len(column.levels) > len(found) + 1:
            way_out = f'Say which is a detection, as in I({side} == "{(found or column.levels)[0]}")'
            raise AkaikeError(
                f"The response {name} is text, with the levels {listed(column.levels)}. "
                f"{way_out if is_occupancy else 'The family n_mixture needs counts'}, and list any mark for "
                "a visit that was not made under `missing`."
            )
        success = "".join(found)
        y = np.array([level in found for level in column.levels], dtype=float)[column.codes]
    else:
        y = variables.numbers(side, table, table)[:, 0]
    if (is_bad := (y < 0) | (y % 1 > 0) | (is_occupancy & (y > 1))).any():
        domain = "0 or 1 for each visit" if is_occupancy else "whole counts from 0"
        advice = f" If any count means a detection, write I({side} > 0), or use `family: n_mixture`."
        raise AkaikeError(
            f"The family {spec.family} needs {domain}, but {name} has values such as {y[is_bad][0]:.6g} "
            f"({table.locate(is_bad)}).{advice * bool(is_occupancy and y.min() >= 0)} List any code for a "
            "visit that was not made under `missing`."
        )
    if not y.any():
        raise AkaikeError(
            f"The response {name} has no detection in {len(y):,} visits, so a species that is absent cannot "
            "be told from one that is always missed. Check the column, or leave this response out."
        )
    if not np.ptp(y):
        raise AkaikeError(
            f"The response {name} is {y[0]:g} on all {len(y):,} visits, so there is nothing to explain. "
            "Visits that found nothing must be in the table too, with a 0."
        )
    return Response(name, y, success=success, is_proportion=is_occupancy)
