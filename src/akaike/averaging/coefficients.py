"""Coefficients in the user's units, or standardised: each model's own, and their averages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from akaike.arrays import Bools, Floats, Ints
from akaike.averaging.ensemble import Ensemble, Members, relative_weights, systematic_sample
from akaike.averaging.records import Coefficient, ModelCoefficient
from akaike.averaging.standardised import Standardiser
from akaike.averaging.tail_areas import Component, tail_limits
from akaike.boundary.candidates import Candidates
from akaike.boundary.estimates import ALIASED, Coefficients, holders
from akaike.families.links import LINKS
from akaike.formula.hierarchy import curves, needs
from akaike.formula.structure import Term
from akaike.ranking.records import Ranking

MOST_IN_AN_INTERVAL = 1024  # past this many models, the lighter ones are sampled
NO_ZERO = "no full average: a model without it does not take it to be zero"


class _Column(NamedTuple):
    """One coefficient, in those of some members that hold it."""

    name: str
    meaning: str
    term: Term | None
    models: Ints
    value: Floats
    variance: Floats
    df: Floats
    widening: Floats
    troubles: dict[str, Bools]  # where each reason to withhold it holds


def averaged_coefficients(
    candidates: Candidates,
    ranking: Ranking,
    ensemble: Ensemble,
    standardiser: Standardiser,
    confidence: float,
) -> tuple[Coefficient, ...]:
    found: dict[tuple[str, str], list[tuple[Members, _Column]]] = {}
    for members in ensemble.members:
        for column in _columns(members, standardiser):
            found.setdefault((column.name, column.meaning), []).append((members, column))
    pooled = _pooled_averages(ensemble, standardiser)
    held = {term.term for term in ranking.importance if term.models}
    terms = [term for term in candidates.terms if str(term) in held]
    for spec in {members.space: members.space.spec for members in ensemble.members}.values():
        terms += [
            t.of_part(part) for part, f in spec.parts.items() if part not in spec.varied for t in f.terms
        ]
    unlike = _difference(ensemble)
    meanings = Counter(name for name, _ in found)
    has_no_zero = any(meaning for _, meaning in found)
    rows, samples = [], {}
    for (name, meaning), parts in found.items():
        name += f" ({meaning})" * (meanings[name] > 1 and bool(meaning))
        troubles = [why for _, column in parts for why, where in column.troubles.items() if where.any()]
        higher = _higher_term(parts[0][1].term, terms, bool(standardiser))
        if reason := ("" if meaning else unlike) or higher or next(iter(troubles), ""):
            rows.append(Coefficient(name, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, reason))
            continue
        average, samples[len(rows)] = _average(name, parts, pooled.get(name))
        is_partial = has_no_zero and sum(len(column.models) for _, column in parts) < len(ensemble)
        rows.append(replace(average, full=np.nan, full_se=np.nan, note=NO_ZERO) if is_partial else average)
    for at, (lower, upper) in zip(samples, _limits(list(samples.values()), confidence), strict=True):
        full = rows[at].full
        rows[at] = replace(rows[at], lower=float(np.fmin(lower, full)), upper=float(np.fmax(upper, full)))
    return tuple(rows)


def own_coefficients(
    members: Members, names: Sequence[str], standardiser: Standardiser, confidence: float
) -> list[ModelCoefficient]:
    """Model by model."""
    rows: list[list[ModelCoefficient]] = [[] for _ in names]
    for column in _columns(members, standardiser):
        notes = np.select(list(column.troubles.values()), list(column.troubles), "")
        notes = np.broadcast_to(notes, column.value.shape)
        se = np.sqrt(column.variance)
        margin = se * column.widening * stdtrit(column.df, (1 + confidence) / 2)
        numbers = np.where(
            notes == "", [column.value, se, column.value - margin, column.value + margin], np.nan
        )
        for model, values, note in zip(column.models, numbers.T.tolist(), notes.tolist(), strict=True):
            rows[model].append(ModelCoefficient(names[model], column.name, *values, note))  # type: ignore[call-arg]
    return [row for own in rows for row in own]


def _columns(members: Members, standardiser: Standardiser) -> Iterator[_Column]:
    space, estimates = members.space, members.estimates
    for written in space.coefficients(estimates):
        part, unmapped = standardiser.apply(written, estimates)
        for j, (name, term) in enumerate(zip(part.names, part.terms, strict=True)):
            if not (models := np.flatnonzero(holders(space, estimates.included, term))).size:
                continue
            df, widening = _interval_rule(members, part, j)
            flags = {ALIASED: part.is_aliased[:, j], part.runaway_reason: part.is_runaway[:, j]} | unmapped(
                term
            )
            yield _Column(
                f"{part.part}: " * bool(part.part) + name,
                part.meaning,
                term,
                models,
                part.value[models, j],
                part.variance[models, j],
                df[models],
                widening[models],
                {why: where[models] if len(where) > 1 else where for why, where in flags.items()},
            )


def _interval_rule(members: Members, part: Coefficients, j: int) -> tuple[Floats, Floats]:
    term, (count, size) = part.terms[j], members.estimates.parameters.shape
    columns = term.columns if term else None
    if part.directions is None:
        return members.space.interval_rule(members.estimates, columns)
    gradient = np.zeros(size)
    gradient[part.place] = part.directions[j]
    df, widening = members.space.target_rule(
        members.estimates, columns, np.broadcast_to(gradient, (count, 1, size))
    )
    return df[:, 0], widening[:, 0]


def _average(
    name: str, parts: list[tuple[Members, _Column]], exact: tuple[float, float, float] | None
) -> tuple[Coefficient, Floats]:
    """Without limits. With it come the estimate, error, df and weight of the models that will set them."""
    pieces = (
        (m.weights[c.models], m.deltas[c.models], c.value, c.variance, c.df, c.widening) for m, c in parts
    )
    weights, deltas, value, variance, df, widening = map(np.concatenate, zip(*pieces, strict=True))
    (shares,) = relative_weights([deltas])
    shares /= shares.sum()
    mean = float(shares @ value)
    weight, mean, spread = exact or (
        float(weights.sum()),
        mean,
        float(shares @ (variance + (value - mean) ** 2)),
    )
    full, full_variance = weight * mean, weight * (spread + max(1 - weight, 0) * mean**2)
    index: Ints | slice = slice(None)
    if len(shares) > MOST_IN_AN_INTERVAL:
        index, shares = systematic_sample(shares, MOST_IN_AN_INTERVAL)
    sample = np.array([value[index], np.sqrt(variance[index]) * widening[index], df[index], shares])
    return Coefficient(name, full, full_variance**0.5, mean, spread**0.5, np.nan, np.nan), sample


def _limits(samples: list[Floats], confidence: float) -> Floats:
    """Of each coefficient, over the models that hold it. All are solved at once, padded with no weight."""
    if not samples:
        return np.zeros((0, 2))
    padded = np.empty((4, max(sample.shape[1] for sample in samples), len(samples)))
    for j, sample in enumerate(samples):
        padded[:3, :, j], padded[3, :, j] = sample[:3, :1], 0
        padded[:, : sample.shape[1], j] = sample
    component, start = Component(LINKS["identity"], *padded), padded[0, 0]
    return np.column_stack(tail_limits([component], start, start, confidence))


def _pooled_averages(ensemble: Ensemble, standardiser: Standardiser) -> dict[str, tuple[float, float, float]]:
    """Each coefficient's summed weight, conditional mean and conditional variance."""
    if ensemble.pooled is None or ensemble.summed_weights is None:
        return {}
    summed = dict(zip(ensemble.pooled.space.terms, ensemble.summed_weights.tolist(), strict=True))
    averages = {}
    for column in _columns(ensemble.pooled, standardiser):
        if weight := min(summed[column.term], 1.0) if column.term else 1.0:
            full, variance = float(column.value[0]), float(column.variance[0])
            averages[column.name] = (
                weight,
                full / weight,
                (variance + full**2) / weight - (full / weight) ** 2,
            )
    return averages


def _difference(ensemble: Ensemble) -> str:
    scales = [members.space.coefficient_scale for members in ensemble.members]
    reasons = dict.fromkeys(reason for scale in scales for reason in scale)
    return next((r for r in reasons if len({scale[r] for scale in scales if r in scale}) > 1), "")


def _higher_term(term: Term | None, others: list[Term], is_centred: bool) -> str:
    higher = [o for o in others if term and (curves(o, term) or (needs(o, term) and not is_centred))]
    return f"its meaning changes when {higher[0]} is in the model" if higher else ""
