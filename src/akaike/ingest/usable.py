"""Chooses the rows that every candidate can use."""

from collections.abc import Sequence

import numpy as np

from akaike.arrays import Bools, Ints
from akaike.config.problems import shown
from akaike.errors import AkaikeError, listed
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Expression
from akaike.frame.records import Step
from akaike.frame.table import Table
from akaike.frame.variables import numbers
from akaike.ingest.uses import variables


def usable_rows(
    read: Table, gaps: dict[str, Bools], specs: Sequence[ModelSpec]
) -> tuple[Ints | None, list[Step]]:
    """None for all of them, and what cost the others."""
    is_usable, steps = np.ones(len(read), dtype=bool), []
    if gaps:
        is_usable = ~np.logical_or.reduce(list(gaps.values()))
        if not is_usable.any():
            worst = sorted(gaps, key=lambda name: -gaps[name].sum())
            counts = listed(f"{shown(name)} in {gaps[name].sum():,}" for name in worst)
            raise AkaikeError(
                f"None of the {len(read):,} rows has a value in every column that the models use. "
                f"Missing are {counts}. Take the emptiest column out of the formulas."
            )
        steps.append(Step("incomplete", int(is_usable.sum())))
    for trials in dict.fromkeys(filter(None, map(_trials, specs))):
        total = np.sum([np.abs(numbers(part, read, read)[:, 0]) for part in trials], axis=0)
        if (is_empty := is_usable & (total == 0)).any():
            is_usable &= ~is_empty
            if not is_usable.any():
                raise AkaikeError(
                    f"No row has any trials: {listed(trials)} can only be 0. Check the formula."
                )
            steps.append(Step("no trials", int(is_usable.sum()), detail=read.locate(is_empty)))
    return np.flatnonzero(is_usable) if steps else None, steps


def _trials(spec: ModelSpec) -> tuple[Expression, ...]:
    """What adds up to a row's trials, if it has any."""
    if spec.formula.failures:
        return spec.formula.outcomes
    is_share = spec.family in ("binomial", "betabinomial")
    return tuple(v.expression for v in variables([spec]) if v.role == "weights") if is_share else ()
