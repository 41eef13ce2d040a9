"""A formula laid over the data. Its sub-models are masks over one vector of parameters."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.design.groupings import Grouping, groupings_of, is_nested
from akaike.design.matrix import Design
from akaike.design.response import Response, response_of
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError, listed, suggestion
from akaike.families.distribution import Distribution, ZeroPart, distribution_of
from akaike.families.registry import FAMILIES
from akaike.formula.hierarchy import is_smooth, powers
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Expression, Formula, Term
from akaike.frame import variables
from akaike.frame.table import Table


@dataclass(frozen=True)
class ParameterSlices:
    """Where each kind of parameter lies in the vector."""

    mean: slice
    zero: slice
    shape: slice
    random: slice  # the entries of each grouping's covariance root
    smooth: slice  # the standard deviation of each smooth's penalised coefficients

    @property
    def size(self) -> int:
        return int(self.smooth.stop)


@dataclass(frozen=True)
class ModelMatrices:
    """Everything that a blueprint's linear predictors need to know about some rows."""

    mean: Floats
    offset: Floats | None
    zero: Floats
    zero_offset: Floats | None
    random: tuple[Floats, ...]

    def __len__(self) -> int:
        return len(self.mean)

    def take(self, rows: Ints | slice) -> "ModelMatrices":
        offset, zero_offset = (None if o is None else o[rows] for o in (self.offset, self.zero_offset))
        return ModelMatrices(
            self.mean[rows], offset, self.zero[rows], zero_offset, tuple(z[rows] for z in self.random)
        )


class Blueprint:
    def __init__(self, spec: ModelSpec, table: Table, subsets: Subsets | None = None) -> None:
        formula = spec.formula
        self.spec, self.table = spec, table
        self.distribution = checked_distribution(spec)
        self.family = self.distribution.family
        self.response = response_of(formula, self.family, table)
        unit = _unit(self.distribution, self.response)
        if subsets is None:
            terms = sorted(
                formula.terms, key=lambda t: (is_smooth(t), is_smooth(t) and str(t), powers(t).total())
            )
            self.mean = Design(terms, formula.intercept, table, unit=unit)
        else:
            always = range(subsets.kept)
            needed = [[*always[:t], *lower] for t, lower in enumerate(subsets.needed)]
            self.mean = Design(subsets.terms, formula.intercept, table, needed, unit)
        zero = zero_part(spec)[1] or Formula(None, intercept=False)
        self.zero = Design(zero.terms, zero.intercept, table)
        self.groupings = groupings_of(formula.random, table, unit)
        self._check_parts()
        sizes = [len(self.mean), len(self.zero), len(self.family.shapes)]
        sizes += [sum(len(grouping.entries) for grouping in self.groupings), len(self.mean.splines)]
        self.slices = ParameterSlices(*(slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))))
        self.matrices = self.matrices_for(table)

    @property
    def is_least_squares(self) -> bool:
        return self.distribution.is_linear and not self.groupings and not self.mean.splines

    @property
    def is_glm(self) -> bool:
        """Whether its sub-models without smooths have the standard errors of R's `lm` or `glm`."""
        return self.family.is_glm and not self.distribution.zero_part and not self.groupings

    @property
    def every_term(self) -> Bools:
        return np.ones((1, len(self.mean.terms)), dtype=bool)

    @property
    def columns_beside_terms(self) -> set[str]:
        """The table's columns that move the prediction whichever of the mean's terms are in."""
        zero = zero_part(self.spec)[1] or Formula(None)
        slopes = [slope for term in self.spec.formula.random for slope in term.slopes]
        offsets = [*self.spec.formula.offsets, *zero.offsets]
        parts: list[Term | Expression] = [*slopes, *zero.terms, *offsets]
        return {name for part in parts for name in part.columns}

    def matrices_for(self, table: Table) -> ModelMatrices:
        return ModelMatrices(
            self.mean.rows(table),
            self._offset(self.spec.formula, table),
            self.zero.rows(table),
            self._offset(zero_part(self.spec)[1], table),
            tuple(grouping.rows(table) for grouping in self.groupings),
        )

    def active(self, included: Bools) -> Bools:
        """From models by terms to models by parameters."""
        active = np.ones((len(included), self.slices.size), dtype=bool)
        active[:, self.slices.mean] = self.mean.columns_of(included)
        active[:, self.slices.smooth] = included[:, list(self.mean.splines)]
        return active

    def eta(self, parameters: Floats, rows: ModelMatrices) -> Floats:
        """The linear predictor of the mean without random effects, as models by rows."""
        eta = parameters[:, self.slices.mean] @ rows.mean.T
        if rows.offset is not None:
            eta += rows.offset
        return eta

    def auxiliary(self, parameters: Floats, rows: ModelMatrices) -> list[Floats]:
        """The other predictors of the distribution, each broadcasting against models by rows."""
        auxiliary = list(parameters[:, self.slices.shape].T[:, :, None])
        if self.distribution.zero_part:
            # A constant zero part is left to broadcast, which spares a logarithm for every row.
            log_odds = parameters[:, self.slices.zero] @ (rows.zero if self.zero.terms else rows.zero[:1]).T
            auxiliary.append(log_odds if rows.zero_offset is None else log_odds + rows.zero_offset)
        return auxiliary

    def covariance_factors(self, parameters: Floats) -> list[Floats]:
        """Each grouping's covariance root, for each model."""
        ends = accumulate((len(g.entries) for g in self.groupings), initial=self.slices.random.start)
        return [g.root(parameters[:, a:b]) for g, (a, b) in zip(self.groupings, pairwise(ends), strict=True)]

    def with_copies(self, rows: Ints, units: Ints, copies: Ints) -> "Blueprint":
        """The same model on repeated rows, in which each copy of a unit has random effects of its own."""
        taken = copy.copy(self)
        taken.matrices = self.matrices.take(rows)
        trials = self.response.trials
        taken.response = replace(self.response, y=self.response.y[rows])
        taken.response = replace(taken.response, trials=None if trials is None else trials[rows])
        taken.groupings = tuple(g.take(rows, copies * is_nested(g.codes, units)) for g in self.groupings)
        return taken

    def _offset(self, formula: Formula | None, table: Table) -> Floats | None:
        if formula is None or not formula.offsets:
            return None
        return np.asarray(sum(variables.numbers(o, table, self.table)[:, 0] for o in formula.offsets))

    def _check_parts(self) -> None:
        if self.response.y.mean() <= self.distribution.link.lowest:
            raise AkaikeError(
                f"The {self.distribution.link.name} link needs a mean above zero, and that of "
                f"{self.response.name} is {self.response.y.mean():.3g}. Use `link: identity`."
            )
        if self.distribution.zero_part and not np.any(self.response.y == 0):
            raise AkaikeError(
                f"{self.response.name} has no zeros, so a {self.distribution.zero_part} part has nothing to "
                "describe. Remove it."
            )
        _check_groupings(self.groupings, self.distribution, self.response)


