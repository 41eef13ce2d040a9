"""Averaged coefficients, in the user's units."""

import numpy as np

from akaike.arrays import Floats
from akaike.averaging.ensemble import Ensemble
from akaike.averaging.records import Coefficient
from akaike.boundary.candidates import Candidates
from akaike.boundary.estimates import ALIASED, SEPARATED, Estimable, Estimates, holders
from akaike.formula.hierarchy import curves, needs
from akaike.formula.structure import Term
from akaike.ranking.records import Ranking


class _Sums:
    """One coefficient over the models that hold it."""

    def __init__(self, term: Term | None) -> None:
        self.term, self.trouble = term, ""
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
        averages = _pooled_averages(ensemble.members[0].space, ensemble.pooled, ranking)
    held = {term.term for term in ranking.importance if term.models}
    terms = [term for term in candidates.terms if str(term) in held]
    for spec in (members.space.spec for members in ensemble.members):
        terms += [
            t.of_part(part) for part, f in spec.parts.items() if part not in spec.varied for t in f.terms
        ]
    unlike = _difference(ensemble)
    coefficients = []
    for name, (weight, mean, variance) in averages.items():
        one = sums.get(name) or _Sums(None)
        if reason := unlike or _higher_term(one.term, terms) or one.trouble:
            coefficients.append(Coefficient(name, np.nan, np.nan, np.nan, np.nan, reason))
        else:
            full_variance = weight * (variance + max(1 - weight, 0) * mean**2)
            coefficients.append(Coefficient(name, weight * mean, full_variance**0.5, mean, variance**0.5))
    return tuple(coefficients)


def _collect(ensemble: Ensemble) -> dict[str, _Sums]:
    sums: dict[str, _Sums] = {}
    for space, estimates, weights, deltas in ensemble.members:
        for part in space.coefficients(estimates):
            for j, (name, term) in enumerate(zip(part.names, part.terms, strict=True)):
                if not (models := np.flatnonzero(holders(space, estimates.included, term))).size:
                    continue
                one = sums.setdefault(f"{part.part}: " * bool(part.part) + name, _Sums(term))
                one.pieces.append(
                    (weights[models], deltas[models], part.value[models, j], part.variance[models, j])
                )
                for flags, reason in ((part.is_runaway, SEPARATED), (part.is_aliased, ALIASED)):
                    if flags[:, j].any():
                        one.trouble = reason
    return sums


def _pooled_averages(
    space: Estimable, pooled: Estimates, ranking: Ranking
) -> dict[str, tuple[float, float, float]]:
    summed = {term.term: term.summed_weight for term in ranking.importance}
    (part,) = space.coefficients(pooled)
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


def _difference(ensemble: Ensemble) -> str:
    scales = [members.space.coefficient_scale for members in ensemble.members]
    reasons = dict.fromkeys(reason for scale in scales for reason in scale)
    return next((r for r in reasons if len({scale[r] for scale in scales if r in scale}) > 1), "")


def _higher_term(term: Term | None, others: list[Term]) -> str:
    higher = [other for other in others if term and (needs(other, term) or curves(other, term))]
    return f"its meaning changes when {higher[0]} is in the model" if higher else ""
