"""What the data say of each group's effects.

Their conditional distribution is taken as normal. Its covariance is Laplace's, and its mean is the mode plus
the first-order term for skew, without which a group of small counts would be predicted too high.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.estimates import GroupEffect
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.routes import integrated_likelihood


class ConditionalEffects:
    """Vectors of effects are models by positions, as `Latent` orders them."""

    def __init__(self, batch: Batch, parameters: Floats) -> None:
        self._likelihood = likelihood = integrated_likelihood(batch)
        self.blueprint, self.latent, self.parameters = batch.blueprint, likelihood.latent, parameters
        self._modes = modes = likelihood.modes(parameters, batch)
        self.eta, self.mode = modes.eta, modes.prior.to_effects(modes.effects)
        self.row_variance, _, _, covariance = modes.factorisation.uncertainty()
        self.mean = self.mode + modes.prior.to_effects(likelihood.adjoint(batch, modes, self.row_variance)[1])
        self._covariance = np.hstack([part.reshape(len(parameters), -1) for part in covariance])

    def positions(self, codes: Sequence[Ints]) -> Ints:
        """From a level of each grouping to the positions of all its effects, as rows by effects."""
        pairs = enumerate(zip(self.blueprint.groupings, codes, strict=True))
        return np.hstack([self.latent.positions(g, grouping.first_rows[own]) for g, (grouping, own) in pairs])

    def covariance(self, positions: Ints) -> Floats:
        """Given the parameters: models by rows by effects by effects."""
        return self._covariance[:, self.latent.cells_among(positions)]

    @cached_property
    def sensitivity(self) -> Floats:
        """How the modes move with the mean's coefficients: models by positions by coefficients."""
        moves = self._likelihood.loads(self._modes)[1]
        for j in range(moves.shape[2]):
            moves[..., j] = -self._modes.prior.to_effects(moves[..., j])
        return moves

    def of_grouping(self, grouping: int) -> tuple[Floats, Floats, Floats]:
        """The first model's modes, means and covariances, in the user's units, by levels."""
        own = self.blueprint.groupings[grouping]
        positions, transform = self.latent.positions(grouping, own.first_rows), own.transform
        covariance = transform @ self.covariance(positions)[0] @ transform.T
        return self.mode[0, positions] @ transform.T, self.mean[0, positions] @ transform.T, covariance

    def listed(self) -> Iterator[GroupEffect]:
        """As lme4's `ranef` gives them."""
        for g, grouping in enumerate(self.blueprint.groupings):
            modes, _, covariance = self.of_grouping(g)
            deviations = np.sqrt(np.maximum(covariance.diagonal(0, 1, 2), 0))
            for j, effect in enumerate(grouping.effect_names):
                for level, mode, sd in zip(grouping.levels, modes[:, j], deviations[:, j], strict=True):
                    yield GroupEffect(str(grouping.group), level, effect, float(mode), float(sd))
