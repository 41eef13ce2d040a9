"""One fitted partial likelihood, as later stages see it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.model import Simulable
from akaike.boundary.scores import HasScores
from akaike.checks.clusters import cluster_count
from akaike.checks.records import Check, KindSection
from akaike.checks.subject import SelfChecking, Subject
from akaike.kinds.risk_sets import LINKS
from akaike.kinds.risk_sets.likelihood import Risks
from akaike.kinds.risk_sets.proportional_hazards import proportional_hazards
from akaike.text import counted

if TYPE_CHECKING:
    from akaike.kinds.risk_sets.space import Space


@dataclass(frozen=True)
class Facts:
    is_matched: bool
    event: str  # the response, and its level that counts
    times: tuple[str, ...]
    strata: tuple[str, ...]
    rows: int
    events: int


class FittedRisks(HasScores, Simulable, SelfChecking):
    space: "Space"

    @property
    def link(self) -> str:  # type: ignore[override]
        return LINKS[self.spec.family]

    @cached_property
    def risks(self) -> Risks:
        return self.space.risks(self.fit.parameters)

    @cached_property
    def free(self) -> Bools:
        return np.asarray(self.parameters[0] != 0)

    def fit_measures(self) -> dict[str, float]:
        return {"likelihood-ratio R²": float(self.space.explained_by(self.fit.loglik)[0])}

    def k_parts(self) -> dict[str, float]:
        return {"slopes": float(self.fit.k[0])}

    def review(self, subject: Subject, row: int) -> Iterator[Check | KindSection]:
        space, formula = self.space, self.spec.formula
        if formula.strata:
            yield self._strata()
        if not space.is_matched:
            yield from proportional_hazards(space, self.risks, self.free)
        yield from cluster_count(space)
        facts = Facts(
            space.is_matched,
            space.response.name + f" = {space.response.success}" * bool(space.response.success),
            tuple(map(str, formula.times)),
            tuple(map(str, formula.strata)),
            len(space.table),
            space.n,
        )
        yield KindSection("risk_sets", "", facts)

    def _strata(self) -> Check:
        space, strata = self.space, self.space.outcomes.strata
        is_idle, event = np.bincount(strata, space.counted) == 0, "case" if space.is_matched else "event"
        if not is_idle.any():
            return Check(
                "strata", "pass", len(is_idle), f"No stratum of the {len(is_idle):,} lacks its {event}."
            )
        lack = "no case, or nothing to compare it with" if space.is_matched else "no event"
        message = (
            f"Of {counted(len(is_idle), 'stratum')}, {is_idle.sum():,} had {lack} among the rows used, "
            f"and so said nothing ({space.table.locate(is_idle[strata])}). A missing value in the "
            f"{event}'s own row can cause this."
        )
        return Check("strata", "note", int(is_idle.sum()), message)

    def level_scores(self) -> Floats:
        return self.risks.residuals

    def simulate(self, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
        return self.space.sets.drawn(rng, self.risks.risk[:, 0], count)
