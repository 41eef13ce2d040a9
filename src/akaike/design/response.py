"""The response that a model sees, and whether its family could have produced it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.errors import AkaikeError, listed
from akaike.families.base import Family
from akaike.formula.structure import Expression, Formula
from akaike.frame import variables
from akaike.frame.table import Table

ROUNDED_SHARE = 0.0051  # how far a proportion typed to two decimals can be out
CBIND = "cbind(successes, failures)"


@dataclass(frozen=True)
class Response:
    name: str
    y: Floats
    trials: Floats | None = None  # None also where every row is one trial
    success: str = ""  # the level of a text response that counts as 1
    is_proportion: bool = False  # predictions are chances of success
    precisions: Floats | None = None  # weights that divide each row's variance
    multipliers: Floats | None = None  # weights that multiply each row's log-likelihood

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

    def is_weighted_like(self, other: "Response") -> bool:
        mine, theirs = (1 if one.multipliers is None else one.multipliers for one in (self, other))
        return bool(np.allclose(mine, theirs, rtol=1e-12, atol=0))

    def take(self, rows: Ints) -> "Response":
        arrays: dict[str, Any] = {
            name: value[rows] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, **arrays)


def response_of(
    formula: Formula,
    family: Family,
    table: Table,
    weights: Expression | None = None,
    has_hurdle: bool = False,
) -> Response:
    assert formula.response is not None
    name = formula.response.text if formula.response.kind == "name" else str(formula.response)
    if formula.failures is not None:
        response = _successes(formula, family, table, name)
    elif variables.is_factor(formula.response, table):
        response = _two_levels(formula, family, table, name)
    else:
        response = Response(name, variables.numbers(formula.response, table, table)[:, 0])
    if weights:
        response = _weighted(response, family, table, weights)
    if response.trials is None:
        y = response.y
        outside = (family.outside(y) | (family.takes_trials & (y > 1))) & ~(has_hurdle & (y == 0))
        _refuse(outside, response, family, table, _family_that_suits(y, family, str(formula.response)))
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


def _weighted(response: Response, family: Family, table: Table, weights: Expression) -> Response:
    values, y = variables.numbers(weights, table, table)[:, 0], response.y
    if np.any(values <= 0):
        raise AkaikeError(
            f"`weights` must be above zero, but {weights} is not in {table.locate(values <= 0)}. Correct "
            f"those rows, or leave them out with `filter: {weights} > 0`."
        )
    if family.is_normal:
        return replace(response, precisions=values)
    is_share = response.trials is None and y.min() >= 0 and y.max() <= 1 and not response.is_binary
    if not (family.takes_trials and is_share):
        return replace(response, multipliers=None if np.all(values == 1) else values)
    trials, successes = np.round(values), np.round(y * values)
    is_off = (np.abs(trials - values) > 1e-6) | (np.abs(successes / values - y) > ROUNDED_SHARE)
    if is_off.any():
        raise AkaikeError(
            f"For a proportion, `weights` gives the trials, but {response.name} is not a whole number out "
            f"of {weights} in {table.locate(is_off)}. Correct those rows, or for shares that are not counts "
            "use `family: beta` or `family: ordbeta`."
        )
    return replace(response, y=successes, trials=trials)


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
    return Response(name, wins.y, None if np.all(trials == 1) else trials)


def _two_levels(formula: Formula, family: Family, table: Table, name: str) -> Response:
    assert formula.response is not None
    column = variables.factor(formula.response, table)
    assert column.codes is not None
    if len(column.levels) > 2 or not family.takes_trials:
        way_out = "Set `family: binomial`."
        if len(column.levels) > 2:
            way_out = (
                "Set `family: ordinal` if the levels have an order, and otherwise `family: multinomial`."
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
    if is_for_shares and y.max() <= 1:
        shares = _family_for_shares(y)
        if not family.takes_trials:
            return f"Use {shares}. If they are counts out of a total, use `family: binomial` with {CBIND}."
        return (
            f"If these are shares of a known total, write the response as {CBIND}, or name the totals under "
            f"`weights`. Otherwise use {shares}."
        )
    if is_for_shares and (y.max() > 100 or (family.takes_trials and is_whole)):
        other = "negbin" if is_whole else "tweedie" if y.min() == 0 else "gamma"
        return f"Write counts out of a total as {CBIND} with `family: binomial`, or use `family: {other}`."
    if is_for_shares:
        return (
            f"If these are percentages, use {_family_for_shares(y / 100)} with the response I({name} / 100)."
        )
    if family.is_count and is_whole:
        return f"Use `family: {family.name.removeprefix('truncated_')}`, perhaps with `hurdle: ~ 1`."
    if family.is_count:
        amounts = "tweedie" if y.min() == 0 else "gamma"
        rates = "For a rate, model the count with offset(log(effort))."
        return f"For amounts like these, use `family: {amounts}`. {rates}"
    amounts = "add `hurdle: ~ 1`, or use `family: tweedie`."
    return (
        f"For counts with zeros use `family: negbin`. For amounts, {amounts}"
        if is_whole
        else f"For amounts with zeros, {amounts}"
    )


def _family_for_shares(y: Floats) -> str:
    if y.max() == 1:
        return "`family: ordbeta`"
    return "`family: ordbeta` (or `family: beta` with `hurdle: ~ 1`)" if y.min() == 0 else "`family: beta`"
