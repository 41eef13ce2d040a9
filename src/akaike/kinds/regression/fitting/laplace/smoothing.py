"""Penalised fits: smoothness by REML, and the degrees of freedom that they use.

REML is Laplace's approximation over all the coefficients (Wood 2011, J. R. Stat. Soc. B 73: 3).
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.fits import best_of
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.laplace import reml_newton
from akaike.kinds.regression.fitting.laplace.factorisation import Factorisation
from akaike.kinds.regression.fitting.laplace.likelihood import LaplaceLikelihood
from akaike.kinds.regression.fitting.laplace.penalised import PenalisedFits
from akaike.parallel import pieces
from akaike.solvers.linalg import masked, pseudo_inverse
from akaike.solvers.newton import Optimum
from akaike.solvers.quasi_newton import Evaluation, QuasiNewton

MOST_CELLS = 1 << 18


class Smoothed(NamedTuple):
    optimum: Optimum  # with the penalised coefficients, and their Bayesian information
    edf: Floats  # models by columns of the mean
    corrected_edf: Floats


class Chosen(NamedTuple):
    """Each model at its best smoothness."""

    optimum: Optimum  # over the parameters after the mean's, which are far fewer
    eta: Floats
    coefficients: Floats
    sensitivity: Floats  # of the coefficients to those parameters
    data: Floats | None = None  # X'WX, if it is at hand


def choose_smoothness(batch: Batch, starts: Floats, owner: Ints, hint: Floats | None) -> Smoothed:
    """Each row of `starts` is for the model `owner`."""
    blueprint, first = batch.blueprint, batch.blueprint.slices.mean.stop
    likelihood = LaplaceLikelihood(batch, integrates_mean=True)
    chosen, columns = _maximise_reml(likelihood, starts, owner, hint), likelihood.columns
    parameters, data = _fitted(likelihood, chosen)
    if not batch.is_rough:
        models, others = reml_newton.straightened(likelihood, parameters, data)
        if models.size:
            _keep_better(chosen, np.unique(models), _maximise_reml(likelihood, others, models, None))
            parameters, data = _fitted(likelihood, chosen)
    outer, converged = masked(chosen.optimum.information, batch.active[:, first:]), chosen.optimum.converged
    information = np.pad(chosen.optimum.information, [(0, 0), (first, 0), (first, 0)])
    edf, corrected = np.zeros((len(batch), len(blueprint.mean))), np.zeros(len(batch))
    pearson, multipliers = _fletcher_statistic(batch, parameters, chosen.eta), blueprint.response.multipliers
    sizes = batch.each(batch.sample.sizes / np.mean(1 if multipliers is None else multipliers)) * np.ones(
        len(batch)
    )
    todo = _alike(batch.active[:, columns], converged, MOST_CELLS // (outer.shape[1] * len(columns) ** 2))
    while todo:
        held = np.flatnonzero(batch.active[(some := todo.pop())[0], columns])
        try:
            fits = PenalisedFits(blueprint, columns[held], parameters[some], data[np.ix_(some, held, held)])
        except np.linalg.LinAlgError:  # a flat direction, so one of these points is no maximum
            todo += list(some[:, None]) * (len(some) > 1)
            converged[some] = len(some) > 1
            continue
        edf[np.ix_(some, columns[held])], scale = fits.edf, np.ones((len(some), 1, 1))
        if pearson is not None:
            scale[:, 0, 0] = pearson[some] / np.maximum(sizes[some] - fits.edf.sum(axis=1), 1)
        corrected[some] = fits.corrected_edf(outer[some], chosen.sensitivity[some][..., held] / scale**0.5)
        information[np.ix_(some, columns[held], columns[held])] = fits.information / scale
    return Smoothed(Optimum(parameters, chosen.optimum.value, information, converged), edf, corrected)


def _keep_better(chosen: Chosen, models: Ints, again: Chosen) -> None:
    is_better = again.optimum.converged & (again.optimum.value > chosen.optimum.value[models])
    for kept, new in zip((*chosen.optimum, *chosen[1:]), (*again.optimum, *again[1:]), strict=True):
        if kept is not None and new is not None:
            kept[models[is_better]] = new[is_better]


def _fitted(likelihood: LaplaceLikelihood, chosen: Chosen) -> tuple[Floats, Floats]:
    """All the parameters, and the data's information."""
    parameters = np.pad(chosen.optimum.parameters, [(0, 0), (likelihood.blueprint.slices.mean.stop, 0)])
    parameters[:, likelihood.columns] = np.nan_to_num(chosen.coefficients)
    if chosen.data is not None:
        return parameters, chosen.data
    return parameters, _data_information(likelihood, likelihood.batch, parameters, chosen.eta)


def _alike(held: Bools, is_wanted: Bools, most: int) -> list[Ints]:
    """The wanted models, in groups that hold the same columns."""
    groups = defaultdict(list)
    for m in np.flatnonzero(is_wanted):
        groups[held[m].tobytes()].append(m)
    return [np.array(own[piece]) for own in groups.values() for piece in pieces(len(own), most)]


def _maximise_reml(likelihood: LaplaceLikelihood, starts: Floats, owner: Ints, hint: Floats | None) -> Chosen:
    """Where the closed form of the Hessian is only near, differences have the last word on a result."""
    batch, blueprint, first = likelihood.batch, likelihood.blueprint, likelihood.blueprint.slices.mean.stop
    starts, eta = starts.copy(), np.full((len(owner), len(blueprint.matrices)), np.nan)
    starts[:, :first] *= ~blueprint.mean.is_penalised
    if not blueprint.groupings:
        starts, eta = reml_newton.approached(likelihood, batch.take(owner), starts)
    lines, outer, hint = (
        starts[:, :first],
        starts[:, first:],
        None if hint is None else hint[:, first:, first:],
    )

    def evaluate(outer: Floats, tries: Ints, eta: Floats) -> Evaluation:
        at = likelihood.evaluate(np.hstack([lines[tries], outer]), owner[tries], eta)
        return at._replace(gradient=at.gradient[:, first:])

    if reml_newton.suits(likelihood):
        newton = reml_newton.RemlNewton(likelihood, evaluate, owner)
        newton.eta[:] = eta
        found = newton.maximise(outer, batch.tolerance)
        best = best_of(owner, found.value, found.converged)
        found, eta = found.take(best), newton.eta[best]
        if batch.is_rough or blueprint.distribution.is_linear:
            return Chosen(found, eta, newton.coefficients[best], newton.sensitivity[best], newton.data[best])
        lines, owner, outer, hint = lines[best], owner[best], found.parameters, found.information
    free, rows = batch.active[owner, first:], len(blueprint.matrices)
    search = QuasiNewton(evaluate, free, batch.tolerance, rows, hint, len(likelihood.columns))
    search.eta[:] = eta
    found = search.maximise(outer)
    found = found.take(best := best_of(owner, found.value, found.converged))
    at = evaluate(found.parameters, best, search.eta[best])
    found.converged[:] &= np.isfinite(at.value)
    return Chosen(found, at.eta, at.coefficients, search.sensitivity[best])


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
