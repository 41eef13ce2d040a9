"""The categories of a response, in their order."""

from dataclasses import dataclass

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.design.response import Response
from akaike.errors import AkaikeError, listed
from akaike.formula.spec import ModelSpec
from akaike.frame import variables
from akaike.frame.table import Column, Table

MOST_CATEGORIES = 30


@dataclass(frozen=True)
class Categories:
    """Numbers keep their values in `response`, so that the guard lets a count model rank beside these."""

    response: Response
    levels: tuple[str, ...]
    values: Floats  # of each level, in `response`

    def __len__(self) -> int:
        return len(self.levels)

    def codes(self, y: Floats) -> Ints:
        return np.searchsorted(self.values, y)

    def counts(self, codes: Ints, weights: Floats | None = None) -> Floats:
        """Replicates by categories."""
        each = [(codes == code) * (1.0 if weights is None else weights) for code in range(len(self))]
        return np.column_stack([rows.sum(axis=1) for rows in each])

    def drawn(self, rng: np.random.Generator, cumulative: Floats) -> Floats:
        """From chances summed along a last axis, up to the last but one category."""
        return np.asarray(self.values[(rng.random((*cumulative.shape[:-1], 1)) > cumulative).sum(axis=-1)])


def categories_of(spec: ModelSpec, table: Table) -> Categories:
    written = spec.formula.response
    assert written is not None
    name = written.text if written.kind == "name" else str(written)
    if variables.is_factor(written, table):
        column = variables.factor(written, table)
    else:
        column = Column("number", variables.numbers(written, table, table)[:, 0])
    coded = column.as_factor() if column.values is None else Column(column.kind, column.values).as_factor()
    y, levels = np.asarray(coded.codes if column.values is None else column.values, dtype=float), coded.levels
    if len(levels) < 2:
        raise AkaikeError(
            f"The response {name} is {levels[0]} in all {len(table):,} rows used, so there is nothing to "
            "explain. Check the column, or leave this response out."
        )
    if len(levels) > MOST_CATEGORIES:
        raise AkaikeError(
            f"The response {name} has {len(levels):,} different values, and the family {spec.family} takes "
            f"at most {MOST_CATEGORIES} categories. Merge some, or use a family for counts or measurements."
        )
    if spec.family == "ordinal" and column.values is None and not column.is_ordered and len(levels) > 2:
        raise AkaikeError(
            f"The family ordinal needs the order of {name}'s categories, which are {listed(levels)}. List "
            f"them from lowest to highest, as in `levels: {{{name}: [lowest, ..., "
            "highest]}`. If they have no order, use `family: multinomial`."
        )
    return Categories(Response(name, y), levels, np.unique(y))
