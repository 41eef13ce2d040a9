"""The ranking as rows, under names short enough for a table or an axis."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase

import numpy as np

from akaike.ranking.records import Ranking

NULL_TERMS = "1"
NULL_NAME = "intercept only"
LONGEST_SPELLED_OUT = 66  # characters; longer sums of terms are written in letters
LEADING = 25  # the models whose names decide that


@dataclass(frozen=True)
class Row:
    position: int
    name: str
    short: str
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
        """Its name is a sum of terms too long for a sentence."""
        return self.is_subset and len(self.name) > LONGEST_SPELLED_OUT

    @property
    def rank(self) -> int:
        return self.position + 1

    def terms_beyond(self, other: "Row") -> list[str]:
        return [term for term in self.terms if term not in other.terms]


class Models:
    """Rows are made on demand, since a ranking may list tens of thousands."""

    def __init__(self, ranking: Ranking) -> None:
        self._ranking = ranking
        self._selection = ranking.selection
        self._terms = dict.fromkeys(item.term for item in ranking.importance)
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

    @cached_property
    def letters(self) -> dict[str, str]:
        """A letter for each term, heaviest first; empty unless the names are too long to spell out."""
        longest = max(map(len, self._selection.model[:LEADING]))
        if not self._ranking.is_all_subsets or longest <= LONGEST_SPELLED_OUT:
            return {}
        return {
            term: ascii_uppercase[position % 26] + str(position // 26 or "")
            for position, term in enumerate(self._terms)
        }

    def full(self, name: str) -> str:
        return NULL_NAME if self._ranking.is_all_subsets and name == NULL_TERMS else name

    def short(self, name: str) -> str:
        terms = self._split(name) if self.letters else ()
        return " ".join(letter for term, letter in self.letters.items() if term in terms) or self.full(name)

    def shorts(self, names: Iterable[str]) -> list[str]:
        return [self.short(name) for name in names]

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
