"""The set of models to compare: named ones, or all subsets of a global formula."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from akaike.arrays import Bools, Ints, any_of
from akaike.boundary.fits import Fits
from akaike.boundary.guard import check_comparable
from akaike.boundary.model import FittedModel
from akaike.boundary.space import ModelSpace, space_class
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.formula.hierarchy import is_smooth, straightened
from akaike.formula.spec import Constraints, ModelSpec
from akaike.formula.structure import Term
from akaike.frame.table import Table

COLD_START = 4  # times the cost of a warm one


class Candidates:
    """All subsets share one space; each named model has its own."""

    def __init__(self, specs: Sequence[ModelSpec], constraints: Constraints | None, table: Table) -> None:
        self.specs, self.constraints, self.table = tuple(specs), constraints, table
        self.subsets: Subsets | None = None
        spaces: list[ModelSpace] = []
        problems = []
        for spec in specs:
            try:
                kind = space_class(spec)
                if constraints is not None:
                    kept = replace(constraints, keep=(*kind.kept_terms(spec), *constraints.keep))
                    self.subsets = Subsets(spec.terms, kept, kind.most_subsets(spec))
                spaces += kind.lay_out(spec, table, self.subsets)
            except AkaikeError as error:
                where = "" if constraints else f"Model '{spec.name}': "
                problems += [(where, problem) for problem in error.problems]
        if problems:
            # A fault that several models share is said once, for the first of them.
            first_seen = {problem: where for where, problem in reversed(problems)}
            raise AkaikeError(*(first_seen[problem] + problem for _, problem in problems))
        check_comparable(spaces)
        self.spaces = tuple(spaces)
        self.response, self.n, self.unit = spaces[0].response, spaces[0].n, spaces[0].unit

    def __len__(self) -> int:
        return len(self.subsets or self.spaces)

    def respecified(self, specs: Sequence[ModelSpec]) -> "Candidates":
        return self if tuple(specs) == self.specs else Candidates(specs, self.constraints, self.table)

    @property
    def fit_seconds(self) -> float:
        """To fit them all on one core, estimated from the size of the job."""
        if self.subsets:
            return self.spaces[0].subsets_seconds(len(self))
        return COLD_START * sum(space.fit_seconds() for space in self.spaces)

    @property
    def is_divisible(self) -> bool:
        """Whether shards can share out the fitting."""
        return self.subsets is not None and self.spaces[0].is_divisible

    def batches(self, indices: Ints) -> Iterator[tuple[Ints, ModelSpace, Bools]]:
        """Positions within `indices` that share a space, with the terms that each includes."""
        if self.subsets:
            yield np.arange(len(indices)), self.spaces[0], self.subsets.included(indices)
            return
        for index in dict.fromkeys(indices.tolist()):
            at = np.flatnonzero(indices == index)
            yield at, self.spaces[index], self.spaces[index].every_term.repeat(len(at), axis=0)

    def place(self, index: int) -> tuple[ModelSpace, Bools]:
        return next(self.batches(np.array([index])))[1:]

    def model(self, fits: Fits, index: int) -> FittedModel:
        space, included = self.place(index)
        return space.model(included, fits.take(slice(index, index + 1)))

    def spec(self, index: int) -> ModelSpec:
        space, included = self.place(index)
        held = {term for term, is_in in zip(space.terms, included[0], strict=True) if is_in}
        return replace(space.spec.holding(held), name=self.names(np.array([index]))[0])

    def names(self, indices: Ints) -> list[str]:
        return self.subsets.labels(indices) if self.subsets else [self.spaces[i].spec.name for i in indices]

    def term_labels(self, indices: Ints) -> list[str]:
        if self.subsets:
            return self.subsets.labels(indices)
        return [" + ".join(map(str, self.spaces[i].spec.terms)) or "1" for i in indices]

    def family_labels(self, indices: Ints) -> list[str]:
        labels = [space.label for space in self.spaces]
        return labels * len(indices) if self.subsets else [labels[i] for i in indices]

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Every fixed term that some candidate could hold."""
        return tuple(dict.fromkeys(term for space in self.spaces for term in space.terms))

    def holding(self, term: int) -> Bools:
        if self.subsets:
            return self.subsets.holding(term)
        return np.array([self.terms[term] in space.terms for space in self.spaces])

    @cached_property
    def duplicates(self) -> dict[int, int]:
        """Each named model that repeats the specification of an earlier one, and that one."""
        keys = [space.structure for space in self.spaces]
        return {index: keys.index(key) for index, key in enumerate(keys) if keys.index(key) < index}

    def repeats(self, fits: Fits, indices: Ints | None = None) -> dict[int, int]:
        """The positions among `fits` that must not count twice, and the candidate that each repeats.

        They are the duplicates, and the smooths that collapsed to a line which is also a candidate.
        """
        if not self.duplicates and not any(map(is_smooth, self.terms)):
            return {}
        indices = np.arange(len(self)) if indices is None else indices
        found = {at: self.duplicates[i] for at, i in enumerate(indices.tolist()) if i in self.duplicates}
        for places, space, included in self.batches(indices):
            collapsed = space.collapsed(included, fits.take(places))
            if collapsed is None:
                continue
            for model in np.flatnonzero(any_of(collapsed) & fits.is_sound[places]):
                held, straight = (list(compress(space.terms, mask[model])) for mask in (included, collapsed))
                if (line := self._straightened(space, held, straight)) >= 0:
                    found.setdefault(int(places[model]), line)
        return found

    def _straightened(self, space: ModelSpace, held: list[Term], collapsed: list[Term]) -> int:
        lines = {t: line for t in collapsed if (line := straightened(t, self.terms)) is not None}
        smooths = list(lines)
        for some in [smooths, *([smooth] for smooth in smooths)] if smooths else ():
            terms = [line for t in held for line in (lines[t] if t in some else [t])]
            if (index := self.find(space, terms)) >= 0:
                return index
        return -1

    def find(self, like: ModelSpace, terms: Collection[Term]) -> int:
        """The candidate with these terms, and otherwise the structure of `like`; or -1."""
        if self.subsets:
            return self.subsets.find(set(terms))
        wanted = like.structure._replace(fixed=like.structure.fixed - set(like.terms) | set(terms))
        return next((index for index, space in enumerate(self.spaces) if space.structure == wanted), -1)

    def is_nested(self, simpler: int, fuller: int, or_random: bool = False) -> bool:
        """Whether one named model is another with fixed terms, or if allowed random ones, left out."""
        small, large = self.spaces[simpler].structure, self.spaces[fuller].structure
        is_alike = small.context == large.context and (or_random or small.random == large.random)
        return is_alike and small.fixed | small.random < large.fixed | large.random
