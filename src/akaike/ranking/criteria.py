"""Information criteria and Akaike weights."""

from dataclasses import dataclass

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits
from akaike.errors import AkaikeError
from akaike.parallel import pieces


@dataclass(frozen=True)
class Criterion:
    name: str
    c_hat: float = 1.0

    @property
    def is_quasi(self) -> bool:
        return self.name.startswith("Q")

    def counted(self, k: Floats | Ints) -> Floats:
        """A quasi criterion counts c-hat too."""
        return np.add(k, self.is_quasi, dtype=float)

    def penalty(self, k: Floats | Ints, n: Floats | float) -> Floats:
        """Infinite where there are too few rows for the small-sample correction."""
        k = self.counted(k)
        if self.name == "BIC":
            return np.asarray(k * np.log(n))
        if not self.name.endswith("c"):
            return 2 * k
        spare = n - k - 1
        return np.where(spare > 0, 2 * k * n / spare, np.inf)

    def score(self, loglik: Floats, k: Floats, n: Floats | float, is_sound: Bools | bool = True) -> Floats:
        return np.where(is_sound, loglik * (-2 / self.c_hat) + self.penalty(k, n), np.inf)

    def scores(self, candidates: Candidates, fits: Fits) -> Floats:
        """Of every candidate; infinite for those that are not ranked."""
        scores = np.empty(len(fits))
        for piece in pieces(len(fits), 1 << 16):
            part = fits.take(piece)
            scores[piece] = self.score(part.loglik, part.k, candidates.n, part.is_sound)
        scores[list(candidates.repeats(fits))] = np.inf
        return scores


def akaike_weights(scores: Floats) -> Floats:
    """Over the first axis."""
    weights: Floats = scores.min(axis=0) - scores
    weights *= 0.5
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=0)
    return weights


def quasi_obstacle(candidates: Candidates) -> str:
    """Why c-hat means nothing for these candidates, or "" if it does."""
    for space in candidates.spaces:
        if space.quasi_obstacle:
            model = "the models are" if candidates.subsets else f"the model '{space.spec.name}' is"
            return f"{model} {space.quasi_obstacle}"
    return ""


def check_criterion(name: str, candidates: Candidates) -> None:
    if not candidates.n and name not in ("auto", "AIC", "QAIC"):
        raise AkaikeError(
            f"`criterion: {name}` needs the sample size. Give a column `n`, or use `criterion: AIC`."
        )
    if Criterion(name).is_quasi and (obstacle := quasi_obstacle(candidates)):
        raise AkaikeError(
            f"`criterion: {name}` corrects Poisson counts, or binomial counts out of several trials, for "
            f"overdispersion, but {obstacle}. Use `criterion: {name[1:]}` or `criterion: auto`."
        )
