"""Who had the event, and when each row was at risk."""

from typing import NamedTuple

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.design.groupings import group_codes
from akaike.design.response import Response
from akaike.errors import AkaikeError, listed
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Expression, Term
from akaike.frame import variables
from akaike.frame.table import Table

# Pairs of words whose order leaves no doubt about which is the event.
YES_AND_NO = (
    *(("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"), ("absent", "present"), ("control", "case")),
    *((other, "used") for other in ("available", "random", "unused")),
    *((other, event) for other in ("alive", "censored", "survived") for event in ("dead", "died")),
)
TIE = 1e-12  # times that differ by less, relative to the latest, differ only by rounding


class Outcomes(NamedTuple):
    """A row is at risk after its start, up to and including its stop."""

    response: Response
    strata: Ints
    start: Floats
    stop: Floats


def outcomes_of(spec: ModelSpec, table: Table) -> Outcomes:
    formula = spec.formula
    assert formula.response is not None
    response, strata = _events(formula.response, spec.family, table), group_codes(Term(formula.strata), table)
    start, stop = np.full(len(table), -np.inf), np.zeros(len(table))
    if formula.times:
        times = _tied(np.array([variables.numbers(time, table, table)[:, 0] for time in formula.times]))
        start, stop = times if len(times) == 2 else (start, times[0])
        if len(times) == 1 and (is_wrong := stop < 0).any():
            raise AkaikeError(
                f"The time {formula.times[0]} is below zero in {table.locate(is_wrong)}. Correct it."
            )
        if (is_wrong := stop <= start).any():
            raise AkaikeError(
                f"{formula.times[1]} is not later than {formula.times[0]} in {table.locate(is_wrong)}, so "
                "there is no time at risk. Correct those rows, or leave them out with `filter`."
            )
    elif (cases := np.bincount(strata, response.y)).max() > 1:
        names = ", ".join(map(str, formula.strata))
        raise AkaikeError(
            f"The family conditional takes one case in each stratum, but {np.sum(cases > 1):,} of the "
            f"{len(cases):,} in strata({names}) have several, such as "
            f"{table.locate((strata == np.argmax(cases > 1)) & (response.y == 1))}. If the labels start "
            f"again for each animal or site, name that column too: strata(animal, {names}). Otherwise check "
            f"that {response.name} is 1 for the case and 0 for the others, or use `family: binomial`."
        )
    return Outcomes(response, strata, start, stop)


def _events(written: Expression, family: str, table: Table) -> Response:
    name, event = (
        written.text if written.kind == "name" else str(written),
        "event" if family == "cox" else "case",
    )
    success = ""
    if variables.is_factor(written, table):
        column = variables.factor(written, table)
        words = {level.lower(): level for level in column.levels}
        known = [words[yes] for no, yes in YES_AND_NO if yes in words and words.keys() <= {no, yes}]
        if not known and not (column.is_ordered and len(column.levels) == 2):
            raise AkaikeError(
                f"{name} is text, with the levels {listed(column.levels)}. Say which is the {event} by "
                f'writing, in its place, {written} == "{column.levels[-1]}" or the like.'
            )
        success = known[0] if known else column.levels[1]
        y = np.asarray(column.codes == column.levels.index(success), dtype=float)
    else:
        y = variables.numbers(written, table, table)[:, 0]
    if not np.isin(y, (0, 1)).all():
        values = listed(f"{value:g}" for value in np.unique(y))
        raise AkaikeError(
            f"{name} must be 1 for the {event} and 0 otherwise, but has the values {values}. Say which is "
            f"the {event} by writing, in its place, {written} == {y.max():g} or the like."
        )
    if not y.any():
        raise AkaikeError(
            f"{name} is 0 in all {len(y):,} rows used, so there is no {event} to explain. Check it."
        )
    return Response(name, y, success=success)


def _tied(times: Floats) -> Floats:
    distinct, places = np.unique(times, return_inverse=True)
    is_new = np.diff(distinct, prepend=-np.inf) > TIE * np.abs(distinct).max()
    return np.asarray(distinct[is_new][np.cumsum(is_new) - 1][places].reshape(times.shape))
