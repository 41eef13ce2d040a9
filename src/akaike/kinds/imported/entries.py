"""Reads and checks the rows of a table of likelihoods."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.config.load import MAX_NAMED_MODELS
from akaike.config.problems import Problems, shown
from akaike.errors import AkaikeError, listed
from akaike.formula.structure import Expression, Term
from akaike.frame.table import Table

_NO_TERMS = ("", "1", ".", "-", "null", "none")
_PLUS_OUTSIDE_BRACKETS = re.compile(r"\+(?![^(]*\))")
_ROUNDING = 0.01  # of a typed log-likelihood


@dataclass(frozen=True)
class Entry:
    name: str
    k: float
    loglik: float  # NaN for a fit that failed
    terms: tuple[Term, ...]
    estimate: float  # NaN where there is none
    se: float


def read_entries(columns: dict[str, str], table: Table) -> tuple[list[Entry], int]:
    """The models, and their sample size or 0."""
    if len(table) > MAX_NAMED_MODELS:
        raise AkaikeError(f"The table has {len(table):,} models, and the limit is {MAX_NAMED_MODELS:,}.")

    def numbers(role: str) -> Floats:
        values = table.columns[columns[role]].values if role in columns else None
        return np.full(len(table), np.nan) if values is None else values

    def texts(role: str) -> list[str]:
        if role not in columns:
            return [""] * len(table)
        column = table.columns[columns[role]]
        assert column.codes is not None
        return [column.levels[code] if code >= 0 else "" for code in column.codes]

    problems = Problems()

    def refuse(rows: Bools, problem: str) -> None:
        if rows.any():
            problems.add(f"{table.locate(rows)}: {problem}")

    names, k, n, estimate, se = texts("model"), *map(numbers, ("k", "n", "estimate", "se"))
    loglik = numbers("loglik") if "loglik" in columns else -0.5 * numbers("-2logL")
    counts, sizes = Counter(names), np.unique(n[~np.isnan(n)])
    refuse(np.array([not name for name in names]), "the model has no name. Give it one.")
    for name in [name for name, count in counts.items() if name and count > 1][:3]:
        refuse(np.array(names) == name, f"these models are all called {shown(name)}. Give each its own name.")
    refuse(~(k >= 0), "`k` must be the number of estimated parameters, 0 or more. Fill it in.")
    refuse((n < 1) | (n % 1 > 0), "`n` must be the sample size, a whole number above 0.")
    if len(sizes) > 1:
        refuse(
            ~np.isnan(n) & (n != Counter(n.tolist()).most_common(1)[0][0]),
            f"the models differ in `n` ({listed(f'{size:g}' for size in sizes)}), so their likelihoods "
            "describe different data and cannot be ranked together. Refit them all to the same data.",
        )
    refuse((np.isnan(estimate) != np.isnan(se)) | (se < 0), "`estimate` needs its `se`, of 0 or more.")
    refuse(np.isnan(loglik) & np.isnan(loglik).all(), "no model has a log-likelihood. Fill in the column.")
    problems.raise_any()
    spellings: dict[frozenset[str], Term] = {}
    terms = [_terms(text, spellings) for text in texts("terms")]
    rows = zip(names, k.tolist(), loglik.tolist(), terms, estimate.tolist(), se.tolist(), strict=True)
    return [Entry(*row) for row in rows], int(sizes.sum())


def _terms(text: str, spellings: dict[frozenset[str], Term]) -> tuple[Term, ...]:
    """`a * b` is `a + b + a:b`, and `b:a` is `a:b`. Anything else is a label."""
    found = []
    for piece in map(str.strip, _PLUS_OUTSIDE_BRACKETS.split(text.rpartition("~")[2])):
        crossed: list[tuple[str, ...]] = [()]
        for factor in [piece] if "(" in piece else piece.split("*")[:8]:
            crossed += [(*others, *map(str.strip, factor.split(":"))) for others in crossed]
        for labels in crossed[1:] if piece.lower() not in _NO_TERMS else ():
            term = Term(tuple(Expression("constant", label) for label in labels))
            found.append(spellings.setdefault(frozenset(labels), term))
    return tuple(dict.fromkeys(found))


def terms_show_nesting(entries: list[Entry]) -> bool:
    """Whether the terms alone tell the models apart, and adding some never costs likelihood."""
    held = {frozenset(entry.terms): entry for entry in entries}
    pairs = ((held[few], held[many]) for few, many in permutations(held, 2) if few < many)
    return len(held) == len(entries) and not any(
        small.k >= large.k or small.loglik > large.loglik + _ROUNDING for small, large in pairs
    )
