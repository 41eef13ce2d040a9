"""Abundance in an N-mixture (Royle 2004): Poisson or negative binomial, perhaps with extra zeros.

The number of different individuals seen at a site follows the same distribution, with the mean thinned by
the chance of being seen at all. The derivatives are the mean of those given that number, plus the variance
of its score (Louis 1982). The Poisson is the case alpha = 1 / theta = 0.
"""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
import scipy

from akaike.arrays import Floats, Ints
from akaike.kinds.detection import DETECTION, ZEROS
from akaike.kinds.detection.individuals import Individuals, spare_individuals
from akaike.kinds.detection.parts import THETA
from akaike.kinds.detection.state import IMPOSSIBLE, Evidence, State, Summed, either, logistic

LARGEST_MEAN = 1e15  # that can be drawn from


class BySite(NamedTuple):
    """Derivatives in each part's linear predictor, and for detection in the log of the chance of a miss."""

    loglik: Floats
    score: dict[str, Floats]
    hessian: dict[tuple[str, str], Floats]


class Abundance(State):
    def records(self, y: Floats) -> Individuals:
        return Individuals(self.survey, y)

    def summed(self, parameters: Floats, evidence: Evidence) -> Summed:
        sites = self._counts(parameters, evidence)
        if ZEROS in self.parts:
            if_unsuitable = np.where(evidence.records.fewest(evidence.replicate) > 0, IMPOSSIBLE, 0.0)
            sites = _inflated(sites, self.parts[ZEROS].eta(parameters), if_unsuitable)
        count, size = parameters.shape
        places = {name: part.place for name, part in self.parts.items()}
        places[DETECTION] = slice(size - evidence.slopes.shape[1], size)
        columns = {name: part.matrix.T for name, part in self.parts.items()} | {DETECTION: evidence.slopes}
        information = np.empty((count, size, size))
        for (one, other), second in sites.hessian.items():
            block = (columns[one] * (-second * evidence.weights)[:, None]) @ columns[other].mT
            information[:, places[one], places[other]] = block
            information[:, places[other], places[one]] = block.mT
        gradient = [(sites.score[name] * evidence.weights) @ part.matrix for name, part in self.parts.items()]
        return Summed(sites.loglik, sites.score[DETECTION], np.hstack(gradient), information)

    def _counts(self, parameters: Floats, evidence: Evidence) -> BySite:
        eta, is_negbin = self.parts[""].eta(parameters), THETA in self.parts
        alpha = np.exp(-self.parts[THETA].eta(parameters)[:, :1]) if is_negbin else np.zeros((1, 1))
        seen, unseen = -np.exp(eta) * np.expm1(evidence.missed), np.exp(eta + evidence.missed)
        damping, stretch = 1 / (1 + alpha * seen), np.log1p(alpha * seen)
        moments = _moments(evidence, eta + evidence.missed - stretch, alpha if is_negbin else None)
        total, mean, variance = moments[:3]
        no_individuals = stretch / alpha if is_negbin else seen
        richness = (1 + alpha * mean) * damping  # of the site, over what its predictors expect
        slope = {"": damping, DETECTION: 1 + alpha * damping * unseen}  # of each score, in the number seen
        score = {"": damping * (mean - seen), DETECTION: mean + richness * unseen}
        hessian = {
            ("", ""): -richness * damping * seen,
            ("", DETECTION): richness * damping * unseen,
            (DETECTION, DETECTION): richness * unseen * slope[DETECTION],
        }
        if is_negbin:
            rise, rise_variance, covariance, bend = moments[3:]
            drift = alpha * damping**2 * (seen - mean)  # of the richness, in log theta
            slope[THETA], score[THETA] = alpha * damping * seen, richness * seen - no_individuals - rise
            own = bend - no_individuals + seen * (damping + drift)
            hessian["", THETA] = -seen * drift - slope[""] * covariance
            hessian[DETECTION, THETA] = unseen * drift - slope[DETECTION] * covariance
            hessian[THETA, THETA] = own + rise_variance - 2 * slope[THETA] * covariance
        for one, other in combinations_with_replacement(slope, 2):
            hessian[one, other] += slope[one] * slope[other] * variance
        return BySite(total - no_individuals, score, hessian)

    def expected(self, parameters: Floats) -> Floats:
        return np.asarray(np.exp(self.parts[""].eta(parameters)) * self._suitable(parameters))

    def draw(self, rng: np.random.Generator, parameters: Floats, count: int) -> Ints:
        shape = count, self.survey.sites
        mean = np.exp(self.parts[""].eta(parameters)) * (rng.random(shape) < self._suitable(parameters))
        if THETA in self.parts:
            theta = np.exp(self.parts[THETA].eta(parameters))
            mean *= rng.gamma(theta, 1 / theta, shape)
        return np.asarray(rng.poisson(np.minimum(mean, LARGEST_MEAN)))

    def levels_to_start(self, y: Floats) -> list[dict[str, float]]:
        return [
            {
                "": np.log(y.mean() / chance),
                DETECTION: scipy.special.logit(chance),
                ZEROS: zeros,
                THETA: theta,
            }
            for chance, zeros, theta in ((0.4, -1.5, 0.5), (0.75, 0, 0), (0.08, -2.5, 1.5))
        ]

    def seconds(self, y: Floats) -> float:
        terms = float((1 + spare_individuals(self.survey, y)).sum())
        return (1.5e-8 * terms + 1.2e-7 * self.survey.sites) * (1 + 2 * (THETA in self.parts))

    def _suitable(self, parameters: Floats) -> Floats | float:
        return logistic(-self.parts[ZEROS].eta(parameters))[0] if ZEROS in self.parts else 1.0


