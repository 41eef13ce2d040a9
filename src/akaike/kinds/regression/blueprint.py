"""A formula laid over the data. Its sub-models are masks over one vector of parameters."""

import copy
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.design.groupings import groupings_of, is_nested
from akaike.design.response import Response, response_of
from akaike.design.subsets import Subsets
from akaike.families.distribution import Distribution
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Formula
from akaike.frame.table import Table
from akaike.kinds.regression import DISPERSION, ZERO_PARTS, weights_of
from akaike.kinds.regression.predictors import MEAN, LinearPredictor, ModelMatrices, design_of
from akaike.kinds.regression.validation import (
    check_groupings,
    check_response,
    check_scatter,
    checked_dispersion,
    checked_distribution,
)

FEW_ROWS = 8  # in a group, on average


@dataclass(frozen=True)
class ParameterSlices:
    """Where each kind of parameter lies in the vector."""

    mean: slice
    zero: slice
    shape: slice  # the last is also the intercept of any dispersion formula
    dispersion: slice  # that formula's other coefficients
    random: slice  # the entries of each grouping's covariance factor
    smooth: slice  # the standard deviation that stands for each penalty of the smooths

    @property
    def size(self) -> int:
        return int(self.smooth.stop)


class Blueprint:
    def __init__(self, spec: ModelSpec, table: Table, subsets: Subsets | None = None) -> None:
        self.spec, self.table = spec, table
        self.distribution = checked_distribution(spec)
        self.family = self.distribution.family
        has_hurdle = self.distribution.zero_part == "hurdle"
        self.response = response_of(spec.formula, self.family, table, weights_of(spec), has_hurdle)
        check_response(self.distribution, self.response)
        check_scatter(self.distribution, self.response, spec.parts.get(DISPERSION), table)
        unit = _unit(self.distribution, self.response)
        self.groupings = groupings_of(spec.formula.random, table, unit)
        wants_quadrature = spec.options.get("integration") == "quadrature"
        check_groupings(self.groupings, self.distribution, self.response, wants_quadrature)
        self.uses_quadrature = wants_quadrature and self.is_approximated
        self._lay_out_predictors(subsets, unit)
        listed = (
            term
            for part in (MEAN, *spec.varied)
            if part in self.predictors
            for term in self.predictors[part].terms
        )
        self.terms = subsets.terms if subsets else tuple(listed)
        self.matrices = self.matrices_for(table)
        if (precisions := self.response.precisions) is not None:
            # Predictions lack this offset, so they are for a row of average variance.
            columns, offset = self.matrices.parts[DISPERSION]
            by_weight = -0.5 * np.log(precisions * np.mean(1 / precisions))
            self.matrices = self.matrices.with_part(
                DISPERSION, columns, by_weight + (0 if offset is None else offset)
            )

    def _lay_out_predictors(self, subsets: Subsets | None, unit: float) -> None:
        spec, table, ratio = self.spec, self.table, self.family.log_dispersion_ratio
        formulas = {MEAN: spec.formula} | {p: spec.parts[p] for p in ZERO_PARTS.values() if p in spec.parts}
        if DISPERSION in spec.parts or self.response.precisions is not None:
            formulas[DISPERSION] = checked_dispersion(spec.parts.get(DISPERSION, Formula(None)), table)
        units = {MEAN: unit, DISPERSION: ratio}
        knots = spec.options.get("knots")
        designs = {p: design_of(p, f, table, subsets, units.get(p, 1.0), knots) for p, f in formulas.items()}
        self.mean = designs[MEAN]
        zero = sum(len(designs.get(part, ())) for part in ZERO_PARTS.values())
        sizes = [len(self.mean), zero, len(self.family.shapes), max(len(designs.get(DISPERSION, ())) - 1, 0)]
        sizes += [sum(len(grouping.entries) for grouping in self.groupings), len(self.mean.penalties)]
        self.slices = at = ParameterSlices(*(slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))))
        places = {MEAN: at.mean, DISPERSION: slice(at.shape.stop - 1, at.dispersion.stop)}
        self.predictors = {
            p: LinearPredictor(
                p, formulas[p], design, places.get(p, at.zero), ratio if p == DISPERSION else 1
            )
            for p, design in designs.items()
        }
        self.zero = next((self.predictors[p] for p in ZERO_PARTS.values() if p in designs), None)
        self.dispersion = self.predictors.get(DISPERSION)

    @property
    def has_closed_form(self) -> bool:
        """Whether least squares fits it, once any random effects and smooths are left out."""
        return self.distribution.is_linear and DISPERSION not in self.spec.parts

    @property
    def is_least_squares(self) -> bool:
        return self.has_closed_form and not self.groupings and not self.mean.splines

    @property
    def is_glm(self) -> bool:
        """Whether its sub-models without smooths have the standard errors of R's `lm`, `gls` or `glm`."""
        return self.family.is_glm and not self.zero and not self.groupings

    @property
    def has_further_parts(self) -> bool:
        return bool(self.zero) or DISPERSION in self.spec.parts

    @property
    def is_approximated(self) -> bool:
        """Whether it has an integral that Laplace's method does not give exactly."""
        return bool(self.groupings) and not self.distribution.is_linear

    def integrates_exactly(self, is_rough: bool) -> bool:
        """In groups of many rows, Laplace's error is much the same in every model of a replicate."""
        rows = len(self.matrices)
        return self.uses_quadrature and (not is_rough or rows < FEW_ROWS * self.groupings[0].count)

    @property
    def every_term(self) -> Bools:
        return np.ones((1, len(self.terms)), dtype=bool)

    @property
    def columns_beside_terms(self) -> set[str]:
        """The table's columns that can move a prediction, other than through the mean's terms."""
        formulas = replace(self.spec.formula, terms=()), *self.spec.parts.values()
        return {name for f in formulas for part in (*f.predictors, *f.offsets) for name in part.columns}

    def matrices_for(self, table: Table) -> ModelMatrices:
        parts = {part: predictor.matrix(table) for part, predictor in self.predictors.items()}
        return ModelMatrices(parts, tuple(grouping.rows(table) for grouping in self.groupings))

    def active(self, included: Bools) -> Bools:
        """From models by terms to models by parameters."""
        active = np.ones((len(included), self.slices.size), dtype=bool)
        for predictor in self.predictors.values():
            active[:, predictor.place] = predictor.columns_of(self.terms, included)
        active[:, self.slices.smooth] = included[
            :, [self.terms.index(self.mean.terms[t]) for t in self.mean.term_of_penalty]
        ]
        return active

    def eta(self, parameters: Floats, rows: ModelMatrices) -> Floats:
        """The linear predictor of the mean without random effects, as models by rows."""
        return self.predictors[MEAN].values(parameters, rows)

    def auxiliary(self, parameters: Floats, rows: ModelMatrices) -> list[Floats]:
        """The shapes and the zero part, each broadcasting against models by rows."""
        auxiliary = list(parameters[:, self.slices.shape].T[:, :, None])
        if self.dispersion:
            auxiliary[-1] = self.dispersion.values(parameters, rows)
        return auxiliary + ([self.zero.values(parameters, rows)] if self.zero else [])

    def covariance_factors(self, parameters: Floats) -> list[Floats]:
        """Each grouping's lower triangular Λ, for each model."""
        ends = accumulate((len(g.entries) for g in self.groupings), initial=self.slices.random.start)
        return [g.root(parameters[:, a:b]) for g, (a, b) in zip(self.groupings, pairwise(ends), strict=True)]

    def with_copies(self, rows: Ints, units: Ints, copies: Ints) -> "Blueprint":
        """The same model on repeated rows, in which each copy of a unit has random effects of its own."""
        taken = copy.copy(self)
        taken.matrices, taken.response = self.matrices.take(rows), self.response.take(rows)
        taken.groupings = tuple(g.take(rows, copies * is_nested(g.codes, units)) for g in self.groupings)
        return taken


def _unit(distribution: Distribution, response: Response) -> float:
    """A typical change in the linear predictor, so that parameters are near 1 in any units."""
    if distribution.link.name == "identity":
        return float(np.std(response.y))
    return 1 / float(np.mean(np.abs(response.y))) if distribution.link.name == "inverse" else 1.0
