"""The ranking as rows, with each model named by its labelled terms."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from akaike.ranking.records import Ranking
from akaike.rounding import MINUS

NULL_TERMS = "1"
LONGEST_ON_A_LINE = 66  # characters
LONGEST_REPEATED = 120  # a longer sum of terms is written by how it differs from the best
LEADING = 25


@dataclass(frozen=True)
class Row:
    position: int
    name: str
    short: str  # the name, or for a very long one such as "best model + depth"
    is_subset: bool  # then its name is its terms
    terms: tuple[str, ...]
    family: str
    k: float
    loglik: float
    score: float
    delta: float
    weight: float
    cumulative_weight: float
    evidence_ratio: float
    support: str
    status: str
    simpler: int | None  # for a model with an uninformative term, the position of the one without it

    @property
    def is_ranked(self) -> bool:
        return not np.isnan(self.weight)

    @property
    def is_long(self) -> bool:
        """It goes by how it differs from the best model."""
        return self.short != self.name

    @property
    def rank(self) -> int:
        return self.position + 1

    def terms_beyond(self, other: "Row") -> list[str]:
        return [term for term in self.terms if term not in other.terms]


class Models:
    """Rows are made on demand, since a ranking may list tens of thousands."""

    def __init__(self, ranking: Ranking, label: Callable[[str], str] = str) -> None:
        self._label = label
        self._ranking = ranking
        self._selection = ranking.selection
        self._terms = dict.fromkeys(item.term for item in ranking.importance)
        formula = ranking.global_spec.formula
        has_intercept = formula.intercept and not formula.times and not formula.strata
        self._null_name = "intercept only" if has_intercept else "no predictors"
        self.listed = int(np.count_nonzero(~np.isnan(self._selection.weight)))

    @property
    def printed(self) -> int:
        """The most rows in a table on paper: enough for every named model, or every subset of five terms."""
        return 20 if self._ranking.is_all_subsets and self.listed > 32 else 60

    def __getitem__(self, position: int) -> Row:
        s = self._selection
        numbers = (s.k, s.loglik, s.score, s.delta, s.weight, s.cumulative_weight, s.evidence_ratio)
        k, loglik, score, delta, weight, cumulative, ratio = (float(column[position]) for column in numbers)
        return Row(
            position=position,
            name=self.full(s.model[position]),
            short=self.short(s.model[position]),
            is_subset=self._ranking.is_all_subsets,
            terms=self._split(s.terms[position]),
            family=s.family[position],
            k=k,
            loglik=loglik,
            score=score,
            delta=delta,
            weight=weight,
            cumulative_weight=cumulative,
            evidence_ratio=ratio,
            support=s.support[position],
            status=s.status[position],
            simpler=int(s.simpler[position]) if s.simpler[position] >= 0 else None,
        )

    def leading(self, most: int) -> list[Row]:
        return [self[position] for position in range(min(most, self.listed))]

    def unranked(self, most: int) -> list[Row]:
        return [self[position] for position in range(self.listed, len(self._selection.model))[:most]]

    @cached_property
    def families(self) -> list[str]:
        return list(dict.fromkeys(self._selection.family))

    @property
    def has_long_names(self) -> bool:
        return any(len(row.name) > LONGEST_ON_A_LINE for row in self.leading(LEADING))

    def full(self, name: str) -> str:
        """A subset by its terms, and any other model as the user named it."""
        return (self._sum(self._split(name)) or self._null_name) if self._ranking.is_all_subsets else name

    def short(self, name: str) -> str:
        full = self.full(name)
        if not self._ranking.is_all_subsets or len(full) <= LONGEST_REPEATED:
            return full
        terms, best = self._split(name), self._split(self._selection.model[0])
        changes = [f"+ {self._label(term)}" for term in terms if term not in best]
        changes += [f"{MINUS} {self._label(term)}" for term in best if term not in terms]
        return min(full, " ".join(["best model", *changes]), key=len) if changes else full

    def with_terms(self, row: Row) -> str:
        """For a table that stands alone, where a name such as `m1` would say nothing."""
        terms = self._sum(row.terms)
        is_plain = row.is_subset or "~" in row.name or row.name in (terms, " + ".join(row.terms))
        return row.name if is_plain or not terms else f"{row.name}: {terms}"

    def shorts(self, names: Iterable[str]) -> list[str]:
        return [self.short(name) for name in names]

    def _sum(self, terms: Iterable[str]) -> str:
        return " + ".join(map(self._label, terms))

    def _split(self, joined: str) -> tuple[str, ...]:
        """Split at ` + `, except inside a term such as `I(a + b)`."""
        terms: list[str] = []
        pieces: list[str] = []
        for piece in joined.split(" + "):
            pieces.append(piece)
            if (term := " + ".join(pieces)) in self._terms:
                terms.append(term)
                pieces = []
        unknown = " + ".join(pieces)
        return tuple(terms) if unknown in ("", NULL_TERMS) else (*terms, unknown)
