"""Every allowed subset of a global formula's terms."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from akaike.arrays import Bools, Floats, Ints
from akaike.errors import AkaikeError
from akaike.formula.hierarchy import are_alternatives, degree, is_smooth, needed_among
from akaike.formula.spec import Constraints
from akaike.formula.structure import Term

MOST_COUNTING_STEPS = 1_000_000
BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")


class Subsets:
    """Candidates in doubling order: each optional term is added to every earlier candidate that allows it.

    `terms` has the kept terms first, and each term after those that it needs.
    """

    def __init__(self, terms: Sequence[Term], constraints: Constraints, most: int) -> None:
        wanted = {t for k in constraints.keep for t in (k, *needed_among(k, terms))}
        kept = [t for t in terms if t in wanted]
        self.terms = tuple(sorted(terms, key=lambda t: (t not in kept, degree(t), is_smooth(t))))
        self.kept = len(kept)
        self.max_terms = len(terms) if constraints.max_terms is None else constraints.max_terms
        places = {term: t for t, term in enumerate(self.terms)}
        self.needed = [[places[lower] for lower in needed_among(term, places)] for term in self.terms]
        self._rivals = [
            [i for i in range(t) if _are_rivals(term, self.terms[i], constraints)]
            for t, term in enumerate(self.terms)
        ]
        self._check_kept()
        self._check_count(most)
        # For each optional term, the candidates that it is added to; None when that is all so far.
        self.parents: list[Ints | None] = []
        self.births: list[int] = []  # how many those are
        self._packed = self._enumerate()

    def __len__(self) -> int:
        return len(self._packed[0])

    def included(self, indices: Ints) -> Bools:
        """Candidates by terms."""
        bits = np.unpackbits(self._packed[:, indices].T, axis=1, count=len(self.terms), bitorder="little")
        return np.asarray(bits.view(bool))

    def holding(self, term: int) -> Bools:
        return _has(self._packed, term)

    def find(self, held: Collection[Term]) -> int:
        """The candidate with just these terms, or -1."""
        is_in = [term in held for term in self.terms]
        if sum(is_in) < len(set(held)) or not all(is_in[: self.kept]):
            return -1
        index, first = 0, 1
        for is_added, parents, born in zip(is_in[self.kept :], self.parents, self.births, strict=True):
            if is_added:
                place = index if parents is None else int(np.searchsorted(parents, np.int32(index)))
                if parents is not None and (place == born or parents[place] != index):
                    return -1
                index = first + place
            first += born
        return index

    def totals(self, per_term: Ints) -> Ints:
        """For each candidate, the sum of a small whole number over its terms."""
        padded = np.zeros(8 * len(self._packed), dtype=np.int16)
        padded[: len(per_term)] = per_term
        total = np.zeros(len(self), dtype=np.int16)
        for byte, values in zip(self._packed, padded.reshape(-1, 8), strict=True):
            total += (BITS @ values).astype(np.int16)[byte]
        return total

    def sums(self, weights: Floats | Bools) -> Floats:
        """For each term, the sum of `weights` over the candidates that hold it."""
        sums = np.zeros((len(self._packed), 256))
        for start in range(0, len(self), step := 1 << 18):
            for row, byte in zip(sums, self._packed[:, start : start + step], strict=True):
                row += np.bincount(byte, weights[start : start + step], 256)
        return (sums @ BITS).ravel()[: len(self.terms)]

    def without_one_term(self, indices: Ints) -> Ints:
        """For each of these candidates and each term, where among them is the one that lacks it; else -1."""
        included = self.included(indices)
        # Sums of random 64-bit codes tell subsets apart however many terms there are.
        codes = np.random.default_rng(0).integers(1 << 63, size=len(self.terms), dtype=np.uint64)
        keys = included.astype(np.uint64) @ codes
        order = np.argsort(keys)
        ordered, places = keys[order], np.full(included.shape, -1)
        for term, code in enumerate(codes):
            holders = order[included[order, term]]  # in the order of their keys, which searches fastest
            wanted = keys[holders] - code
            found = np.minimum(np.searchsorted(ordered, wanted), len(keys) - 1)
            places[holders, term] = np.where(ordered[found] == wanted, order[found], -1)
        return places

    def labels(self, indices: Ints) -> list[str]:
        words = [f" + {term}" for term in self.terms]
        labels = np.full(len(indices), "", dtype=object)
        for position, byte in enumerate(self._packed[:, indices]):
            table = [""]
            for word in words[8 * position : 8 * position + 8]:
                table += [start + word for start in table]
            labels += np.array(table, dtype=object)[byte]
        return [label[3:] or "1" for label in labels]

    def _enumerate(self) -> NDArray[np.uint8]:
        first = np.arange(max(len(self.terms), 1)) < self.kept
        packed = np.packbits(first, bitorder="little")[:, None]
        for term in range(self.kept, len(self.terms)):
            conditions = [_has(packed, i) for i in self.needed[term]]
            conditions += [~_has(packed, i) for i in self._rivals[term]]
            if self.max_terms <= term:
                conditions.append(np.bitwise_count(packed).sum(axis=0, dtype=np.int16) < self.max_terms)
            parents = np.flatnonzero(np.all(conditions, axis=0)).astype(np.int32) if conditions else None
            children = packed.copy() if parents is None else packed[:, parents]
            children[term // 8] |= 1 << term % 8
            packed = np.concatenate([packed, children], axis=1)
            self.parents.append(parents)
            self.births.append(children.shape[1])
        return packed

    def _check_kept(self) -> None:
        if self.kept > self.max_terms:
            raise AkaikeError(
                f"`max_terms` is {self.max_terms}, but `keep` and the terms that those need come to "
                f"{self.kept}. Raise `max_terms`, or keep fewer terms."
            )
        for term, rivals in zip(self.terms[: self.kept], self._rivals, strict=False):
            if rivals:
                raise AkaikeError(
                    f"`keep` puts both {self.terms[rivals[0]]} and {term} in every model, but they exclude "
                    "each other. Take one out of `keep`, or out of `exclusive`."
                )

    def _check_count(self, most: int) -> None:
        count, is_exact = self._count(most)
        if count > most:
            size = f"{count:,}" if count < 10**15 else f"about 10^{len(str(count)) - 1}"
            raise AkaikeError(
                f"`all_subsets` gives {'' if is_exact else 'at least '}{size} candidates, and the limit for "
                f"this kind of model is {most:,}. Reduce them with `max_terms`, `keep` or `exclusive`, or "
                "drop terms from the formula."
            )

    def _count(self, most: int) -> tuple[int, bool]:
        """Counts without listing: candidates that later terms cannot tell apart are counted together."""
        needed = [sum(1 << i for i in row) for row in self.needed]
        rivals = [sum(1 << i for i in row) for row in self._rivals]
        is_capped = self.max_terms < len(self.terms)
        kinds = Counter({((1 << self.kept) - 1, self.kept * is_capped): 1})
        steps = 0
        for term in range(self.kept, len(self.terms)):
            relevant = 0
            for later in range(term + 1, len(self.terms)):
                relevant |= needed[later] | rivals[later]
            following: Counter[tuple[int, int]] = Counter()
            for (held, size), count in kinds.items():
                following[held & relevant, size] += count
                if held & (needed[term] | rivals[term]) == needed[term] and size < self.max_terms:
                    following[(held | 1 << term) & relevant, size + is_capped] += count
            kinds = following
            steps += len(kinds)
            if steps > MOST_COUNTING_STEPS and (kinds.total() > most or len(kinds) > most // 64):
                return max(kinds.total(), most + 1), False
        return kinds.total(), True


def _has(packed: Ints, term: int) -> Bools:
    return np.asarray(packed[term // 8] & (1 << term % 8) != 0)


def _are_rivals(one: Term, other: Term, constraints: Constraints) -> bool:
    listed_together = any(one in group and other in group for group in constraints.exclusive)
    return listed_together or are_alternatives(one, other)
