"""One fitted occupancy or N-mixture model, as later stages see it."""

from collections.abc import Collection, Iterator
from typing import Literal

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.fits import Fits, Trouble
from akaike.boundary.model import Dispersion, Parameter, Simulable
from akaike.boundary.space import ModelSpace
from akaike.checks.records import Check, KindSection
from akaike.checks.subject import SelfChecking, Subject
from akaike.formula.structure import Term
from akaike.kinds.detection import DETECTION, goodness
from akaike.kinds.detection.checks import Review
from akaike.kinds.detection.description import describe
from akaike.kinds.detection.likelihood import Likelihood
from akaike.kinds.detection.parts import THETA

# A step from empty to occupied sites can be put anywhere, and so gains as much from noise as three slopes.
STEP_DF = 2.0


class FittedDetection(Simulable, SelfChecking):
    can_overdisperse = False

    def __init__(
        self, space: ModelSpace, visits: Likelihood, included: Bools, free: Bools, fit: Fits
    ) -> None:
        super().__init__(space, included, fit)
        self.visits, self.free, self.parameters = visits, free, fit.parameters[:, : visits.size]
        self.link = "logit" if visits.is_occupancy else "log"

    def k_parts(self) -> dict[str, float]:
        parts = self.visits.parts.items()
        return {name or self.visits.state_name: float(self.free[0, part.place].sum()) for name, part in parts}

    def search_df(self, terms: Collection[Term]) -> float:
        is_step = self.fit.has(Trouble.SEPARATED)[0] and any(term.part != DETECTION for term in terms)
        return STEP_DF * is_step

    def other_parameters(self) -> tuple[Parameter, ...]:
        if THETA not in self.visits.parts:
            return ()
        theta = float(np.exp(self.visits.parts[THETA].eta(self.parameters)[0, 0]))
        if self.fit.has(Trouble.SHAPE_AT_LIMIT)[0] and theta > 1:
            return (Parameter("shape", THETA, np.inf, np.nan, "theta is infinite, so abundance is Poisson"),)
        return (Parameter("shape", THETA, theta, np.nan),)

    def dispersion(self, seed: int, is_needed: bool = True) -> Dispersion | None:
        return goodness.bootstrap(self.visits, self.free, self.fit, seed) if is_needed else None

    def simulate(self, rng: np.random.Generator, count: int, c_hat: float) -> Floats:
        return self.visits.simulate(rng, self.parameters, count)

    def by_row(self) -> dict[str, Floats]:
        visits, parameters = self.visits, self.parameters
        present = visits.point_and_sums(parameters, visits.observed, np.zeros(1, dtype=np.intp))[1].present
        fitted, known = visits.expected(parameters)[0], np.nan if self.fit.has(Trouble.RIDGE)[0] else 1
        occasions = visits.survey.occasion_of
        return {
            "fitted": fitted,
            "residual": visits.response.y - fitted,
            DETECTION: known * visits.detection_chance(parameters)[0],
            visits.state_name: known * visits.state.expected(parameters)[0, occasions],
            f"{visits.state_name}_given_history": known * present[0, occasions],
        }

    def review(self, subject: Subject, row: int) -> Iterator[Check | KindSection]:
        review = Review(subject, self, self.visits, self.free)
        yield from review.checks()
        facts = describe(subject, self.visits, review.doubts)
        outcome: Literal["", "open"] = "open" if review.doubts.are_grave else ""
        yield KindSection("detection", "Detection", facts, outcome, barred=review.barred)
