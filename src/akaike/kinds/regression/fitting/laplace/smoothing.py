"""Penalised fits: smoothness by REML, and the degrees of freedom that they use.

REML is Laplace's approximation over all the coefficients (Wood 2011, J. R. Stat. Soc. B 73: 3). With the
data's information I = X'WX and the penalty S, V = (I + S)⁻¹ is the covariance, and the df are tr(VI).
Wood, Pya and Säfken (2016, J. Am. Stat. Assoc. 111: 1548) add two terms to V for uncertain log smoothing
parameters p: J cov(p) J', where J = dβ/dp, and Σ (dR/dp_j) cov(p)_jk (dR/dp_k)', where RR' = V.
"""

from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import best_of
from akaike.design.groupings import deviation, deviation_derivative
from akaike.design.matrix import repeats_earlier
from akaike.formula.hierarchy import degree
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.laplace.factorisation import Factorisation
from akaike.kinds.regression.fitting.laplace.likelihood import LaplaceLikelihood
from akaike.solvers.linalg import masked, pseudo_inverse
from akaike.solvers.newton import Optimum
from akaike.solvers.quasi_newton import Evaluation, QuasiNewton

SMALLEST_DEVIATION = 1e-7
SMOOTHNESS_PRECISION = 0.1  # mgcv's weak prior on each log smoothing parameter, in the second-order term


class Smoothed(NamedTuple):
    optimum: Optimum  # with the penalised coefficients, and their Bayesian information
    edf: Floats  # models by columns of the mean
    corrected_edf: Floats


def choose_smoothness(batch: Batch, starts: Floats, owner: Ints, hint: Floats | None) -> Smoothed:
    """Each row of `starts` is for the model `owner`."""
    blueprint, mean = batch.blueprint, batch.blueprint.slices.mean
    tries = batch.take(owner)
    free = tries.active.copy()
    free[:, mean] = False
    starts = starts.copy()
    starts[:, mean] *= ~blueprint.mean.is_penalised
    likelihood = LaplaceLikelihood(tries, integrates_mean=True)
    found, search = _maximise_reml(likelihood, starts, free, hint)
    best = best_of(owner, found.value, found.converged)
    optimum, columns = found.take(best), likelihood.columns
    at = likelihood.evaluate(optimum.parameters, best, search.eta[best])
    multipliers = blueprint.response.multipliers
    optimum.converged[:] &= np.isfinite(at.value)
    optimum.parameters[:, columns] = np.nan_to_num(at.coefficients)
    information = _data_information(likelihood, batch, optimum.parameters, at.eta)
    edf, corrected = np.zeros((len(batch), len(blueprint.mean))), np.zeros(len(batch))
    pearson, sizes = (
        _fletcher_statistic(batch, optimum.parameters, at.eta),
        batch.each(batch.sample.sizes / np.mean(1 if multipliers is None else multipliers))
        * np.ones(len(batch)),
    )
    for m in np.flatnonzero(optimum.converged):
        held = np.flatnonzero(batch.active[m, columns])
        outer = masked(optimum.information[m : m + 1], free[best[m : m + 1]])[0, mean.stop :, mean.stop :]
        try:
            fit = _PenalisedFit(likelihood, held, optimum.parameters[m], information[m][np.ix_(held, held)])
            edf[m, columns[held]] = fit.influence.diagonal()
            scale = 1.0 if pearson is None else pearson[m] / max(sizes[m] - edf[m].sum(), 1)
            corrected[m] = fit.corrected_edf(outer, search.sensitivity[best[m]][:, held] / scale**0.5)
        except np.linalg.LinAlgError:  # a flat direction, so the point is no maximum
            optimum.converged[m] = False
            continue
        optimum.information[m][np.ix_(columns[held], columns[held])] = fit.penalised / scale
    return Smoothed(optimum, edf, corrected)


def _maximise_reml(
    likelihood: LaplaceLikelihood, starts: Floats, free: Bools, hint: Floats | None
) -> tuple[Optimum, QuasiNewton]:
    """The search sees only the parameters after the mean's, which are far fewer."""
    blueprint, first = likelihood.blueprint, likelihood.blueprint.slices.mean.stop

    def evaluate(outer: Floats, models: Ints, eta: Floats) -> Evaluation:
        at = likelihood.evaluate(np.hstack([starts[models, :first], outer]), models, eta)
        return at._replace(gradient=at.gradient[:, first:])

    hint, tolerance = None if hint is None else hint[:, first:, first:], likelihood.batch.tolerance
    search = QuasiNewton(
        evaluate, free[:, first:], tolerance, len(blueprint.matrices), hint, len(likelihood.columns)
    )
    found = search.maximise(starts[:, first:])
    return found._replace(
        parameters=np.hstack([starts[:, :first], found.parameters]),
        information=np.pad(found.information, [(0, 0), (first, 0), (first, 0)]),
    ), search


