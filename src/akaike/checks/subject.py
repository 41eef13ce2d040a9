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
from akaike.checks.advice import Advice, Adviser
from akaike.checks.records import Check, KindSection
from akaike.config.settings import Settings
from akaike.formula.spec import ModelSpec
from akaike.ranking.records import Ranking
from akaike.repairs.trials import Trials


@dataclass(frozen=True)
class Subject:
    candidates: Candidates
    fits: Fits
    ranking: Ranking
    settings: Settings
    trials: Trials

    @cached_property
    def best(self) -> FittedModel:
        return self.model(0)

    @property
    def ranked_rows(self) -> range:
        return range(min(self.ranking.ranked, len(self.ranking.selection.index)))

    def model(self, row: int) -> FittedModel:
        """By its row in the selection table."""
        return self.candidates.model(self.fits, int(self.ranking.selection.index[row]))

    def spec(self, row: int) -> ModelSpec:
        return self.candidates.spec(int(self.ranking.selection.index[row]))

    def adviser(self, row: int = 0) -> Adviser:
        index = int(self.ranking.selection.index[row])
        return Adviser(
            self.trials, self.trials.whole if self.candidates.subsets else self.trials.models[index]
        )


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
    advice: Advice | None,
) -> Check:
    lead, line = advice or ("", "")
    return Check(name, status, value, f"{message} {lead}".strip(), line)


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}" if p_value < 0.1 else f"p = {p_value:.2f}"
