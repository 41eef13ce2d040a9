"""The Hessian of the latent coefficients: its determinant, its solutions and the parts of its inverse.

H, equation (2) of `likelihood.py`, is a bordered block-diagonal matrix: A has a block for each level of the
leading grouping, E is its edge with the border, and C is the border's corner. By block elimination, with
F = A⁻¹E and the Schur complement S = C - E'F:

    H = | A   E |      H⁻¹ = | A⁻¹ + F S⁻¹ F'   -F S⁻¹ |      log|H| = log|A| + log|S|
        | E'  C |            | -S⁻¹ F'           S⁻¹   |

Only the cells of H⁻¹ where H itself has entries are ever formed. The axes of A and E are models, components,
levels, and a block's rows and columns. C lacks the axis of levels.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.kinds.regression.fitting.laplace.banded import Banded
from akaike.kinds.regression.fitting.laplace.latent import Latent
from akaike.solvers.linalg import Definite, invert


@dataclass(frozen=True)
class Prior:
    """For each model, the covariance factor Λ, in its two parts. A flat effect has almost no precision."""

    latent: Latent
    lead: Floats
    border: Banded
    precision: Floats

    @property
    def diagonal(self) -> Floats:
        """All that there is of Λ, without random effects."""
        return self.border.bands[:, 0]

    def to_effects(self, effects: Floats) -> Floats:
        if not self.latent.is_sparse:
            return effects * self.diagonal
        lead, border = self.latent.split(effects)
        return self.latent.join(_times(self.lead, lead), self.border.times(border))

    def spherical_gradient(self, gradient: Floats) -> Floats:
        if not self.latent.is_sparse:
            return gradient * self.diagonal
        lead, border = self.latent.split(gradient)
        return self.latent.join(_times(self.lead.mT, lead), self.border.transposed_times(border))


class Uncertainty(NamedTuple):
    variance: Floats  # of each row, equation (4)
    lead_gradient: Floats  # the last term of (9), for the two parts of Λ
    border_gradient: Floats  # by bands
    covariance: tuple[Floats, Floats, Floats]  # ΛH⁻¹Λ', in the cells of A, E and C


class Factorisation:
    """The Hessian of the spherical effects, with the leading grouping eliminated."""

    def __init__(self, prior: Prior, weights: Floats) -> None:
        self._prior, latent = prior, prior.latent
        self._lead, self._edge, self._corner = latent.cross_products(weights)
        blocks = _times(_times(prior.lead.mT, self._lead), prior.lead) + np.eye(latent.width)
        self._blocks_inverse, log_determinants = invert(blocks)
        corner = prior.border.transposed_times(prior.border.transposed_times(self._corner).mT).mT
        np.einsum("mcii->mci", corner)[:] += latent.split(prior.precision)[1][..., 0]
        self._eliminated = self._edge
        if self._edge.size:
            edge = prior.border.transposed_times(_flat(_times(prior.lead.mT, self._edge)).mT).mT
            self._eliminated = _times(self._blocks_inverse, edge.reshape(self._edge.shape))
            corner -= _times(edge.mT, _flat(self._eliminated))
        self.border_information = corner
        self._schur = Definite(corner)
        self.log_determinant: Floats = log_determinants.sum(axis=(1, 2)) + self._schur.log_determinant.sum(
            axis=1
        )

    @property
    def is_definite(self) -> Bools:
        return np.isfinite(self.log_determinant)

    def solve(self, gradient: Floats) -> Floats:
        lead, border = self._prior.latent.split(gradient)
        if not self._edge.size:
            return self._prior.latent.join(_times(self._blocks_inverse, lead), self._schur.solve(border))
        eliminated = _flat(self._eliminated)
        border = self._schur.solve(border - _times(eliminated.mT, _flat(lead)))
        return self._prior.latent.join(
            _flat(_times(self._blocks_inverse, lead)) - _times(eliminated, border), border
        )

    def uncertainty(self) -> Uncertainty:
        lead_factor, border_factor, corner = self._prior.lead, self._prior.border, self._schur.inverse
        lead, edge = self._blocks_inverse, self._edge
        corner_half = border_factor.times(corner)
        lead_gradient, border_gradient = np.zeros(1), border_factor.bands_of(self._corner, corner_half)
        if edge.size:
            inverse_edge = -_times(_flat(self._eliminated), corner).reshape(edge.shape)
            lead = lead - _times(inverse_edge, self._eliminated.mT)
            widened = border_factor.times(_flat(inverse_edge).mT).mT.reshape(edge.shape)
            lead_gradient = _times(edge, widened.mT)
            border_gradient += border_factor.bands_of(_flat(edge), _flat(_times(lead_factor, inverse_edge)))
            edge = _times(lead_factor, widened)
        lead = _times(lead_factor, lead)
        real = _times(lead, lead_factor.mT), edge, border_factor.times(corner_half.mT).mT
        lead_gradient = lead_gradient + _times(self._lead, lead)
        variance = self._prior.latent.row_variances(*real)
        return Uncertainty(variance, lead_gradient.sum(axis=(1, 2)), border_gradient, real)


class DenseFactorisation(Factorisation):
    """Without random effects, H is its corner alone and Λ is diagonal, which spares most of the work."""

    def __init__(self, prior: Prior, weights: Floats) -> None:
        self._prior, self._corner = prior, prior.latent.dense_gram(weights)
        self._scales = prior.diagonal[:, :, None] * prior.diagonal[:, None]
        corner, places = self._corner * self._scales, np.arange(prior.latent.size)
        corner[:, places, places] += prior.precision
        self._schur = Definite(corner)
        self.log_determinant = self._schur.log_determinant

    def solve(self, gradient: Floats) -> Floats:
        return self._schur.solve(gradient[..., None])[..., 0]

    def uncertainty(self) -> Uncertainty:
        covariance, nothing = self._schur.inverse * self._scales, np.zeros((len(self._corner), 0, 0))
        gradient = np.vecdot(self._corner * self._prior.diagonal[:, None], self._schur.inverse)[:, None]
        variance = self._prior.latent.dense_variances(covariance)
        return Uncertainty(variance, nothing, gradient, (nothing, nothing, covariance[:, None]))


def _flat(per_level: Floats) -> Floats:
    count, components, levels, width, columns = per_level.shape
    return per_level.reshape(count, components, levels * width, columns)


def _times(left: Floats, right: Floats) -> Floats:
    """A stacked matrix product that skips BLAS for the many 1-by-1 blocks."""
    return left * right if left.shape[-1] == 1 else left @ right
