"""The set of models to compare: named ones, or all subsets of a global formula."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Ints
from akaike.boundary.guard import check_comparable
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.formula.hierarchy import is_smooth
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Term
from akaike.frame.records import Frame
from akaike.kinds.regression.blueprint import Blueprint, checked_distribution
from akaike.kinds.regression.fitting.cost import fit_seconds

MOST_LINEAR = 2**25
MOST_OTHERWISE = 2**20
FEWEST_ROWS = 3


class Candidates:
    """All subsets share one blueprint; each named model has its own."""

    def __init__(self, frame: Frame) -> None:
        self.table, self.n = frame.table, len(frame.table)
        if self.n < FEWEST_ROWS:
            raise AkaikeError(f"Only {self.n} complete rows are left, too few to compare models. Add data.")
        self.subsets: Subsets | None = None
        blueprints, problems = [], []
        for spec in frame.specs:
            try:
                if frame.constraints is not None:
                    self.subsets = Subsets(spec.formula.terms, frame.constraints, _most_candidates(spec))
                blueprints.append(Blueprint(spec, frame.table, self.subsets))
            except AkaikeError as error:
                where = "" if frame.constraints else f"Model '{spec.name}': "
                problems += [(where, problem) for problem in error.problems]
        if problems:
            # A fault that several models share is said once, for the first of them.
            first_seen = {problem: where for where, problem in reversed(problems)}
            raise AkaikeError(*(first_seen[problem] + problem for _, problem in problems))
        check_comparable(blueprints)
        self.blueprints = tuple(blueprints)
        self.response = blueprints[0].response

    def __len__(self) -> int:
        return len(self.subsets or self.blueprints)

    @property
    def fit_seconds(self) -> float:
        """To fit them all on one core, estimated from the size of the job."""
        if self.subsets and self.blueprints[0].is_least_squares:
            return 5e-7 * len(self)
        each = [fit_seconds(blueprint, 0.5) for blueprint in self.blueprints]
        return sum(each) * (len(self) if self.subsets else 4)

    @property
    def is_divisible(self) -> bool:
        """Whether shards can share out the fitting."""
        return self.subsets is not None and not self.blueprints[0].is_least_squares

    def batches(self, indices: Ints) -> Iterator[tuple[Ints, Blueprint, Bools]]:
        """Positions within `indices` that share a blueprint, with the terms that each includes."""
        if self.subsets:
            yield np.arange(len(indices)), self.blueprints[0], self.subsets.included(indices)
        else:
            for position, index in enumerate(indices):
                yield np.array([position]), self.blueprints[index], self.blueprints[index].every_term

    def model(self, index: int) -> tuple[Blueprint, Bools]:
        return next(self.batches(np.array([index])))[1:]

    def spec(self, index: int) -> ModelSpec:
        blueprint, included = self.model(index)
        held = {term for term, is_in in zip(blueprint.mean.terms, included[0], strict=True) if is_in}
        formula = blueprint.spec.formula
        formula = replace(formula, terms=tuple(term for term in formula.terms if term in held))
        return replace(blueprint.spec, name=self.names(np.array([index]))[0], formula=formula)

    def names(self, indices: Ints) -> list[str]:
        return (
            self.subsets.labels(indices) if self.subsets else [self.blueprints[i].spec.name for i in indices]
        )

    def term_labels(self, indices: Ints) -> list[str]:
        if self.subsets:
            return self.subsets.labels(indices)
        return [" + ".join(map(str, self.blueprints[i].spec.formula.terms)) or "1" for i in indices]

    def family_labels(self, indices: Ints) -> list[str]:
        labels = [blueprint.distribution.label for blueprint in self.blueprints]
        return labels * len(indices) if self.subsets else [labels[i] for i in indices]

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Every fixed term of the mean that some candidate could hold."""
        return tuple(dict.fromkeys(term for blueprint in self.blueprints for term in blueprint.mean.terms))

    def holding(self, term: int) -> Bools:
        if self.subsets:
            return self.subsets.holding(term)
        return np.array([self.terms[term] in blueprint.mean.terms for blueprint in self.blueprints])

    @cached_property
    def duplicates(self) -> dict[int, int]:
        """Each named model that repeats the specification of an earlier one, and that one."""
        keys = self._structures
        return {index: keys.index(key) for index, key in enumerate(keys) if keys.index(key) < index}

    def is_nested(self, simpler: int, fuller: int, or_random: bool = False) -> bool:
        """Whether one named model is another with fixed terms, or if allowed random ones, left out."""
        small, large = self._structures[simpler], self._structures[fuller]
        is_alike = small.context == large.context and (or_random or small.random == large.random)
        return is_alike and small.fixed | small.random < large.fixed | large.random

    @cached_property
    def _structures(self) -> list["_Structure"]:
        return [_structure(blueprint) for blueprint in self.blueprints]


class _Structure(NamedTuple):
    """A model's specification, whatever order it was typed in."""

    context: tuple[object, ...]  # family, link, intercepts and offsets
    fixed: frozenset[object]  # terms, with the part that they belong to
    random: frozenset[object]  # variances and covariances


def _structure(blueprint: Blueprint) -> _Structure:
    parts = blueprint.spec.formulas
    random = set()
    for term in blueprint.spec.formula.random:
        effects = [None] * term.intercept + list(term.slopes)
        random |= {(term.group, frozenset((one, other))) for one in effects for other in effects}
    return _Structure(
        (blueprint.distribution.label, *((part.intercept, frozenset(part.offsets)) for part in parts)),
        frozenset((position, term) for position, part in enumerate(parts) for term in part.terms),
        frozenset(random),
    )


def _most_candidates(spec: ModelSpec) -> int:
    is_plain = not spec.formula.random and not any(map(is_smooth, spec.formula.terms))
    distribution = checked_distribution(spec)
    is_linear = distribution.is_linear and distribution.link.name == "identity"
    return MOST_LINEAR if is_plain and is_linear else MOST_OTHERWISE
