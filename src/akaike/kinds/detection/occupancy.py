"""Occupancy in one season (MacKenzie et al. 2002), or changing between several (MacKenzie et al. 2003).

The information is the complete data's, less the variance of their score given the histories (Louis 1982).
Given its history a site's states are still a Markov chain, so that variance is a sum of independent
surprises: one for the first season, and one for each step from each state.
"""

import numpy as np
import scipy

from akaike.arrays import Floats, Ints
from akaike.kinds.detection import DETECTION, TRANSITIONS
from akaike.kinds.detection.state import IMPOSSIBLE, Evidence, State, Summed, either, logistic


class Occupancy(State):
    def records(self, y: Floats) -> Floats:
        """The log-likelihood of each occasion, were the site empty."""
        return np.where(self.survey.totals(y) > 0, IMPOSSIBLE, 0.0)

    def summed(self, parameters: Floats, evidence: Evidence) -> Summed:
        (count, size), seasons, weights = parameters.shape, self.survey.seasons, evidence.weights
        missed, if_empty = map(self._by_season, (evidence.missed, evidence.records[evidence.replicate]))
        slopes = evidence.slopes.reshape(count, -1, seasons, self.survey.sites)
        first, detection = self.parts[""], slice(size - slopes.shape[1], size)
        steps = [self.parts[name] for name in TRANSITIONS if name in self.parts]
        etas = [self._by_season(part.eta(parameters)) for part in steps]

        # Backwards: the likelihood of what is still to come, and each step's chance before and after it.
        occupied, empty = missed[:, -1], if_empty[:, -1]
        prior, posterior = np.empty((2, 2, count, seasons - 1, self.survey.sites))
        for t in reversed(range(seasons - 1)):
            from_empty, prior[0, :, t], posterior[0, :, t] = either(etas[0][:, t], occupied, empty)
            from_occupied, prior[1, :, t], posterior[1, :, t] = either(etas[1][:, t], empty, occupied)
            occupied, empty = missed[:, t] + from_occupied, if_empty[:, t] + from_empty
        loglik, psi, at_first = either(first.eta(parameters), occupied, empty)
        present = _projected(at_first, *posterior)
        at_risk = np.stack([1 - present[:, :-1], present[:, :-1]]) * weights[:, None]

        gradient, information = np.empty((count, detection.start)), np.zeros((count, size, size))
        excess, variance = posterior - prior, at_risk * posterior * (1 - posterior)
        for event, part in enumerate(steps):
            share, before = at_risk[event], prior[event]
            gradient[:, part.place] = (share * excess[event]).reshape(count, -1) @ part.matrix
            curvature = (share * before * (1 - before) - variance[event]).reshape(count, -1)
            information[:, part.place, part.place] = part.products.gram(curvature)

        # What being occupied, and not empty, adds to the expected score of a season and all later ones.
        later, gain = slice(first.place.stop, size), slopes[:, :, -1]
        if steps:
            gain = np.concatenate(
                [np.zeros((count, detection.start - later.start, gain.shape[2])), gain], axis=1
            )
        columns = [self._by_season(part.matrix.T) for part in steps]
        places = [slice(part.place.start - later.start, part.place.stop - later.start) for part in steps]
        for t in reversed(range(seasons - 1)):
            information[:, later, later] -= (gain * variance[:, :, t].sum(axis=0)[:, None]) @ gain.mT
            for event, sign in enumerate((1, -1)):
                cross = gain @ (sign * columns[event][:, t] * variance[event, :, t, None]).mT
                information[:, later, steps[event].place] -= cross
                information[:, steps[event].place, later] -= cross.mT
            gain *= (1 - posterior[0, :, t] - posterior[1, :, t])[:, None]
            for event, sign in enumerate((-1, 1)):
                gain[:, places[event]] += excess[event, :, t, None] * (sign * columns[event][:, t])
            gain[:, -slopes.shape[1] :] += slopes[:, :, t]

        doubt = weights * at_first * (1 - at_first)
        weighted = gain * doubt[:, None]
        gradient[:, first.place] = (weights * (at_first - psi)) @ first.matrix
        information[:, first.place, first.place] = first.products.gram(weights * psi * (1 - psi) - doubt)
        information[:, later, later] -= weighted @ gain.mT
        information[:, later, first.place] = -(weighted @ first.matrix)
        information[:, first.place, later] = information[:, later, first.place].mT
        return Summed(loglik, present.reshape(count, -1), gradient, information)

    def expected(self, parameters: Floats) -> Floats:
        return _projected(*self._chances(parameters)).reshape(len(parameters), -1)

    def draw(self, rng: np.random.Generator, parameters: Floats, count: int) -> Ints:
        events = (rng.random((count, *chance.shape[1:])) < chance for chance in self._chances(parameters))
        return _projected(*(event.astype(float) for event in events)).reshape(count, -1).astype(np.intp)

    def levels_to_start(self, y: Floats) -> list[dict[str, float]]:
        found, visits = self.survey.totals(y[None])[0], self.survey.visit_counts
        is_seen, logit = found > 0, scipy.special.logit
        # One detection shows that a site is occupied, and its other visits how often it is seen.
        chance = ((found[is_seen] - 1).sum() + 0.5) / ((visits[is_seen] - 1).sum() + 1)
        psi = np.clip(y.mean() / chance, 0.02, 0.9)
        likely = {"": logit(psi), DETECTION: logit(chance)} | dict.fromkeys(TRANSITIONS, -1.5)
        return [likely, {}, {"": 2.5, DETECTION: logit(y.mean())}]

    def seconds(self, y: Floats) -> float:
        size = sum(len(part.design) for part in self.parts.values())
        return self.survey.sites * (2 * self.survey.seasons - 1) * (5e-8 + 6e-9 * size)

    def _chances(self, parameters: Floats) -> list[Floats]:
        """Of occupancy at first, and of colonisation and extinction at each step."""
        psi, *steps = (logistic(part.eta(parameters))[0] for part in self.parts.values())
        return [psi, *(list(map(self._by_season, steps)) or [psi[:, :0, None]] * 2)]

    def _by_season(self, values: Floats) -> Floats:
        return values.reshape(len(values), -1, self.survey.sites)


def _projected(first: Floats, colonisation: Floats, extinction: Floats) -> Floats:
    """Models by seasons by sites."""
    occupied = [first]
    for t in range(colonisation.shape[1]):
        occupied.append(occupied[-1] * (1 - extinction[:, t]) + (1 - occupied[-1]) * colonisation[:, t])
    return np.stack(occupied, axis=1)