def _moments(evidence: Evidence, log_rate: Floats, alpha: Floats | None) -> Floats:
    """By models by sites: the log of the sum, and the mean and variance of the number of individuals seen.

    The negative binomial's terms have the factor prod(1 + alpha i), over i below that number. Then follow the
    mean and variance of its log's slope in log alpha, the covariance with the number, and its mean curvature.
    """
    records: Individuals = evidence.records
    found = np.empty((3 if alpha is None else 7, log_rate.size))
    if alpha is not None:
        steps = alpha * np.maximum(np.arange(-1, records.most), 0)
        factors = np.log1p(steps), steps / (1 + steps), steps / (1 + steps) ** 2
        log_factor, rise, bend = (np.cumsum(factor, axis=1).ravel() for factor in factors)
    for cells, fewest, terms in records.groups(evidence.replicate):
        beyond, rate = np.arange(len(terms)), log_rate.ravel()[cells]
        terms += beyond[:, None] * rate
        if alpha is not None:
            at = beyond[:, None] + (fewest + cells // log_rate.shape[1] * (records.most + 1))
            terms += log_factor[at]
        top = terms.max(axis=0)
        terms -= top
        np.exp(np.maximum(terms, -200, out=terms), out=terms)
        total, first, second = beyond ** np.arange(3.0)[:, None] @ terms
        mean = first / total
        found[:3, cells] = top + np.log(total) + fewest * rate, fewest + mean, second / total - mean**2
        if alpha is not None:
            terms /= total
            rises = rise[at]
            rises -= (centre := (terms * rises).sum(axis=0))
            weighted = terms * rises
            spreads = (weighted * rises).sum(axis=0), beyond @ weighted
            found[3:, cells] = centre, *spreads, (terms * bend[at]).sum(axis=0)
    return found.reshape(-1, *log_rate.shape)


def _inflated(sites: BySite, eta: Floats, if_unsuitable: Floats) -> BySite:
    loglik, prior, posterior = either(eta, if_unsuitable, sites.loglik)
    suitable, doubt = 1 - posterior, posterior * (1 - posterior)
    hessian = {
        (one, other): suitable * second + doubt * sites.score[one] * sites.score[other]
        for (one, other), second in sites.hessian.items()
    }
    hessian |= {(name, ZEROS): -doubt * score for name, score in sites.score.items()}
    hessian[ZEROS, ZEROS] = doubt - prior * (1 - prior)
    scores = {name: suitable * score for name, score in sites.score.items()}
    return BySite(loglik, scores | {ZEROS: posterior - prior}, hessian)
