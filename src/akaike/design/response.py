"""The response that a model sees, and whether its family could have produced it."""

from dataclasses import dataclass, replace

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.errors import AkaikeError, listed
from akaike.families.base import Family
from akaike.formula.structure import Formula
from akaike.frame import variables
from akaike.frame.table import Table


@dataclass(frozen=True)
class Response:
    name: str
    y: Floats
    trials: Floats | None = None  # None also where every row is one trial
    success: str = ""  # the level of a text response that counts as 1
    is_proportion: bool = False  # predictions are chances of success

    @property
    def observed(self) -> Floats:
        """On the scale of the predictions."""
        return self.y if self.trials is None else self.y / self.trials

    @property
    def is_binary(self) -> bool:
        return self.trials is None and bool(np.isin(self.y, (0, 1)).all())

    def matches(self, other: "Response") -> bool:
        ones = np.ones_like(self.y)
        trials = [ones if response.trials is None else response.trials for response in (self, other)]
        return np.allclose(self.y, other.y, rtol=1e-12, atol=0) and np.array_equal(trials[0], trials[1])


def response_of(formula: Formula, family: Family, table: Table) -> Response:
    assert formula.response is not None
    name = formula.response.text if formula.response.kind == "name" else str(formula.response)
    if formula.failures is not None:
        response = _successes(formula, family, table, name)
    elif variables.is_factor(formula.response, table):
        response = _two_levels(formula, family, table, name)
    else:
        response = Response(name, variables.numbers(formula.response, table, table)[:, 0])
        outside = family.outside(response.y) | (family.takes_trials & (response.y > 1))
        _refuse(
            outside, response, family, table, _family_that_suits(response.y, family, str(formula.response))
        )
    if family.takes_trials and family.shapes and response.trials is None:
        raise AkaikeError(
            f"The family {family.name} needs several trials a row, and {name} has one. Use `family: "
            "binomial`, or write the response as cbind(successes, failures)."
        )
    if np.ptp(response.observed) == 0:
        raise AkaikeError(
            f"The response {name} is {response.observed[0]:g} in all {len(table):,} rows used, so there is "
            "nothing to explain. Check the column, or leave this response out."
        )
    return replace(response, is_proportion=family.takes_trials)


def _successes(formula: Formula, family: Family, table: Table, name: str) -> Response:
    if not family.takes_trials:
        raise AkaikeError(
            f"cbind(successes, failures) is not a response for the family {family.name}. Set `family: "
            "binomial` or `family: betabinomial`."
        )
    wins, losses = (
        Response(str(side), variables.numbers(side, table, table)[:, 0]) for side in formula.outcomes
    )
    for counts in (wins, losses):
        advice = "The second count is the failures, not the total. Correct the counts."
        _refuse(family.outside(counts.y), counts, family, table, advice)
    trials = wins.y + losses.y
    if np.any(trials == 0):
        raise AkaikeError(
            f"There are no trials in {table.locate(trials == 0)}: both counts are 0. Delete those rows, or "
            "leave their counts empty."
        )
    return Response(name, wins.y, None if np.all(trials == 1) else trials)


def _two_levels(formula: Formula, family: Family, table: Table, name: str) -> Response:
    assert formula.response is not None
    column = variables.factor(formula.response, table)
    assert column.codes is not None
    if len(column.levels) > 2 or not family.takes_trials:
        way_out = (
            "Set `family: binomial`." if len(column.levels) <= 2 else "Recode it as numbers or two levels."
        )
        raise AkaikeError(
            f"The response {name} is text, with the levels {listed(column.levels)}, and the family "
            f"{family.name} needs {family.domain}. {way_out}"
        )
    return Response(name, column.codes.astype(float), success=column.levels[-1])


def _refuse(outside: Bools, response: Response, family: Family, table: Table, advice: str) -> None:
    if outside.any():
        values = listed(dict.fromkeys(f"{value:.6g}" for value in response.y[outside][:3]))
        raise AkaikeError(
            f"The family {family.name} needs {family.domain}, but {response.name} has values such as "
            f"{values} ({table.locate(outside)}). {advice}"
        )


def _family_that_suits(y: Floats, family: Family, name: str) -> str:
    is_whole, is_for_shares = np.all(y == np.round(y)), "logit" in family.links
    if y.min() < 0:
        return "For values below zero, use `family: gaussian`."
    if is_for_shares and y.max() > 1 and not (family.takes_trials and is_whole):
        if y.min() > 0 and y.max() < 100:
            return f"If these are percentages, use `family: beta` with the response I({name} / 100)."
        bounded = f"`family: betabinomial` with cbind({name}, 100 - {name}), or " * bool(is_whole)
        return f"For percentages with exact 0s or 100s, use {bounded}`family: tweedie`."
    if is_for_shares and y.max() > 1:
        return "Write counts out of a total as cbind(successes, failures), or use `family: negbin`."
    if is_for_shares:
        shares = "beta" if y.min() > 0 and y.max() < 1 else "tweedie" if y.max() < 1 else "gaussian"
        return (
            "If these are shares of a known total, use `family: betabinomial` with cbind(successes, "
            f"failures). Otherwise use `family: {shares}`."
        )
    if is_whole:
        return "For counts with zeros use `family: negbin`, and for amounts with zeros `family: tweedie`."
    amounts = "tweedie" if y.min() == 0 else "gamma"
    rates = " For a rate, model the count with offset(log(effort))." * family.is_count
    return f"For amounts like these, use `family: {amounts}`.{rates}"
