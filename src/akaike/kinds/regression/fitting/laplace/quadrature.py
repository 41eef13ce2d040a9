"""Adaptive Gauss-Hermite quadrature, for one random intercept, and what it says of Laplace's error.

In the notation of `likelihood.py`, each group has its own h, û and H, and Λ is a number. The nodes x and
weights ω of a normal rule are moved to u = û + x / √H, so that one node gives Laplace's approximation:

    L = Σ over groups of log Σ ω exp(h(u) + x² / 2) / √H

Let E weight each node by its share of that sum. The gradient is that of `likelihood.py`, with E taken of the
direct terms, and two corrections for the moving nodes, which vanish as the rule becomes exact: E dh/du joins
the right side of the adjoint, and B = 1 + E[x dh/du] / √H multiplies the terms that come from log H.
"""

from itertools import product

import numpy as np

from akaike.arrays import Floats
from akaike.design.groupings import Grouping, deviation_derivative
from akaike.kinds.regression.fitting.auxiliary import start_point
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.laplace.likelihood import LaplaceLikelihood, Modes
from akaike.solvers.hermite import normal_rule
from akaike.solvers.quasi_newton import Evaluation

NODES_BY_DIMENSION = (25, 9, 5)  # along each direction, for a group with one, two or more effects
# The nodes that keep the error near a millionth a group, by the least information that any group's rows hold.
NODES_BY_INFORMATION = ((12.0, 7), (4.0, 13), (1.0, 21), (-np.inf, 31))
ROUGH_NODES = 9


class QuadratureLikelihood(LaplaceLikelihood):
    nodes = NODES_BY_INFORMATION[-1][1]
    _is_settled = False

    def _settle_nodes(self, information: Floats) -> None:
        """Once, since a rule that changed during a search would make the likelihood jump."""
        if not self._is_settled:
            least = np.nan_to_num(information).min() * self.blueprint.mean.unit**2
            self.nodes = next(nodes for floor, nodes in NODES_BY_INFORMATION if least > floor)
            self.nodes = min(self.nodes, ROUGH_NODES) if self.batch.is_rough else self.nodes
            self._is_settled = True

    def _tile(self, parameters: Floats, batch: Batch, eta: Floats) -> Evaluation:
        """Arrays at the nodes are nodes by models, by groups or by rows."""
        blueprint, modes = self.blueprint, self.modes(parameters, batch, eta)
        (grouping,), (_, score, weight) = blueprint.groupings, modes.derivatives
        factor = blueprint.covariance_factors(parameters)[0][:, 0] * grouping.matrix[0, 0]
        self._settle_nodes(information := grouping.totals(weight))
        hessian = 1 + factor**2 * information
        x, omega = (part[:, None, None] for part in normal_rule(self.nodes))
        u = modes.effects + (moves := x / np.sqrt(hessian))
        node_eta = modes.eta + (factor * moves).take(grouping.codes, axis=2)
        at_nodes = batch.derivatives(node_eta, modes.auxiliary)
        log_terms = grouping.totals(at_nodes.value) + 0.5 * (x * x - u * u) + np.log(omega)
        log_sums, shares = _log_sum(log_terms)
        row_shares = shares.take(grouping.codes, axis=2)

        def expected(by_row: Floats) -> Floats:
            return np.asarray(np.einsum("kmr,kmr->mr", row_shares, np.where(row_shares > 0, by_row, 0)))

        node_scores = np.where(shares > 0, grouping.totals(at_nodes.score), 0)
        rises = shares * (factor * node_scores - u)
        variance = (1 + (rises * moves).sum(axis=0)) / hessian  # B / H
        row_variance = (factor**2 * variance)[:, grouping.codes]
        determinant_score = self._determinant_score(batch, modes, row_variance)
        adjoint = (factor * grouping.totals(determinant_score) + rises.sum(axis=0)) / hessian
        row_adjoint = (factor * adjoint)[:, grouping.codes]
        indirect = determinant_score - weight * row_adjoint
        value, gradient, _ = start_point(batch, parameters, with_information=False)
        gradient[:, blueprint.slices.mean] = (expected(at_nodes.score) + indirect) @ blueprint.matrices.mean
        self._add_auxiliary_gradient(
            gradient, batch, node_eta, modes.auxiliary, lambda at: expected(at.value)
        )
        self._add_auxiliary_gradient(
            gradient,
            batch,
            modes.eta,
            modes.auxiliary,
            lambda at: row_adjoint * at.score - 0.5 * row_variance * at.weight,
        )
        by_group = (shares * u * node_scores).sum(axis=0) + modes.effects * grouping.totals(indirect)
        by_group += adjoint * grouping.totals(score) - factor * variance * information
        place = blueprint.slices.random.start
        gradient[:, place] = (
            by_group.sum(axis=1) * grouping.matrix[0, 0] * deviation_derivative(parameters[:, place])
        )
        value += (log_sums - 0.5 * np.log(hessian)).sum(axis=1)
        return Evaluation(
            np.where(np.isnan(modes.value), np.nan, value), gradient, modes.eta, parameters[:, :0]
        )


def laplace_errors(batch: Batch, parameters: Floats) -> Floats:
    """What quadrature adds to one model's log-likelihood for each grouping, with the rest at their modes."""
    modes, blueprint = LaplaceLikelihood(batch).modes(parameters, batch), batch.blueprint
    pairs = zip(blueprint.groupings, blueprint.covariance_factors(parameters), strict=True)
    return np.array([_grouping_error(batch, modes, grouping, factor[0]) for grouping, factor in pairs])


def _grouping_error(batch: Batch, modes: Modes, grouping: Grouping, factor: Floats) -> float:
    """Over the directions that the data say most about, since the others stay normal."""
    columns, (value, score, weight) = (grouping.matrix @ factor).T, modes.derivatives
    hessian = grouping.totals(columns[:, None] * columns * weight).T + np.eye(len(factor))
    curvatures, directions = (part[..., -len(NODES_BY_DIMENSION) :] for part in np.linalg.eigh(hessian))
    steps, mode = directions / np.sqrt(curvatures)[:, None], grouping.totals(columns * score).T
    rule = list(zip(*normal_rule(NODES_BY_DIMENSION[steps.shape[2] - 1]), strict=True))
    log_terms = []
    for point in product(rule, repeat=steps.shape[2]):
        x, omega = np.transpose(point)
        move = steps @ x
        moved = batch.derivatives(modes.eta + np.vecdot(columns.T, move[grouping.codes]), modes.auxiliary)
        rise = grouping.totals(moved.value - value)[0] - np.vecdot(mode + 0.5 * move, move)
        log_terms.append(rise + 0.5 * x @ x + np.log(omega).sum())
    return float(_log_sum(np.array(log_terms))[0].sum())


def _log_sum(log_terms: Floats) -> tuple[Floats, Floats]:
    """Over the first axis, and each term's share. A node outside the link's range has none."""
    largest = np.fmax.reduce(log_terms, axis=0)
    terms = np.nan_to_num(np.exp(log_terms - largest))
    total = terms.sum(axis=0)
    return largest + np.log(total), terms / total
