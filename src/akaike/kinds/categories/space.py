"""Chooses among the models for categories."""

from collections.abc import Sequence

from akaike.boundary.space import MOST_SUBSETS, ModelSpace
from akaike.design.subsets import Subsets
from akaike.formula.spec import ModelSpec
from akaike.frame.table import Table
from akaike.kinds.categories.base import CategorySpace
from akaike.kinds.categories.mixed import MixedOrdinal
from akaike.kinds.categories.multinomial import Multinomial
from akaike.kinds.categories.ordinal import Ordinal

MOST_MIXED = 2**14


class Space(CategorySpace):
    @classmethod
    def lay_out(cls, spec: ModelSpec, table: Table, subsets: Subsets | None) -> Sequence[ModelSpace]:
        if spec.family == "multinomial":
            return Multinomial.lay_out(spec, table, subsets)
        return (MixedOrdinal if spec.formula.random else Ordinal).lay_out(spec, table, subsets)

    @classmethod
    def most_subsets(cls, spec: ModelSpec) -> int:
        return MOST_MIXED if spec.formula.random else MOST_SUBSETS
