"""A border's covariance factor. Its blocks are small and lower triangular, so only a few diagonals count."""

from typing import NamedTuple

import numpy as np

from akaike.arrays import Floats


class Banded(NamedTuple):
    """`bands[m, d, i]` is Λ[i, i - d] of model m. It multiplies models by components by matrices."""

    bands: Floats

    def times(self, matrices: Floats) -> Floats:
        """ΛM."""
        bands = self.bands[:, None, :, :, None]
        product = bands[:, :, 0] * matrices
        for d in range(1, bands.shape[2]):
            product[..., d:, :] += bands[:, :, d, d:] * matrices[..., :-d, :]
        return product

    def transposed_times(self, matrices: Floats) -> Floats:
        """Λ'M."""
        bands = self.bands[:, None, :, :, None]
        product = bands[:, :, 0] * matrices
        for d in range(1, bands.shape[2]):
            product[..., :-d, :] += bands[:, :, d, d:] * matrices[..., d:, :]
        return product

    def bands_of(self, left: Floats, right: Floats) -> Floats:
        """The same diagonals of L'R, summed over the components."""
        bands, size = np.zeros_like(self.bands), self.bands.shape[2]
        for d in range(bands.shape[1]):
            bands[:, d, d:] = np.einsum("mcki,mcki->mi", left[..., d:], right[..., : size - d])
        return bands