def zero_part(spec: ModelSpec) -> tuple[ZeroPart, Formula | None]:
    name: ZeroPart = "hurdle" if "hurdle" in spec.parts else "zero inflation"
    return (name, spec.parts[name]) if name in spec.parts else ("", None)


def checked_distribution(spec: ModelSpec) -> Distribution:
    if spec.family not in FAMILIES:
        raise AkaikeError(f"There is no family '{spec.family}'. {suggestion(spec.family, FAMILIES)}")
    family = FAMILIES[spec.family]
    if spec.link not in (None, *family.links):
        raise AkaikeError(
            f"The family {family.name} has no link '{spec.link}'. Its links are {listed(family.links)}."
        )
    part = zero_part(spec)[0]
    if part and not family.is_count:
        counts = listed(name for name, other in FAMILIES.items() if other.is_count)
        raise AkaikeError(
            f"A {part} part needs a family for counts ({counts}), not {family.name}. Set `family`, or "
            "for amounts with zeros use `family: tweedie` without a zero part."
        )
    return distribution_of(family, spec.link, part)


def _unit(distribution: Distribution, response: Response) -> float:
    """A typical change in the linear predictor, so that parameters are near 1 in any units."""
    if distribution.link.name == "identity":
        return float(np.std(response.y))
    return 1 / float(np.mean(np.abs(response.y))) if distribution.link.name == "inverse" else 1.0


def _check_groupings(groupings: Sequence[Grouping], distribution: Distribution, response: Response) -> None:
    if groupings and distribution.link.name == "inverse":
        raise AkaikeError(
            "With the inverse link, random effects leave the population mean undefined. Use `link: log`."
        )
    is_binary = distribution.family.takes_trials and response.trials is None
    for grouping in groupings:
        if grouping.count == len(response.y) and (distribution.is_linear or is_binary):
            raise AkaikeError(
                f"Each level of {grouping.group} has one row, so its random effect cannot be told from the "
                "residual variation. Remove it, or group by a column that rows share."
            )
