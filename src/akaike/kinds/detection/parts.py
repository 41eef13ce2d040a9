"""The linear predictors of a model, each laid over its own rows: sites, steps between seasons, or visits."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.design.matrix import Design
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Formula
from akaike.frame import variables
from akaike.frame.table import Column, Table
from akaike.kinds.detection import DETECTION, OCCUPANCY, TRANSITIONS
from akaike.kinds.detection.survey import Survey
from akaike.solvers.linalg import CrossProducts

THETA = "theta"  # the negative binomial's, as a part with only an intercept
FARTHEST = 300.0  # a linear predictor beyond it changes nothing, and would overflow


class Part:
    def __init__(
        self, name: str, formula: Formula, table: Table, subsets: Subsets | None, start: int
    ) -> None:
        """`subsets` is given where they vary its terms, and `start` is the place of its first parameter."""
        self.name, self.formula, self.table = name, formula, table
        terms, needed = list(formula.terms), None
        if subsets:
            own = [t for t, term in enumerate(subsets.terms) if term.part == name]
            terms = [subsets.terms[t].of_part("") for t in own]
            needed = [[own.index(lower) for lower in subsets.needed[t]] for t in own]
        self.design = Design(terms, formula.intercept, table, needed)
        self.place = slice(start, start + len(self.design))
        self.matrix, self.offset = self.design.matrix, self._offset(table)
        self.products = CrossProducts(self.matrix)

    def rows(self, table: Table) -> tuple[Floats, Floats]:
        """The design matrix and the offset of any rows. A level that this part never met gives NaN."""
        columns = {name: _coded_like(table.columns[name], own) for name, own in self.table.columns.items()}
        table = replace(table, columns=columns)
        return self.design.rows(table), self._offset(table)

    def eta(self, parameters: Floats, rows: tuple[Floats, Floats] | None = None) -> Floats:
        """Models by rows."""
        matrix, offset = rows or (self.matrix, self.offset)
        eta: Floats = parameters[:, self.place] @ matrix.T
        if self.formula.offsets:
            eta += offset
        return np.clip(eta, -FARTHEST, FARTHEST, out=eta)

    @cached_property
    def constant(self) -> Floats:
        """The parameters that add 1 to every row, as nearly as its columns can."""
        if self.design.intercept:
            return np.asarray(np.eye(len(self.design))[0] / self.matrix[0, 0])
        return np.asarray(np.linalg.lstsq(self.matrix, np.ones(len(self.matrix)))[0])

    def _offset(self, table: Table) -> Floats:
        offsets = (variables.numbers(offset, table, self.table)[:, 0] for offset in self.formula.offsets)
        return sum(offsets, np.zeros(len(table)))


def parts_of(spec: ModelSpec, survey: Survey, subsets: Subsets | None) -> Iterator[Part]:
    """Those of the sites' state first, and detection last."""
    formulas = {"": spec.formula} | spec.parts | ({THETA: Formula(None)} if spec.details.is_negbin else {})
    start = 0
    for name in sorted(formulas, key=lambda name: name == DETECTION):
        formula = formulas[name]
        used = dict.fromkeys(c for v in (*formula.predictors, *formula.offsets) for c in v.columns)
        table = replace(survey.table, columns={column: survey.table.columns[column] for column in used})
        if name in TRANSITIONS:
            table = _between_seasons(name, table, survey)
        elif name != DETECTION:
            table = _of_sites(
                name or ("occupancy" if spec.family == OCCUPANCY else "abundance"), table, survey
            )
        part = Part(name, formula, table, subsets if name in ("", *spec.varied) else None, start)
        start = part.place.stop
        yield part


def _of_sites(words: str, table: Table, survey: Survey) -> Table:
    for name, column in table.columns.items():
        if (differs := _differs_within(column, survey.site_of)).any():
            site = int(survey.site_of[differs][0])
            others = "`detection`, `colonisation` or `extinction`" if survey.seasons > 1 else "`detection`"
            raise AkaikeError(
                f"{name} differs between visits to {survey.site_text(site)} "
                f"({table.locate(survey.site_of == site)}), so it cannot explain {words}, which is one value "
                f"for each site. Move it to {others}, or give each site one value, such as its mean."
            )
    return table.take(survey.first_of_site)


def _between_seasons(part: str, table: Table, survey: Survey) -> Table:
    """A row for each site in each season but the last: a step has the values of the season it leaves."""
    steps = survey.sites * (survey.seasons - 1)
    season, site = np.divmod(np.arange(steps), survey.sites)
    last_visited = np.zeros(survey.sites, dtype=np.intp)
    np.maximum.at(last_visited, survey.site_of, survey.season_of)
    columns = {}
    for name, column in table.columns.items():
        if (differs := _differs_within(column, survey.occasion_of)).any():
            row = int(differs.argmax())
            raise AkaikeError(
                f"{name} differs between visits to {survey.site_text(survey.site_of[row])} within a season "
                f"({table.locate(survey.occasion_of == survey.occasion_of[row])}), so it cannot explain "
                f"{part}. Move it to `detection`, or give each site one value a season."
            )
        rows = survey.visits[:steps, 0]
        if not _differs_within(column, survey.site_of).any():
            rows = survey.first_of_site[site]
        elif not _differs_within(column, survey.season_of).any():
            rows = survey.visits[:, 0].reshape(survey.seasons, -1).max(axis=1)[season]
        if (is_unknown := (rows < 0) & (season < last_visited[site])).any():
            step = int(is_unknown.argmax())
            raise AkaikeError(
                f"{part.capitalize()} needs {name} for {survey.site_text(site[step])} in "
                f"{survey.season_names[season[step]]}, when it has no usable visit. Use a predictor that is "
                "the same in every season or at every site, or leave such sites out with `filter`."
            )
        # Steps after a site's last visit leave the likelihood as it is, so any value will do.
        columns[name] = column.take(np.where(rows < 0, rows.max(), rows)).without_unused_levels()
    return replace(table.take(survey.first_of_site[site]), columns=columns)


def _differs_within(column: Column, groups: Ints) -> Bools:
    cells = np.asarray(column.codes if column.values is None else column.values)
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return np.asarray(np.abs(cells - cells[first][inverse]) > 1e-12 * np.abs(cells))


def _coded_like(column: Column, own: Column) -> Column:
    if column.codes is None or column.levels == own.levels:
        return column
    codes = [own.levels.index(level) if level in own.levels else -1 for level in column.levels]
    return replace(column, codes=np.array([*codes, -1])[column.codes], levels=own.levels)
