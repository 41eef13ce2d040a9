"""Settings that make no regression, each refused with its way out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from akaike.design.groupings import Grouping, group_codes, is_one_intercept, level_text
from akaike.design.response import Response
from akaike.errors import AkaikeError, listed, suggestion
from akaike.families.distribution import Distribution, ZeroPart, distribution_of
from akaike.families.registry import FAMILIES
from akaike.families.truncated import Truncated
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Formula
from akaike.frame import variables
from akaike.frame.table import Table
from akaike.kinds.regression import DISPERSION, ZERO_PARTS


def checked_distribution(spec: ModelSpec) -> Distribution:
    if spec.family not in FAMILIES:
        raise AkaikeError(f"There is no family '{spec.family}'. {suggestion(spec.family, FAMILIES)}")
    family = FAMILIES[spec.family]
    if spec.link not in (None, *family.links):
        raise AkaikeError(
            f"The family {family.name} has no link '{spec.link}'. Its links are {listed(family.links)}."
        )
    zero_part: ZeroPart = ""
    if part := next((part for part in ZERO_PARTS.values() if part in spec.parts), ""):
        if not family.is_count and not family.lacks_zero:
            raise AkaikeError(
                f"A {part} part needs a family for counts, or gamma, lognormal or beta, and not "
                f"{family.name}. Set `family`, or for amounts with zeros use `family: tweedie` without the "
                "part."
            )
        # Where the family has no zeros of its own, inflating them is a hurdle.
        zero_part = "hurdle" if part == "hurdle" or family.lacks_zero else "zero inflation"
        family = family.whole if isinstance(family, Truncated) else family
    if DISPERSION in spec.parts:
        if not family.shapes:
            raise AkaikeError(
                f"The family {family.name} has no dispersion for `dispersion` to describe. Use `family: "
                f"{family.wider[0]}`, or remove it (in a named model, `dispersion: none`)."
            )
        family = family.with_log_dispersion()
    return distribution_of(family, spec.link, zero_part)


def checked_dispersion(formula: Formula, table: Table) -> Formula:
    """With an intercept, which for `~ 0 + habitat` is the same model."""
    has_factor = any(
        len(t.variables) == 1 and variables.is_factor(t.variables[0], table) for t in formula.terms
    )
    if not formula.intercept and not has_factor:
        raise AkaikeError("The `dispersion` formula needs its intercept. Take out the 0 or the -1.")
    return replace(formula, intercept=True)


def check_response(distribution: Distribution, response: Response) -> None:
    if response.y.mean() <= distribution.link.lowest:
        raise AkaikeError(
            f"The {distribution.link.name} link needs a mean above zero, and that of {response.name} is "
            f"{response.y.mean():.3g}. Use `link: identity`."
        )
    if distribution.zero_part and not np.any(response.y == 0):
        way_out = (
            " For counts that cannot be zero, use `family: truncated_negbin`." * distribution.family.is_count
        )
        raise AkaikeError(
            f"{response.name} has no zeros, so a {distribution.zero_part} part has nothing to describe. "
            f"Remove it.{way_out}"
        )


def check_scatter(
    distribution: Distribution, response: Response, dispersion: Formula | None, table: Table
) -> None:
    """A density of values that are all alike, and have a variance of their own, grows without limit."""
    y, kind = response.y, distribution.likelihood(np.array([0, 1]))
    if kind == "discrete":
        return
    is_atom = np.isin(y, [0] * (kind != "continuous") + [1] * (kind == "continuous with masses at 0 and 1"))
    if is_atom.all() or np.ptp(y[~is_atom]) == 0:
        raise AkaikeError(
            f"{response.name} has only the values {listed(f'{value:g}' for value in np.unique(y))}, which "
            f"leave no scatter for {distribution.label} to describe. For presence and absence, use `family: "
            "binomial`."
        )
    for term in dispersion.terms if dispersion else ():
        if all(variables.is_factor(part, table) for part in term.variables):
            codes = group_codes(term, table)
            distinct = np.unique(np.column_stack([codes, y])[~is_atom], axis=0)[:, 0].astype(np.intp)
            if (alike := np.flatnonzero(np.bincount(distinct) == 1)).size:
                rows = (codes == alike[0]) & ~is_atom
                raise AkaikeError(
                    f"`dispersion` gives {level_text(term, table, int(rows.argmax()))} a variance of its "
                    f"own, but {response.name} has one value there ({table.locate(rows)}). Merge that level "
                    f"with another, or take {term} out of `dispersion`."
                )


def check_groupings(
    groupings: Sequence[Grouping], distribution: Distribution, response: Response, wants_quadrature: bool
) -> None:
    if groupings and distribution.link.name == "inverse":
        raise AkaikeError(
            "With the inverse link, random effects leave the population mean undefined. Use `link: log`."
        )
    if wants_quadrature and groupings and not is_one_intercept(groupings):
        raise AkaikeError(
            "`integration: quadrature` serves one random intercept, as in (1 | site), and no other random "
            "terms. Remove the other terms, or the setting."
        )
    is_binary = distribution.family.takes_trials and response.trials is None
    for grouping in groupings:
        if grouping.count == len(response.y) and (distribution.is_linear or is_binary):
            raise AkaikeError(
                f"Each level of {grouping.group} has one row, so its random effect cannot be told from the "
                "residual variation. Remove it, or group by a column that rows share."
            )
