"""What every check is about."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits
from akaike.boundary.model import FittedModel
from akaike.boundary.needs import Capability
from akaike.checks.advice import Adviser
from akaike.checks.records import Check, KindSection
from akaike.config.settings import Settings
from akaike.ranking.records import Ranking


@dataclass(frozen=True)
class Subject:
    candidates: Candidates
    fits: Fits
    ranking: Ranking
    settings: Settings

    @cached_property
    def best(self) -> FittedModel:
        return self.model(0)

    @property
    def ranked_rows(self) -> range:
        return range(min(self.ranking.ranked, len(self.ranking.selection.index)))

    def model(self, row: int) -> FittedModel:
        """By its row in the selection table."""
        return self.candidates.model(self.fits, int(self.ranking.selection.index[row]))

    def adviser(self, row: int = 0) -> Adviser:
        spec = self.candidates.spec(int(self.ranking.selection.index[row]))
        return Adviser(self.candidates, spec, self.ranking.is_quasi and not self.ranking.automatic)


class SelfChecking(FittedModel, Capability, ABC):
    """A model whose kind has checks, or a section of the report, of its own."""

    absence = "these models have no checks of their own"

    @abstractmethod
    def review(self, subject: Subject, row: int) -> Iterator[Check | KindSection]:
        """Asked of the best-ranked model of each kind. `row` is its place in the selection table."""


def advised(
    name: str,
    status: Literal["note", "fail"],
    value: float | None,
    message: str,
    advice: tuple[str, str] | None,
) -> Check:
    lead, line = advice or ("", "")
    return Check(name, status, value, f"{message} {lead}".strip(), line)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    return {"species": "species", "stratum": "strata"}.get(noun, f"{noun}s")


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}" if p_value < 0.1 else f"p = {p_value:.2f}"
