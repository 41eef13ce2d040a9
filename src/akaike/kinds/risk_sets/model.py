"""One fitted partial likelihood, as later stages see it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import scipy

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.model import Dispersion, Simulable
from akaike.boundary.replicates import Units
from akaike.boundary.scores import HasScores
from akaike.checks.records import Check, KindSection
from akaike.checks.subject import SelfChecking, Subject
from akaike.design.by_group import summing
from akaike.formula.structure import Term
from akaike.kinds.risk_sets import LINKS
from akaike.kinds.risk_sets.likelihood import Risks
from akaike.kinds.risk_sets.proportional_hazards import proportional_hazards
from akaike.text import counted

if TYPE_CHECKING:
    from akaike.kinds.risk_sets.space import Space

ENOUGH_CLUSTERS = 10


@dataclass(frozen=True)
class Facts:
    is_matched: bool
    event: str  # the response, and its level that counts
    times: tuple[str, ...]
    strata: tuple[str, ...]
    cluster: str
    clusters: int
    rows: int
    events: int


class FittedRisks(HasScores, SelfChecking):
    space: "Space"

    @property
    def link(self) -> str:  # type: ignore[override]
        return LINKS[self.spec.family]

    @cached_property
    def risks(self) -> Risks:
        return self.space.risks(self.fit.parameters)

    @cached_property
    def free(self) -> Bools:
        return np.asarray(self.fit.parameters[0, : len(self.space.origin)] != 0)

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
        if space.clusters:
            yield _cluster_count(space.clusters)
        facts = Facts(
            space.is_matched,
            space.response.name + f" = {space.response.success}" * bool(space.response.success),
            tuple(map(str, formula.times)),
            tuple(map(str, formula.strata)),
            *((space.clusters.name, space.clusters.size) if space.clusters else ("", 0)),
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

    def unit_scores(self) -> tuple[Floats, Ints]:
        """A survivor's residual is among them, since groups may differ in their baseline hazard."""
        scores, strata = self.risks.scores()[:, self.free], self.space.outcomes.strata
        if self.space.is_matched:
            return summing(strata) @ scores, strata
        return np.hstack([scores, self.risks.residuals]), np.arange(len(scores))


class IndependentRisks(FittedRisks, Simulable):
    def simulate(self, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
        return self.space.sets.drawn(rng, self.risks.risk[:, 0], count)


class ClusteredRisks(FittedRisks):
    """It does not say how its clusters differ, so it cannot be simulated."""

    def dispersion(self, seed: int, is_needed: bool = True) -> Dispersion | None:
        """The mean ratio of the sandwich's variances to the model's own (Rao and Scott 1984)."""
        space, k = self.space, int(self.free.sum())
        if not space.clusters or not k:
            return None
        scores, df = space.cluster_scores(self.fit.parameters)[:, self.free], space.clusters.size - 1
        information = self.risks.information(space.products)[0][np.ix_(self.free, self.free)]
        ratio = float(np.vdot(scores @ np.linalg.pinv(information), scores)) * (df + 1) / (df * k)
        return Dispersion(ratio, df, float(scipy.special.chdtrc(df * k, ratio * df * k)))

    def robust_test(self, terms: Collection[Term]) -> tuple[float, float] | None:
        """With Hotelling's allowance for a covariance that is estimated from few clusters."""
        space, design = self.space, self.space.design
        own = space.active(space.mask(terms))[0] & self.free
        if not space.clusters or not own.any():
            return None
        estimates, size = space.estimates(self.included, self.fit), int(own.sum())
        directions = design.transform[own] / np.linalg.norm(design.transform[own], axis=1, keepdims=True)
        (df,), (widening,) = space.interval_rule(estimates, None)
        value, covariance = (
            directions @ estimates.parameters[0],
            directions @ estimates.covariance[0] @ directions.T,
        )
        spare = float(df) - size + 1
        wald = float(value @ np.linalg.pinv(covariance) @ value / widening**2)
        return (wald * spare / (float(df) * size), spare) if spare >= 1 else (0.0, 1.0)


def _cluster_count(clusters: Units) -> Check:
    is_few = clusters.size < ENOUGH_CLUSTERS
    message = f"Standard errors rest on the differences among {clusters.size:,} levels of {clusters.name}."
    worry = f" With fewer than {ENOUGH_CLUSTERS} they are rough, and a real effect is easily missed."
    return Check("clusters", "note" if is_few else "pass", clusters.size, message + worry * is_few)