def _fletcher_statistic(batch: Batch, parameters: Floats, eta: Floats) -> Floats | None:
    """Pearson's statistic with Fletcher's (2012) correction, by which mgcv scales its covariance."""
    blueprint, y = batch.blueprint, batch.each(batch.sample.y)
    if (
        not blueprint.family.is_scaled
        or blueprint.distribution.is_linear
        or blueprint.groupings
        or blueprint.zero
    ):
        return None
    auxiliary, mean = (
        blueprint.auxiliary(parameters, blueprint.matrices),
        blueprint.distribution.link.inverse(eta),
    )
    weights = np.ones((1, y.shape[1])) if batch.sample.weights is None else batch.each(batch.sample.weights)
    power = np.log2(
        blueprint.family.variance(2 * mean, None, auxiliary)
        / blueprint.family.variance(mean, None, auxiliary)
    )
    skew = np.vecdot(power * (y / mean - 1), weights) / weights.sum(axis=1)
    statistic = np.vecdot(blueprint.distribution.pearson(y, None, eta, auxiliary) ** 2, weights)
    return np.asarray(statistic / (1 + np.maximum(skew, -0.9)))


def _data_information(likelihood: LaplaceLikelihood, batch: Batch, parameters: Floats, eta: Floats) -> Floats:
    """X'WX of the integrated columns, less what the random effects take from it."""
    latent, blueprint = likelihood.latent, likelihood.blueprint
    weights = batch.row_information(eta, blueprint.auxiliary(parameters, blueprint.matrices))
    if not blueprint.groupings:
        return latent.dense_gram(weights * np.ones_like(eta))
    prior = likelihood.prior(parameters, batch, np.ones((len(batch), len(likelihood.columns))))
    latent.dense_of(prior.precision)[:] = 0
    border, dense = Factorisation(prior, weights).border_information[:, 0], latent.dense_part
    random = slice(dense.start)
    taken = border[:, dense, random] @ pseudo_inverse(border[:, random, random]) @ border[:, random, dense]
    return border[:, dense, dense] - taken


class _PenalisedFit:
    def __init__(self, likelihood: LaplaceLikelihood, held: Ints, parameters: Floats, data: Floats) -> None:
        self._blueprint, self._parameters, self._data = likelihood.blueprint, parameters, data
        self._columns = likelihood.columns[held]
        deviations = np.maximum(
            np.abs(deviation(parameters[self._blueprint.slices.smooth])), SMALLEST_DEVIATION
        )
        self._penalties = likelihood.penalties[:, held] / deviations[:, None] ** 2
        self.penalised = data + np.diag(self._penalties.sum(axis=0) + 1e-10)
        self.influence = np.linalg.solve(self.penalised, data)

    def corrected_edf(self, outer: Floats, sensitivity: Floats) -> float:
        """Adds what the uncertain smoothness costs (Wood, Pya and Säfken 2016), within mgcv's bounds."""
        first_order = np.sum((sensitivity.T @ pseudo_inverse(outer[None])[0] @ sensitivity) * self._data)
        slopes = self._root_slopes()
        traces = np.tensordot(slopes, self._data @ slopes, ((1, 2), (1, 2)))
        second_order = np.sum(traces * self._smoothness_covariance(outer))
        plain = np.trace(self.influence)
        upper = 2 * plain - np.sum(self.influence * self.influence.T)
        return float(min(plain + first_order + second_order, upper, len(self._data)))

    def _smoothness_covariance(self, outer: Floats) -> Floats:
        """Of the log smoothing parameters, each of which is the residual scale over a smooth's variance."""
        slices = self._blueprint.slices
        first, smooth = slices.mean.stop, np.arange(slices.size)[slices.smooth]
        per_log_deviation = deviation(self._parameters[smooth]) / deviation_derivative(
            self._parameters[smooth]
        )
        change = np.eye(slices.size)
        change[smooth, smooth] = -0.5 * per_log_deviation
        if self._blueprint.family.is_scaled:
            change[smooth, slices.shape.start] = per_log_deviation
        change, smooth = change[first:, first:], smooth - first
        information = change.T @ outer @ change
        information[smooth, smooth] += SMOOTHNESS_PRECISION
        return np.asarray(pseudo_inverse(information[None])[0][np.ix_(smooth, smooth)])

    def _root_slopes(self) -> Floats:
        """How the triangular root of the covariance moves with each log smoothing parameter.

        The root is triangular in the splines' own bases, with the smooths after the other columns.
        """
        design = self._blueprint.mean
        term_of = design.term_of[self._columns]
        held = set(term_of) & set(design.splines)
        smooths = sorted(held, key=lambda t: (degree(design.terms[t]), str(design.terms[t])))
        basis = np.eye(len(term_of))
        blocks = [basis[:, ~np.isin(term_of, smooths)]]
        for term in smooths:
            own = np.flatnonzero(design.term_of == term)
            to_internal = np.linalg.inv(design.transform[np.ix_(own, own)])
            kept: Floats = np.asarray(to_internal[np.isin(own, self._columns)])
            if len(kept) < len(own):  # some of its lines repeat other terms
                kept = kept[:, np.argsort(repeats_earlier(kept), stable=True)[: len(kept)]]
            blocks.append(basis[:, term_of == term] @ kept)
        native = np.hstack(blocks)
        upper = np.linalg.cholesky(self.penalised).T
        root = np.linalg.solve(upper, np.linalg.qr(upper @ native)[0])
        changes = root.T @ (self._penalties[:, :, None] * root)
        return np.asarray(-root @ (np.triu(changes) - 0.5 * changes * basis))
