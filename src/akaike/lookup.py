"""Finds a candidate from the way that a user writes it."""

from itertools import combinations

import numpy as np

from akaike.boundary.candidates import Candidates
from akaike.errors import AkaikeError, listed, suggestion

Key = frozenset[str]  # a term, in whatever order its variables come


def candidate_called(name: object, candidates: Candidates) -> int:
    """By its name, or else by its fixed terms, with or without the response."""
    text, names = str(name), [space.spec.name for space in candidates.spaces]
    if not candidates.subsets and text in names:
        return names.index(text)
    wanted = _terms(text.rpartition("~")[2])
    known = [frozenset(_split(str(term), ":")) for term in candidates.terms]
    matches = np.full(len(candidates), wanted <= set(known))
    for index, key in enumerate(known):
        matches &= candidates.holding(index) == (key in wanted)
    found = np.flatnonzero(matches)
    if len(found) == 1:
        return int(found[0])
    if len(found):
        raise AkaikeError(f"{listed(candidates.names(found))} have those terms. Ask for one by its name.")
    if not candidates.subsets:
        raise AkaikeError(f"There is no model '{text}'. {suggestion(text, names)}")
    raise AkaikeError(
        f"No candidate has just the terms '{text}'. Join some of {listed(candidates.terms, 20)} with +, or "
        "write 1 for none. A candidate holds the lower-order terms of its interactions and powers."
    )


def _terms(text: str) -> set[Key]:
    """Offsets and random effects are in every subset, so they tell none from another."""
    found = set()
    for term in _split(text, "+"):
        if term != "1" and not term.startswith(("(", "offset(")):
            crossed = [_split(factor, ":") for factor in _split(term, "*")]
            chosen = (some for size in range(len(crossed)) for some in combinations(crossed, size + 1))
            found |= {frozenset(name for factor in some for name in factor) for some in chosen}
    return found


def _split(text: str, sign: str) -> list[str]:
    """Outside brackets and backticks, and without spaces."""
    parts, depth, is_quoted = [""], 0, False
    for character in text.replace(" ", ""):
        is_quoted ^= character == "`"
        depth += 0 if is_quoted else (character == "(") - (character == ")")
        if character == sign and not depth and not is_quoted:
            parts.append("")
        else:
            parts[-1] += character
    return parts
