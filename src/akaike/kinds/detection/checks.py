"""The traps of imperfect detection, as checks of the best model."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.boundary.fits import Trouble
from akaike.boundary.model import FittedModel
from akaike.checks.dispersion import LARGEST_CORRECTABLE
from akaike.checks.records import Check
from akaike.checks.soundness import NOTABLE_WEIGHT
from akaike.checks.subject import Subject, advised, p_text
from akaike.errors import listed
from akaike.fitting.settling import OVERDISPERSED_P
from akaike.kinds.detection import DETECTION, ZEROS
from akaike.kinds.detection.attribution import Attribution, attributions
from akaike.kinds.detection.fitting import cold_starts, on_the_data
from akaike.kinds.detection.likelihood import Likelihood
from akaike.kinds.detection.parts import THETA
from akaike.kinds.detection.unevenness import unevenness_p
from akaike.repairs.remedies import Remedy
from akaike.text import counted

FEWEST_SITES, ENOUGH_SITES = 10, 20  # with a detection
WITHIN_REACH = 1.92  # in log-likelihood: the edge of a 95% profile interval
NEARLY_EVERYWHERE = 0.7
BEYOND_DOUBT = 0.01
CERTAIN, VANISHING = 30.0, -12.0  # log odds
SCATTERED_STARTS = 24
APART = 0.5  # root mean square, between two optima's linear predictors
ONE = np.zeros(1, dtype=np.intp)


@dataclass(frozen=True)
class Doubts:
    is_hardly_seen: bool
    is_unbounded: bool  # the data allow any abundance, or every site to be occupied though most gave nothing
    attributions: tuple[Attribution, ...]
    unevenness_p: float | None  # None where it was not tested
    fits_poorly: bool

    @property
    def is_uneven(self) -> bool:
        return self.unevenness_p is not None and self.unevenness_p < OVERDISPERSED_P

    def acting_on(self, what: str) -> list[str]:
        return [str(found.term) for found in self.attributions if found.acts_on == what]

    @property
    def are_grave(self) -> bool:
        return self.is_hardly_seen or bool(self.acting_on(DETECTION))


@dataclass(frozen=True)
class Review:
    subject: Subject
    best: FittedModel
    visits: Likelihood
    free: Bools

    def checks(self) -> Iterator[Check]:
        yield self._detections()
        yield from self._upper_limit()
        yield from self._attribution()
        yield self._optima()
        yield from self._goodness_of_fit()
        yield from self._evenness()

    @cached_property
    def doubts(self) -> Doubts:
        is_low = not self.visits.is_occupancy or self._naive < NEARLY_EVERYWHERE
        is_unbounded = self._fall_at_limit < WITHIN_REACH or self._runaway_weight > NOTABLE_WEIGHT
        found = tuple(attributions(self.subject, self.best))
        tested, seed = self.subject.ranking.dispersion, self.subject.settings.seed
        return Doubts(
            is_hardly_seen=self._sites_seen < FEWEST_SITES,
            is_unbounded=is_low and is_unbounded,
            attributions=found,
            unevenness_p=unevenness_p(self.visits, self.free, self.best.fit, seed) if tested else None,
            fits_poorly=bool(tested and tested.p_value < OVERDISPERSED_P),
        )

    @property
    def barred(self) -> tuple[str, ...]:
        """The terms that may not be called supported."""
        terms, doubts = self.subject.candidates.terms, self.doubts
        if doubts.is_hardly_seen:
            return tuple(str(term) for term in terms if term.part != DETECTION)
        doubted = (found.terms for found in doubts.attributions if found.is_likelier_detection)
        return tuple(str(term) for family in doubted for term in family)

    @cached_property
    def _sites_seen(self) -> int:
        return len(np.unique(self.visits.survey.site_of[self.visits.response.y > 0]))

    @cached_property
    def _naive(self) -> float:
        """In the first season."""
        survey = self.visits.survey
        found = survey.totals(self.visits.response.y[None])[0, : survey.sites]
        return float(np.mean(found[survey.visit_counts[: survey.sites] > 0] > 0))

    @property
    def _state_words(self) -> str:
        return "occupancy or its changes" if self.visits.survey.seasons > 1 else self.visits.state_name

    @property
    def _parameters(self) -> Floats:
        return self.best.fit.parameters[:, : self.visits.size]

    @cached_property
    def _runaway_weight(self) -> float:
        selection = self.subject.ranking.selection
        return float(np.nansum(selection.weight[self.subject.fits.has(Trouble.RIDGE)[selection.index]]))

    @cached_property
    def _fall_at_limit(self) -> float:
        """Of the log-likelihood, were every site occupied, or abundance infinite."""
        visits, start, free = self.visits, self._parameters.copy(), self.free.copy()
        first, detection = visits.parts[""], visits.detection
        if not first.design.intercept or not detection.design.intercept:
            return np.inf
        if visits.is_occupancy:
            start[:, first.place], free[:, first.place] = CERTAIN * first.constant, False
        else:
            before = visits.detection_chance(start).mean()
            start[:, detection.place] += (VANISHING - detection.eta(start).mean()) * detection.constant
            start[:, first.place] += np.log(before / visits.detection_chance(start).mean()) * first.constant
            free[:, detection.place.start] = False
        at_limit = on_the_data(visits, free).climb(ONE, start).value[0]
        return float(self.best.fit.loglik[0] - at_limit) / self.subject.ranking.c_hat

    def _detections(self) -> Check:
        survey, seen = self.visits.survey, self._sites_seen
        again = int(np.count_nonzero(survey.totals(np.sign(self.visits.response.y)[None]) > 1))
        facts = f"The species was detected at {seen:,} of the {survey.sites:,} sites"
        facts += f", and on more than one visit at {again:,}." if survey.seasons == 1 else "."
        if seen < FEWEST_SITES:
            message = (
                f"{facts} With fewer than {FEWEST_SITES}, neither {self.visits.state_name} nor what it "
                "depends on can be relied on. Report the detections themselves, or add sites or visits."
            )
            return Check("detections", "fail", seen, message)
        if seen < ENOUGH_SITES or again < FEWEST_SITES:
            return Check("detections", "note", seen, f"{facts} So few leave the estimates unstable.")
        return Check("detections", "pass", seen, facts)

    def _upper_limit(self) -> Iterator[Check]:
        fall, name = max(self._fall_at_limit, 0), f"limit of {self.visits.state_name}"
        if self.doubts.is_unbounded and self.visits.is_occupancy:
            message = (
                "The data fit nearly as well if every site is occupied and detection is low, so they give "
                "occupancy no upper limit. More visits to each site would settle it."
            )
            yield Check(name, "fail", fall, message)
        elif self.doubts.is_unbounded:
            withheld = " Where it runs away, it is withheld." * (self._runaway_weight > 0)
            message = (
                "The counts fit nearly as well with any larger abundance and lower detection, so they give "
                f"abundance no upper limit.{withheld} Read the coefficients as effects on relative abundance."
            )
            yield Check(name, "fail", fall, message)
        elif fall < WITHIN_REACH:
            message = (
                "Every site may be occupied, which leaves little for predictors of occupancy to explain."
            )
            yield Check(name, "note", fall, message)
        elif np.isfinite(fall):
            limit = "every site occupied" if self.visits.is_occupancy else "abundance infinite"
            yield Check(name, "pass", fall, f"Were {limit}, the log-likelihood would fall by {fall:.1f}.")

    def _attribution(self) -> Iterator[Check]:
        found, state, name = self.doubts.attributions, self._state_words, "effects on detection"
        doubted = [one for one in found if one.acts_on != "state"]
        if not doubted:
            if found:
                terms = listed(one.term for one in found)
                message = (
                    f"Letting detection depend on {terms} too does not explain away an effect on {state}."
                )
                yield Check(name, "pass", min(one.p_detection for one in found), message)
            return
        words = {
            DETECTION: "{term} changes detection ({p}), and then shows no effect on {state}.",
            "both": "{term} changes detection too ({p}), which distorts its effect on {state}.",
            "either": "{term} fits about as well as an effect on detection as on {state}.",
        }
        said = (words[o.acts_on].format(term=o.term, p=p_text(o.p_detection), state=state) for o in doubted)
        is_subsets = self.subject.candidates.subsets is not None
        written = (self.best.space.spec if is_subsets else self.best.spec).parts[DETECTION]
        added = (term.of_part("") for one in doubted for term in one.moved)
        formula = replace(written, terms=tuple(dict.fromkeys([*written.terms, *added])))
        line = f"detection: {json.dumps(str(formula), ensure_ascii=False)}"
        way_out = "Let the ranking decide, with:" if is_subsets else "Add a model like the best, with:"
        is_wrong = any(o.acts_on == DETECTION or o.p_detection < BEYOND_DOUBT / len(found) for o in doubted)
        message = f"The predictor {' The predictor '.join(said)} {way_out}"
        yield Check(name, "fail" if is_wrong else "note", min(o.p_detection for o in doubted), message, line)

    def _optima(self) -> Check:
        starts = cold_starts(self.visits, SCATTERED_STARTS)
        found = on_the_data(self.visits, self.free).from_each(ONE, starts)[1]
        moves, falls = found.parameters - self._parameters, self.best.fit.loglik[0] - found.value
        is_apart = np.vecdot(moves @ self.visits.gram[0], moves) > APART**2
        # Along a flat direction, every search stops at a different place on the same peak.
        others = falls[found.converged & is_apart & (np.abs(falls) > 0.01)] / self.subject.ranking.c_hat
        searched = f"From {counted(len(starts), 'start')}, the best model's likelihood"
        if not others.size or others.min() > WITHIN_REACH:
            return Check("optima", "pass", None, f"{searched} showed no rival peak.")
        gap = float(others.min())
        message = (
            f"{searched} showed another peak, {abs(gap):.2f} {'higher' if gap < 0 else 'lower'} in its log, "
            "with different estimates. The intervals describe only one of them. Use fewer terms, or add "
            "data."
        )
        return Check("optima", "fail", gap, message)

    def _goodness_of_fit(self) -> Iterator[Check]:
        ranking, name = self.subject.ranking, "goodness of fit"
        if (found := ranking.dispersion) is None:
            reason = "`resamples` is 0" if self.subject.settings.resamples == 0 else "the data are too sparse"
            yield Check(name, "note", None, f"The fit was not tested, since {reason}.")
            return
        what = "detection histories" if self.visits.is_occupancy else "counts"
        facts = f"The global model's c-hat is {found.ratio:.2f} ({p_text(found.p_value)}, by bootstrap)."
        if found.p_value >= OVERDISPERSED_P:
            yield Check(name, "pass", found.ratio, f"{facts} The {what} show no lack of fit.")
            return
        facts += (
            f" The {what} vary more than it allows, as when detection differs between sites in ways that it "
            f"lacks, or animals come and go between visits. That can bias {self.visits.state_name}"
        )
        advice = self.subject.adviser().best_of(list(self._remedies()))
        if not ranking.is_quasi:
            message = f"{facts}, and {ranking.criterion} makes intervals too narrow."
            yield advised(name, "fail", found.ratio, message, advice)
        elif found.ratio > LARGEST_CORRECTABLE:
            message = f"{facts}. Above {LARGEST_CORRECTABLE}, the model is more likely wrong than noisy."
            yield advised(name, "fail", found.ratio, message, advice)
        else:
            message = f"{facts}; {ranking.criterion} widens the intervals, but does not remove a bias."
            yield advised(name, "note", found.ratio, message, advice)

    def _evenness(self) -> Iterator[Check]:
        p, name, state = self.doubts.unevenness_p, "even detection", self.visits.state_name
        if p is None:
            return
        if not self.doubts.is_uneven:
            message = (
                f"Nothing shows that detection differs between sites beyond its predictors ({p_text(p)})."
            )
            yield Check(name, "pass", p, message)
            return
        what, few = ("Detection", "empty") if self.visits.is_occupancy else ("Detection or abundance", "poor")
        message = (
            f"{what} differs between sites more than the best model allows ({p_text(p)}). Sites where the "
            f"species is hard to detect then pass for {few} ones, so {state} may be too low even at the top "
            "of its interval. Give `detection` whatever differs between the sites, such as cover or effort."
        )
        yield Check(name, "fail" if p < BEYOND_DOUBT else "note", p, message)

    def _remedies(self) -> Iterator[Remedy]:
        for part, keys in ((THETA, {"abundance": "negbin"}), (ZEROS, {"zero_inflation": "~ 1"})):
            if not self.visits.is_occupancy and part not in self.visits.parts:
                yield Remedy(keys=keys)
