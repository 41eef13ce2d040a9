"""Goodness of fit, and c-hat, by a parametric bootstrap (MacKenzie and Bailey 2004)."""

from collections.abc import Callable, Iterator

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import Fits, Trouble
from akaike.boundary.model import Dispersion
from akaike.boundary.replicates import Sample
from akaike.kinds.detection.fitting import Batch, on_the_data, refit
from akaike.kinds.detection.likelihood import Likelihood, Observations
from akaike.parallel import pieces

REPLICATES = 1000
PIECE_CELLS = 1 << 18
LONGEST_HISTORY = 6  # of more visits, nearly every history is unique, and one rare one swamps the statistic
MOST_DETECTIONS = 40  # told apart in a pooled history
FEWEST_EXPECTED = 2.0  # in a pooled class
TINY, TIE = 1e-12, 1e-3


# Of some replicates, each with its own row of parameters.
Statistic = Callable[[Floats, Observations], Floats]


def bootstrap(likelihood: Likelihood, active: Bools, fit: Fits, seed: int) -> Dispersion | None:
    fit = fitted_like_replicates(likelihood, active, fit)
    parameters = fit.parameters[:, : likelihood.size]
    statistic: Statistic = (
        HistoryStatistic(likelihood, parameters) if likelihood.is_occupancy else CountStatistic(likelihood)
    )
    observed = statistic(parameters, likelihood.observed)[0]
    values = simulated(statistic, likelihood, active, fit, np.random.default_rng([seed, 5]), REPLICATES)
    if values is None:
        return None
    # The df are those of the scaled chi-square with the same mean and variance.
    df = float(2 * values.mean() ** 2 / values.var())
    return Dispersion(float(observed / values.mean()), df, p_value(observed, values))


def fitted_like_replicates(likelihood: Likelihood, active: Bools, fit: Fits) -> Fits:
    """Replicates are not searched for a sharp step from empty to occupied. So nor may the data be."""
    return (
        refit(on_the_data(likelihood, active), fit)
        if fit.has(Trouble.SEPARATED | Trouble.PART_AT_LIMIT)[0]
        else fit
    )


def simulated(
    statistic: Statistic,
    likelihood: Likelihood,
    active: Bools,
    fit: Fits,
    rng: np.random.Generator,
    count: int,
) -> Floats | None:
    """On surveys drawn from this fit, each refitted. None if the data are too sparse to give a test."""
    parts = []
    for piece in pieces(count, max(1, PIECE_CELLS // likelihood.cells)):
        everyone = np.arange(piece.stop - piece.start)
        y = likelihood.simulate(rng, fit.parameters[:, : likelihood.size], len(everyone))
        data = likelihood.observations(Sample(y))
        fits = refit(Batch(likelihood, active[everyone * 0], data, everyone), fit.take(everyone * 0))
        # Data without a detection would have been refused.
        parts.append(statistic(fits.parameters, data)[fits.is_sound & y.any(axis=1)])
    values = np.concatenate(parts)
    return values if len(values) >= count // 4 and values.std() > TIE else None


def p_value(observed: float, values: Floats) -> float:
    return float(1 + np.count_nonzero(values > observed - TIE)) / (1 + len(values))


class CountStatistic:
    """Pearson's chi-square over the visits."""

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood = likelihood

    def __call__(self, parameters: Floats, data: Observations) -> Floats:
        return _chi_square(data.y, self.likelihood.expected(parameters))


class HistoryStatistic:
    """Chi-square over the detection histories, among the sites with as many visits in one season.

    Long histories are pooled by their number of detections, in classes that `parameters` settle once.
    """

    def __init__(self, likelihood: Likelihood, parameters: Floats) -> None:
        self.likelihood, survey = likelihood, likelihood.survey
        lengths = np.minimum(survey.visit_counts, LONGEST_HISTORY + 1)
        cohort = lengths + (LONGEST_HISTORY + 2) * (np.arange(len(lengths)) // survey.sites)
        self.cohorts = [np.flatnonzero(cohort == own) for own in np.unique(cohort[lengths > 0])]
        tallies = zip(self.cohorts, self._tallies(parameters, likelihood.response.y[None]), strict=True)
        self.classes = [
            _class_starts(expected[0]) if lengths[own[0]] > LONGEST_HISTORY else np.arange(expected.shape[1])
            for own, (_, expected) in tallies
        ]

    def __call__(self, parameters: Floats, data: Observations) -> Floats:
        total = np.zeros(len(data.y))
        for starts, tallies in zip(self.classes, self._tallies(parameters, data.y), strict=True):
            total += _chi_square(*(np.add.reduceat(tally, starts, axis=1) for tally in tallies))
        return total

    def _tallies(self, parameters: Floats, y: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each cohort, the observed and expected sites: replicates by histories."""
        survey, none = self.likelihood.survey, np.zeros((len(y), 1))
        psi = self.likelihood.state.expected(parameters)
        chance, y = np.hstack([self.likelihood.detection_chance(parameters), none]), np.hstack([y, none])
        for own in self.cohorts:
            visits = survey.visits[own, : survey.visit_counts[own].max()].T
            tabulate = _by_detections if len(visits) > LONGEST_HISTORY else _by_history
            expected, codes = tabulate(psi[:, own], *(v.take(visits, axis=1) for v in (chance, y)))
            expected[:, 0] += (1 - psi[:, own]).sum(axis=1)
            codes = codes.astype(np.intp) + expected.shape[1] * np.arange(len(y))[:, None]
            observed = np.bincount(codes.ravel(), minlength=expected.size).reshape(expected.shape)
            yield observed.astype(float), expected


def _by_history(psi: Floats, chance: Floats, y: Floats) -> tuple[Floats, Floats]:
    """From replicates by visits by sites: the occupied sites expected of each history, and each site's own.

    A history's chance is the product of its two halves', so the sum over sites is a matrix product.
    """
    halves = []
    for chances, visits in zip((psi, np.ones_like(psi)), np.array_split(chance, 2, axis=1), strict=True):
        half = chances[:, None]
        for visit in visits.transpose(1, 0, 2):
            half = np.concatenate([half * (1 - visit[:, None]), half * visit[:, None]], axis=1)
        halves.append(half)
    return (halves[1] @ halves[0].mT).reshape(len(y), -1), 2.0 ** np.arange(y.shape[1]) @ y


def _by_detections(psi: Floats, chance: Floats, y: Floats) -> tuple[Floats, Floats]:
    most = min(y.shape[1], MOST_DETECTIONS)
    chances = np.zeros((most + 1, *chance[:, 0].shape))
    chances[0] = 1
    for done, visit in enumerate(chance.transpose(1, 0, 2)):
        moved = chances[: min(done + 1, most)] * visit
        chances[: len(moved)] -= moved
        chances[1 : len(moved) + 1] += moved
    return np.vecdot(chances, psi).T, np.minimum(y.sum(axis=1), most)


def _class_starts(expected: Floats) -> Ints:
    starts, held = [0], 0.0
    for place, sites in enumerate(expected):
        if held >= FEWEST_EXPECTED and expected[place:].sum() >= FEWEST_EXPECTED:
            starts.append(place)
            held = 0
        held += sites
    return np.array(starts)


def _chi_square(observed: Floats, expected: Floats) -> Floats:
    return np.asarray(((observed - expected) ** 2 / np.maximum(expected, TINY)).sum(axis=1))
