"""Terms that are the same throughout each stratum, whose effects the strata absorb."""

from itertools import combinations

import numpy as np

from akaike.arrays import Ints
from akaike.design.groupings import is_nested, renumbered
from akaike.errors import AkaikeError, listed
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Expression, Term
from akaike.frame import variables
from akaike.frame.table import Table


def absorbed_terms(spec: ModelSpec, table: Table, strata: Ints) -> list[Term]:
    """Those that the formula's interactions imply, as `forest:sex` does `sex`. It refuses any that it names.

    They get columns that are never fitted, so that factors are coded against them, and so that a
    comparison which depends on them is withheld.
    """
    constant = {part for part in spec.formula.predictors if _is_constant(part, table, strata)}
    if named := [term for term in spec.terms if constant.issuperset(term.variables)]:
        other = next((part for part in spec.formula.predictors if part not in constant), "x")
        raise AkaikeError(
            f"The strata leave no variation in {listed(named)}: it is the same throughout each one, so it "
            "can have no effect of its own. Take it out. It can still change another effect, written as "
            f"{other} + {other}:{named[0]}."
        )
    parts = ([part for part in term.variables if part in constant] for term in spec.terms)
    found = (Term(some) for own in parts for size in range(len(own)) for some in combinations(own, size + 1))
    return sorted(dict.fromkeys(found), key=lambda term: len(term.variables))


def _is_constant(part: Expression, table: Table, strata: Ints) -> bool:
    if variables.is_factor(part, table):
        return is_nested(strata, np.asarray(variables.factor(part, table).codes))
    return is_nested(strata, renumbered(variables.numbers(part, table, table)[:, 0].view(np.int64)))
