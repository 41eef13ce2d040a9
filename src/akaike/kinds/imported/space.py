"""One row of a table of likelihoods, as later stages see it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from akaike.arrays import Bools
from akaike.boundary.estimates import Coefficients, Estimable, Estimates
from akaike.boundary.fits import Fits, Trouble, bare_fits
from akaike.boundary.space import ModelSpace, Structure
from akaike.checks.records import Check, KindSection
from akaike.checks.subject import SelfChecking, Subject
from akaike.design.response import Response
from akaike.design.subsets import Subsets
from akaike.formula.spec import ModelSpec
from akaike.frame.table import Table
from akaike.kinds.imported.entries import Entry, read_entries, terms_show_nesting


@dataclass(frozen=True)
class Facts:
    has_terms: bool
    is_balanced: bool  # every term that varies is in as many models as any other
    estimates: tuple[tuple[str, float, float, float], ...]  # model, weight, estimate, standard error


class Space(Estimable):
    likelihood = "as given"
    label = "fitted elsewhere"
    unit = "observation"
    quasi_obstacle = ""  # c-hat cannot be estimated, but may be given
    can_drop_terms = False

    def __init__(self, spec: ModelSpec, table: Table, entry: Entry, size: int, may_nest: bool) -> None:
        self.spec, self.table, self.entry, self.terms = spec, table, entry, entry.terms
        self.response = Response("imported likelihoods", np.zeros(0))
        self._size, self._may_nest = size, may_nest

    @classmethod
    def lay_out(cls, spec: ModelSpec, table: Table, subsets: Subsets | None) -> Sequence[ModelSpace]:
        entries, size = read_entries(spec.details.columns, table)
        may_nest, spaces = terms_show_nesting(entries), []
        for row, entry in enumerate(entries):
            own = replace(
                spec,
                name=entry.name,
                formula=replace(spec.formula, terms=entry.terms),
                details=replace(spec.details, row=row),
                wording=" + ".join(map(str, entry.terms)) or entry.name,
            )
            spaces.append(cls(own, table, entry, size, may_nest))
        return spaces

    @property
    def n(self) -> int:
        return self._size

    @cached_property
    def structure(self) -> Structure:
        return Structure(("" if self._may_nest else self.entry.name,), frozenset(self.terms), frozenset())

    @property
    def trouble_words(self) -> Mapping[Trouble, str]:
        return {Trouble.UNCONVERGED: "the table gives no likelihood"}

    def fit(self, included: Bools, guide: Fits | None = None) -> Fits:
        loglik, k = (np.full(len(included), value) for value in (self.entry.loglik, self.entry.k))
        return bare_fits(loglik, k, np.isnan(loglik) * int(Trouble.UNCONVERGED))

    def fit_seconds(self, share: float = 1) -> float:
        return 1e-5

    def model(self, included: Bools, fit: Fits) -> "Listed":
        return Listed(self, included, fit)

    def estimates(self, included: Bools, fits: Fits, c_hat: float | None = None) -> Estimates:
        ones = np.ones((len(included), 1))
        variance = self.entry.se**2 * (c_hat or 1) * ones[:, None]
        return Estimates(included, ones > 0, self.entry.estimate * ones, variance, np.inf * ones[:, 0], False)

    def coefficients(self, estimates: Estimates) -> Iterator[Coefficients]:
        if not np.isnan(self.entry.estimate):
            value, variance, sound = estimates.parameters, estimates.covariance[:, 0], ~estimates.active
            yield Coefficients("", ["estimate"], [None], value, variance, sound, sound, meaning="imported")


class Listed(SelfChecking):
    def review(self, subject: Subject, row: int) -> Iterator[Check | KindSection]:
        ranking, spaces = subject.ranking, subject.candidates.spaces
        entries = {space.spec.name: space.entry for space in spaces if isinstance(space, Space)}
        ranked = [(entries[ranking.selection.model[at]], at) for at in subject.ranked_rows]
        estimates = tuple(
            (entry.name, float(ranking.selection.weight[at]), entry.estimate, entry.se)
            for entry, at in ranked
            if not np.isnan(entry.estimate)
        )
        counts = {term.models for term in ranking.importance if term.models and not term.kept}
        yield _comparability(ranking.n)
        yield from _sign_of_likelihoods([entry for entry, _ in ranked])
        facts = Facts(bool(counts), len(counts) == 1, estimates)
        yield KindSection("imported", "The imported models", facts)


def _comparability(size: int) -> Check:
    known = f"Every model has an n of {size:,}, but the" if size else "With no column n, the"
    message = (
        f"{known} table cannot show that the models describe the same data with the same constants in "
        "their likelihoods, or that any of them fits. Check both in the software that fitted them."
    )
    return Check("same data", "note", size or None, message)


def _sign_of_likelihoods(entries: list[Entry]) -> Iterator[Check]:
    """Much software prints minus the log-likelihood, which turns the ranking upside down."""
    k, loglik = np.array([(entry.k, entry.loglik) for entry in entries]).T
    if (loglik > 0).all() and np.ptp(k) and (k - k.mean()) @ loglik < 0:
        message = (
            "Every log-likelihood is above zero, and the larger models have the lower ones, so the column "
            "may hold minus the log-likelihood. If so, the ranking is upside down: change its sign."
        )
        yield Check("sign of the likelihoods", "fail", None, message)
