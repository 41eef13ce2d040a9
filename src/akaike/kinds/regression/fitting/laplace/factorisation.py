"""The Hessian of the latent coefficients: its determinant, its solutions and the parts of its inverse."""

from dataclasses import dataclass

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.kinds.regression.fitting.laplace.latent import Latent
from akaike.solvers.linalg import invert


@dataclass(frozen=True)
class Prior:
    """For each model, how standard effects become real ones. A flat effect has almost no precision."""

    latent: Latent
    lead: Floats
    border: Floats
    precision: Floats

    def real(self, effects: Floats) -> Floats:
        lead, border = self.latent.split(effects)
        return self.latent.join(_times(self.lead, lead), _times(self.border, border))

    def standard_slopes(self, slopes: Floats) -> Floats:
        lead, border = self.latent.split(slopes)
        return self.latent.join(_times(self.lead.mT, lead), _times(self.border.mT, border))


class Factorisation:
    """The Hessian of the standard effects, with the leading grouping eliminated."""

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

    def solve(self, slopes: Floats) -> Floats:
        lead, border = self._prior.latent.split(slopes)
        if not self._edge.size:
            return self._prior.latent.join(
                _times(self._blocks_inverse, lead), _times(self._border_inverse, border)
            )
        eliminated = _flat(self._eliminated)
        border = _times(self._border_inverse, border - _times(eliminated.mT, _flat(lead)))
        return self._prior.latent.join(
            _flat(_times(self._blocks_inverse, lead)) - _times(eliminated, border), border
        )

    def uncertainty(self) -> tuple[Floats, Floats, Floats]:
        """The variance of each row's latent part, and half the log-determinant's slopes in the two roots."""
        root, wide_root, corner = self._prior.lead, self._prior.border, self._border_inverse
        lead, edge = self._blocks_inverse, self._edge
        lead_slope, border_slope = np.zeros(1), _times(self._corner, _times(wide_root, corner))
        if edge.size:
            inverse_edge = -_times(_flat(self._eliminated), corner).reshape(edge.shape)
            lead = lead - _times(inverse_edge, self._eliminated.mT)
            widened = _times(_flat(inverse_edge), wide_root.mT).reshape(edge.shape)
            lead_slope = _times(edge, widened.mT)
            border_slope += _times(_flat(edge).mT, _flat(_times(root, inverse_edge)))
            edge = _times(root, widened)
        lead = _times(root, lead)
        real = _times(lead, root.mT), edge, _times(_times(wide_root, corner), wide_root.mT)
        lead_slope = lead_slope + _times(self._lead, lead)
        return self._prior.latent.row_variances(*real), lead_slope.sum(axis=(1, 2)), border_slope.sum(axis=1)


def _flat(per_level: Floats) -> Floats:
    count, components, levels, width, columns = per_level.shape
    return per_level.reshape(count, components, levels * width, columns)


def _times(left: Floats, right: Floats) -> Floats:
    """A stacked matrix product that skips BLAS for the many 1-by-1 blocks."""
    return left * right if left.shape[-1] == 1 else left @ right
