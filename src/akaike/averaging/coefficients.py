"""Averaged coefficients, in the user's units."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.averaging.ensemble import Ensemble
from akaike.averaging.means import is_loose
from akaike.averaging.records import Coefficient
from akaike.boundary.candidates import Candidates
from akaike.design.matrix import Design
from akaike.formula.hierarchy import curves, needs
from akaike.formula.structure import Term
from akaike.kinds.regression.estimation.estimates import Estimates
from akaike.kinds.regression.fitting.troubles import is_log_series
from akaike.ranking.records import Ranking
from akaike.solvers.linalg import CrossProducts

SEPARATED = "separated: its estimate is infinite"
ALIASED = "aliased: the data cannot tell it from other columns"


class Part(NamedTuple):
    """The unpenalised coefficients of the mean or of the zero part, as models by coefficients."""

    is_zero_part: bool
    names: list[str]
    terms: list[Term | None]
    value: Floats
    variance: Floats
    is_runaway: Bools
    is_aliased: Bools
    term_of: list[int]


def user_coefficients(estimates: Estimates) -> Iterator[Part]:
    blueprint = estimates.blueprint
    for design, place in ((blueprint.mean, blueprint.layout.mean), (blueprint.zero, blueprint.layout.zero)):
        plain = np.flatnonzero(~np.isin(design.term_of, list(design.splines)))
        if not plain.size:
            continue
        transform, term_of = design.transform[plain], design.term_of[plain].tolist()
        is_level = (design.term_of[plain] < 0) & (design is blueprint.mean)
        has_sunk = is_log_series(blueprint, estimates.parameters)[:, None] & is_level
        yield Part(
            design is blueprint.zero,
            [design.names[j] for j in plain],
            [design.terms[t] if t >= 0 else None for t in term_of],
            estimates.parameters[:, place] @ transform.T,
            np.maximum(CrossProducts(transform).quadratic(estimates.covariance[:, place, place]), 0),
            is_loose(estimates.runaway, transform, place) | has_sunk,
            is_loose(estimates.aliased, transform, place),
            term_of,
        )


class _Sums:
    """One coefficient over the models that hold it."""

    def __init__(self, term: Term | None, is_zero_part: bool) -> None:
        self.term, self.is_zero_part, self.trouble = term, is_zero_part, ""
        self.pieces: list[tuple[Floats, Floats, Floats, Floats]] = []

    def averages(self) -> tuple[float, float, float]:
        """The summed weight, the conditional mean and the conditional variance."""
        weights, deltas, value, variance = map(np.concatenate, zip(*self.pieces, strict=True))
        shares = np.exp(0.5 * (deltas.min() - deltas))  # the weights themselves may all underflow
        shares /= shares.sum()
        mean = shares @ value
        return float(weights.sum()), float(mean), float(shares @ (variance + (value - mean) ** 2))


def averaged_coefficients(
    candidates: Candidates, ranking: Ranking, ensemble: Ensemble
) -> tuple[Coefficient, ...]:
    sums = _collect(ensemble)
    averages = {name: one.averages() for name, one in sums.items()}
    if ensemble.pooled is not None:
        averages = _pooled_averages(ensemble.pooled, ranking)
    held = {term.term for term in ranking.importance if term.models}
    designs = [members.estimates.blueprint for members in ensemble.members]
    terms = {
        False: [t for t in candidates.terms if str(t) in held],
        True: _zero_terms([b.zero for b in designs]),
    }
    unlike = _difference(ensemble)
    coefficients = []
    for name, (weight, mean, variance) in averages.items():
        one = sums.get(name) or _Sums(None, False)
        if reason := unlike or _higher_term(one.term, terms[one.is_zero_part]) or one.trouble:
            coefficients.append(Coefficient(name, np.nan, np.nan, np.nan, np.nan, reason))
        else:
            full_variance = weight * (variance + max(1 - weight, 0) * mean**2)
            coefficients.append(Coefficient(name, weight * mean, full_variance**0.5, mean, variance**0.5))
    return tuple(coefficients)


def _collect(ensemble: Ensemble) -> dict[str, _Sums]:
    sums: dict[str, _Sums] = {}
    for estimates, included, weights, deltas in ensemble.members:
        for part in user_coefficients(estimates):
            prefix = f"{estimates.blueprint.distribution.zero_part}: " * part.is_zero_part
            for j, (name, term) in enumerate(zip(part.names, part.terms, strict=True)):
                is_optional = term is not None and not part.is_zero_part
                models = (
                    np.flatnonzero(included[:, part.term_of[j]]) if is_optional else np.arange(len(weights))
                )
                if not models.size:
                    continue
                one = sums.setdefault(prefix + name, _Sums(term, part.is_zero_part))
                one.pieces.append(
                    (weights[models], deltas[models], part.value[models, j], part.variance[models, j])
                )
                for flags, reason in ((part.is_runaway, SEPARATED), (part.is_aliased, ALIASED)):
                    if flags[:, j].any():
                        one.trouble = reason
    return sums


def _pooled_averages(pooled: Estimates, ranking: Ranking) -> dict[str, tuple[float, float, float]]:
    summed = {term.term: term.summed_weight for term in ranking.importance}
    (part,) = user_coefficients(pooled)
    averages = {}
    for name, term, full, variance in zip(
        part.names, part.terms, part.value[0], part.variance[0], strict=True
    ):
        if weight := 1.0 if term is None else summed[str(term)]:
            averages[name] = (
                weight,
                float(full / weight),
                float((variance + full**2) / weight - (full / weight) ** 2),
            )
    return averages


def _zero_terms(designs: list[Design]) -> list[Term]:
    return [term for design in dict.fromkeys(designs) for term in design.terms]


def _difference(ensemble: Ensemble) -> str:
    distributions = [members.estimates.blueprint.distribution for members in ensemble.members]
    if len({distribution.link.name for distribution in distributions}) > 1:
        return "the candidates differ in link, so their coefficients are on different scales"
    if len({bool(distribution.zero_part) for distribution in distributions}) > 1:
        return "only some candidates have a zero part, so their coefficients mean different things"
    return ""


def _higher_term(term: Term | None, others: list[Term]) -> str:
    higher = [other for other in others if term and (needs(other, term) or curves(other, term))]
    return f"its meaning changes when {higher[0]} is in the model" if higher else ""
