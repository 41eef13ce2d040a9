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
from akaike.kinds.regression.fitting.laplace.latent import Latent
from akaike.solvers.linalg import invert


@dataclass(frozen=True)
class Prior:
    """For each model, the covariance factor Λ, in its two parts. A flat effect has almost no precision."""

    latent: Latent
    lead: Floats
    border: Floats
    precision: Floats

    @property
    def diagonal(self) -> Floats:
        """All that there is of Λ, without random effects."""
        return self.border[:, 0].diagonal(0, 1, 2)

    def to_effects(self, effects: Floats) -> Floats:
        if not self.latent.is_sparse:
            return effects * self.diagonal
        lead, border = self.latent.split(effects)
        return self.latent.join(_times(self.lead, lead), _times(self.border, border))

    def spherical_gradient(self, gradient: Floats) -> Floats:
        if not self.latent.is_sparse:
            return gradient * self.diagonal
        lead, border = self.latent.split(gradient)
        return self.latent.join(_times(self.lead.mT, lead), _times(self.border.mT, border))


class Uncertainty(NamedTuple):
    variance: Floats  # of each row, equation (4)
    lead_gradient: Floats  # the last term of (9), for the two parts of Λ
    border_gradient: Floats
    covariance: tuple[Floats, Floats, Floats]  # ΛH⁻¹Λ', in the cells of A, E and C


class Factorisation:
    """The Hessian of the spherical effects, with the leading grouping eliminated."""

    def __init__(self, prior: Prior, weights: Floats) -> None:
        self._prior, latent = prior, prior.latent
        self._lead, self._edge, self._corner = latent.cross_products(weights)
        blocks = _times(_times(prior.lead.mT, self._lead), prior.lead) + np.eye(latent.width)
        self._blocks_inverse, log_determinants = invert(blocks)
        corner = _times(_times(prior.border.mT, self._corner), prior.border)
        corner += latent.split(prior.precision)[1] * np.eye(latent.border)
        self._eliminated = self._edge
        if self._edge.size:
            edge = _times(_flat(_times(prior.lead.mT, self._edge)), prior.border)
            self._eliminated = _times(self._blocks_inverse, edge.reshape(self._edge.shape))
            corner -= _times(edge.mT, _flat(self._eliminated))
        self.border_information = corner
        self._border_inverse, border_determinants = invert(corner)
        self.log_determinant: Floats = log_determinants.sum(axis=(1, 2)) + border_determinants.sum(axis=1)

    @property
    def is_definite(self) -> Bools:
        return np.isfinite(self.log_determinant)

    def solve(self, gradient: Floats) -> Floats:
        lead, border = self._prior.latent.split(gradient)
        if not self._edge.size:
            return self._prior.latent.join(
                _times(self._blocks_inverse, lead), _times(self._border_inverse, border)
            )
        eliminated = _flat(self._eliminated)
        border = _times(self._border_inverse, border - _times(eliminated.mT, _flat(lead)))
        return self._prior.latent.join(
            _flat(_times(self._blocks_inverse, lead)) - _times(eliminated, border), border
        )

    def uncertainty(self) -> Uncertainty:
        lead_factor, border_factor, corner = self._prior.lead, self._prior.border, self._border_inverse
        lead, edge = self._blocks_inverse, self._edge
        lead_gradient, border_gradient = np.zeros(1), _times(self._corner, _times(border_factor, corner))
        if edge.size:
            inverse_edge = -_times(_flat(self._eliminated), corner).reshape(edge.shape)
            lead = lead - _times(inverse_edge, self._eliminated.mT)
            widened = _times(_flat(inverse_edge), border_factor.mT).reshape(edge.shape)
            lead_gradient = _times(edge, widened.mT)
            border_gradient += _times(_flat(edge).mT, _flat(_times(lead_factor, inverse_edge)))
            edge = _times(lead_factor, widened)
        lead = _times(lead_factor, lead)
        real = _times(lead, lead_factor.mT), edge, _times(_times(border_factor, corner), border_factor.mT)
        lead_gradient = lead_gradient + _times(self._lead, lead)
        variance = self._prior.latent.row_variances(*real)
        return Uncertainty(variance, lead_gradient.sum(axis=(1, 2)), border_gradient.sum(axis=1), real)


class DenseFactorisation(Factorisation):
    """Without random effects, H is its corner alone and Λ is diagonal, which spares most of the work."""

    def __init__(self, prior: Prior, weights: Floats) -> None:
        self._prior, self._corner = prior, prior.latent.dense_gram(weights)
        self._scales = prior.diagonal[:, :, None] * prior.diagonal[:, None]
        corner, places = self._corner * self._scales, np.arange(prior.latent.size)
        corner[:, places, places] += prior.precision
        self._border_inverse, self.log_determinant = invert(corner)

    def solve(self, gradient: Floats) -> Floats:
        return np.asarray(np.vecdot(self._border_inverse, gradient[:, None]))

    def uncertainty(self) -> Uncertainty:
        covariance, nothing = self._border_inverse * self._scales, np.zeros((len(self._corner), 0, 0))
        gradient = self._corner @ (self._prior.diagonal[:, :, None] * self._border_inverse)
        variance = self._prior.latent.dense_variances(covariance)
        return Uncertainty(variance, nothing, gradient, (nothing, nothing, covariance[:, None]))


def _flat(per_level: Floats) -> Floats:
    count, components, levels, width, columns = per_level.shape
    return per_level.reshape(count, components, levels * width, columns)


def _times(left: Floats, right: Floats) -> Floats:
    """A stacked matrix product that skips BLAS for the many 1-by-1 blocks."""
    return left * right if left.shape[-1] == 1 else left @ right
