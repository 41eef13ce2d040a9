"""The degrees of freedom of penalised fits.

With the data's information I = X'WX and the penalty S, the covariance is V = (I + S)⁻¹ and the df are tr(VI).
Wood, Pya and Säfken (2016, J. Am. Stat. Assoc. 111: 1548) add two terms to V for uncertain log smoothing
parameters p: J cov(p) J', where J = dβ/dp, and Σ (dR/dp_j) cov(p)_jk (dR/dp_k)', where RR' = V.
"""

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.design.groupings import deviation, deviation_derivative
from akaike.design.matrix import Design, repeats_earlier
from akaike.formula.hierarchy import degree
from akaike.kinds.regression.blueprint import Blueprint
from akaike.solvers.linalg import pseudo_inverse

SMALLEST_DEVIATION = 1e-7
SMOOTHNESS_PRECISION = 0.1  # mgcv's weak prior on each log smoothing parameter, in the second-order term


def floored(parameters: Floats) -> Floats:
    """The penalties' standard deviations, kept off zero."""
    return np.asarray(np.maximum(np.abs(deviation(parameters)), SMALLEST_DEVIATION))


def penalised(data: Floats, penalties: Floats) -> Floats:
    """`penalties` are diagonals, as models by penalties by columns."""
    return np.asarray(data + (penalties.sum(axis=1) + 1e-10)[:, None] * np.eye(data.shape[1]))


class PenalisedFits:
    """Models that hold the same columns. Raises LinAlgError if any has a flat direction."""

    def __init__(self, blueprint: Blueprint, columns: Ints, parameters: Floats, data: Floats) -> None:
        self._blueprint, self._parameters, self._data = blueprint, parameters, data
        deviations = floored(parameters[:, blueprint.slices.smooth])
        self._penalties = blueprint.mean.penalties[:, columns] / deviations[..., None] ** 2
        self.information = penalised(data, self._penalties)
        upper = np.linalg.cholesky(self.information).mT
        # The root of the covariance that is triangular in the splines' own bases.
        self._root = np.linalg.solve(upper, np.linalg.qr(upper @ _native_basis(blueprint.mean, columns))[0])
        self._influence = self._root @ (self._root.mT @ data)
        self.edf = self._influence.diagonal(0, 1, 2)

    def corrected_edf(self, outer: Floats, sensitivity: Floats) -> Floats:
        """Adds what the uncertain smoothness costs, within mgcv's bounds."""
        first_order = np.vecdot(pseudo_inverse(outer) @ sensitivity, sensitivity @ self._data).sum(axis=1)
        root, size = self._root[:, None], self._data.shape[1]
        changes = root.mT @ (self._penalties[..., None] * root)
        slopes = root @ (changes * (np.tri(size).T - 0.5 * np.eye(size)))
        flat = (*slopes.shape[:2], -1)
        traces = slopes.reshape(flat) @ (self._data[:, None] @ slopes).reshape(flat).mT
        second_order = np.vecdot(traces, self._smoothness_covariance(outer)).sum(axis=1)
        plain = self.edf.sum(axis=1)
        upper = 2 * plain - np.vecdot(self._influence, self._influence.mT).sum(axis=1)
        return np.asarray(np.minimum(plain + first_order + second_order, np.minimum(upper, size)))

    def _smoothness_covariance(self, outer: Floats) -> Floats:
        """Of the log smoothing parameters, each of which is the residual scale over a smooth's variance."""
        slices, own = self._blueprint.slices, self._parameters[:, self._blueprint.slices.smooth]
        first, per_log_deviation = slices.mean.stop, deviation(own) / deviation_derivative(own)
        smooth = np.arange(slices.size)[slices.smooth] - first
        change = np.tile(np.eye(slices.size - first), (len(own), 1, 1))
        change[:, smooth, smooth] = -0.5 * per_log_deviation
        if self._blueprint.family.is_scaled:
            change[:, smooth, slices.shape.start - first] = per_log_deviation
        information = change.mT @ outer @ change
        information[:, smooth, smooth] += SMOOTHNESS_PRECISION
        return pseudo_inverse(information)[:, smooth[:, None], smooth]


def _native_basis(design: Design, columns: Ints) -> Floats:
    """As in mgcv: the splines' own bases, after the other columns."""
    term_of = design.term_of[columns]
    held = set(term_of) & set(design.splines)
    smooths = sorted(held, key=lambda t: (degree(design.terms[t]), str(design.terms[t])))
    basis = np.eye(len(term_of))
    blocks = [basis[:, ~np.isin(term_of, smooths)]]
    for term in smooths:
        own = np.flatnonzero(design.term_of == term)
        to_internal = np.linalg.inv(design.transform[np.ix_(own, own)])
        kept: Floats = np.asarray(to_internal[np.isin(own, columns)])
        if len(kept) < len(own):  # some of its lines repeat other terms
            kept = kept[:, np.argsort(repeats_earlier(kept), stable=True)[: len(kept)]]
        blocks.append(basis[:, term_of == term] @ kept)
    return np.hstack(blocks)
