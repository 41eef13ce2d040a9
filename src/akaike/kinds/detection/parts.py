"""The linear predictors of a model, each laid over its own rows: sites, steps between seasons, or visits."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from akaike.arrays import Floats
from akaike.design.matrix import Design
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Formula
from akaike.frame import variables
from akaike.frame.table import Table
from akaike.kinds.detection import DETECTION, OCCUPANCY, TRANSITIONS
from akaike.kinds.detection.steps import between_seasons, coded_like, differs_within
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
        if not formula.intercept and not formula.terms:
            raise AkaikeError(
                f"The formula {formula} has no intercept and no term. Write ~ 1 for a constant."
            )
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
        columns = {name: coded_like(table.columns[name], own) for name, own in self.table.columns.items()}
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
            table = between_seasons(name, list(used), survey)
        elif name != DETECTION:
            table = _of_sites(
                name or ("occupancy" if spec.family == OCCUPANCY else "abundance"), table, survey
            )
        part = Part(name, formula, table, subsets if name in ("", *spec.varied) else None, start)
        start = part.place.stop
        yield part


def _of_sites(words: str, table: Table, survey: Survey) -> Table:
    for name, column in table.columns.items():
        if (differs := differs_within(column, survey.site_of)).any():
            site = int(survey.site_of[differs][0])
            others = "`detection`, `colonisation` or `extinction`" if survey.seasons > 1 else "`detection`"
            raise AkaikeError(
                f"{name} differs between visits to {survey.site_text(site)} "
                f"({table.locate(survey.site_of == site)}), so it cannot explain {words}, which is one value "
                f"for each site. Move it to {others}, or give each site one value, such as its mean."
            )
    return table.take(survey.first_of_site)
