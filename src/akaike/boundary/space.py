"""What every kind of model offers: its terms, what its likelihood describes, and a batched fit."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, any_of
from akaike.boundary.fits import Fits, Trouble, join_shards, no_fits
from akaike.boundary.model import FittedModel
from akaike.design.response import Response
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Term
from akaike.frame.table import Table
from akaike.parallel import in_parallel, pieces

MOST_SUBSETS = 2**20
FEWEST_IN_A_CHUNK, MOST_IN_A_CHUNK = 64, 1024
MOST_CELLS = 1 << 21
CHUNK_SECONDS = 0.15


class Structure(NamedTuple):
    """A specification, whatever order it was typed in. Only models of one context can be nested."""

    context: tuple[object, ...]
    fixed: frozenset[object]
    random: frozenset[object]  # variances and covariances


class ModelSpace(ABC):
    """One specification laid over the data. A sub-model is a mask over `terms`, called `included`.

    What else a kind can do, it says by also inheriting `Estimable`, `Predictive` or `Resamplable`.
    """

    spec: ModelSpec
    table: Table
    response: Response
    terms: tuple[Term, ...]  # of `spec`, in the order of the subsets' if there are any
    likelihood: str  # such as "discrete" or "partial"; models share a ranking only if this is the same
    label: str  # the ranking's `family`, such as "binomial (probit)"
    unit = "row"  # what `n` counts
    quasi_obstacle = "of a kind that has no c-hat"  # completes "the models are ...", or "" if it has one
    wider_families: tuple[str, ...] = ()  # what `auto` tries if overdispersed; with none it takes QAICc
    has_open_settings = False  # whether `FittedModel.settled_options` may have any
    has_one_optimum = False  # then no fit is restarted from a nested one
    can_drop_terms = True  # whether its specification still means something with other terms
    may_bar_terms = False  # whether its own checks can forbid calling a term supported
    is_divisible = True  # whether shards can share out its subsets

    @classmethod
    @abstractmethod
    def lay_out(cls, spec: ModelSpec, table: Table, subsets: Subsets | None) -> Sequence["ModelSpace"]:
        """One space, unless the specification stands for several models. Raises on bad input."""

    @classmethod
    def most_subsets(cls, spec: ModelSpec) -> int:
        return MOST_SUBSETS

    @classmethod
    def kept_terms(cls, spec: ModelSpec) -> tuple[Term, ...]:
        """Those that every subset must hold."""
        return ()

    @abstractmethod
    def fit(self, included: Bools, guide: Fits | None = None) -> Fits:
        """`guide` is a fit to start from, which holds all their terms."""

    @abstractmethod
    def fit_seconds(self, share: float = 1) -> float:
        """Of one warm-started fit in a batch, with this share of the terms: estimated, and never timed."""

    def model(self, included: Bools, fit: Fits) -> FittedModel:
        return FittedModel(self, included, fit)

    @property
    def n(self) -> int:
        """0 if it is not known."""
        return len(self.table)

    @property
    def trouble_words(self) -> Mapping[Trouble, str]:
        """The status of a fit, where the kind can say more than the ranking's own words do."""
        return {}

    @property
    def every_term(self) -> Bools:
        return np.ones((1, len(self.terms)), dtype=bool)

    def mask(self, held: Iterable[Term]) -> Bools:
        kept = set(held)
        return np.array([[term in kept for term in self.terms]], dtype=bool)

    def uses(self, included: Bools, column: str) -> Bools:
        """The models whose predictions move with a column of the table."""
        is_user = np.array([column in term.columns for term in self.terms], dtype=bool)
        return any_of(included & is_user) | (column in self._columns_beside_terms)

    @cached_property
    def _columns_beside_terms(self) -> set[str]:
        bare = self.spec.holding(()).formulas
        return {name for f in bare for variable in (*f.predictors, *f.offsets) for name in variable.columns}

    @cached_property
    def structure(self) -> Structure:
        spec, random = self.spec, set()
        for term in spec.formula.random:
            effects = [None] * term.intercept + list(term.slopes)
            random |= {(term.group, frozenset((one, other))) for one in effects for other in effects}
        parts = {"": spec.formula} | spec.parts
        bare = {part: (formula.intercept, frozenset(formula.offsets)) for part, formula in parts.items()}
        fixed = frozenset(term.of_part(part) for part, formula in parts.items() for term in formula.terms)
        return Structure((spec.kind, self.label, spec.details, bare), fixed, frozenset(random))

    def fit_subsets(self, subsets: Subsets, shard: int, shards: int, threads: int) -> Fits:
        """One shard of them, in chunks that never depend on cores or shards."""
        chunks = pieces(len(subsets), self.chunk_size)
        chunks = chunks[len(chunks) * shard // shards : len(chunks) * (shard + 1) // shards]
        guide = self.pilot_fit() if chunks else None

        def fit_chunk(chunk: slice) -> Fits:
            return self.to_store(self.fit(subsets.included(np.arange(chunk.start, chunk.stop)), guide))

        seconds = self.subsets_seconds(len(subsets)) / shards
        return join_shards([no_fits(), *in_parallel(fit_chunk, chunks, threads, seconds)])

    def subsets_seconds(self, count: int) -> float:
        return count * self.fit_seconds(0.5)

    def pilot_fit(self) -> Fits | None:
        """The fit from which the subsets start."""
        return self.fit(self.every_term)

    def to_store(self, fits: Fits) -> Fits:
        """Without whatever is cheaper to work out again than to keep for every subset."""
        return fits

    def restart(self, included: Bools, source: "ModelSpace", nested: Fits) -> Fits | None:
        """These models again, each from the fit of one that is nested in it. None if it cannot."""
        return self.fit(included, nested) if source is self else None

    @property
    def cells_in_a_fit(self) -> int:
        """The largest array that one model needs while it is fitted."""
        return len(self.table) * (len(self.terms) + 1)

    @property
    def chunk_size(self) -> int:
        """Small enough to bound the memory and to share out, and large enough to repay a step's overhead."""
        by_time = max(FEWEST_IN_A_CHUNK, int(CHUNK_SECONDS / self.fit_seconds(0.5)))
        return max(1, min(MOST_IN_A_CHUNK, MOST_CELLS // self.cells_in_a_fit, by_time))

    def collapsed(self, included: Bools, fits: Fits) -> Bools | None:
        """Models by terms: the smooths that came out as straight lines. None if there are no smooths."""
        return None

    def fit_model(self, included: Bools) -> FittedModel:
        return self.model(included, self.fit(included))

    def null_model(self) -> FittedModel:
        """Without predictors. It may belong to another space."""
        return self.fit_model(self.mask(()))


def space_class(spec: ModelSpec) -> type[ModelSpace]:
    """Each kind's `space.py` has it as `Space`."""
    found: type[ModelSpace] = import_module(f"akaike.kinds.{spec.kind}.space").Space
    return found


def lay_out_one(spec: ModelSpec, table: Table) -> ModelSpace:
    return space_class(spec).lay_out(spec, table, None)[0]


def fit_spec(spec: ModelSpec, table: Table) -> FittedModel | None:
    """A model that is no candidate. None if it is refused, or does not converge."""
    try:
        space = lay_out_one(spec, table)
    except AkaikeError:
        return None
    model = space.fit_model(space.every_term)
    return model if model.fit.is_sound[0] else None
