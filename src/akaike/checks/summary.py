"""One model's parameters, and how much it explains."""

from collections.abc import Iterator

import numpy as np

from akaike.boundary.estimates import ALIASED, SEPARATED, Estimable, holders
from akaike.boundary.model import FittedModel, Parameter
from akaike.checks.records import Check, ModelSummary
from akaike.checks.subject import Subject

LITTLE_EXPLAINED = 0.1


def summarise(subject: Subject, row: int) -> ModelSummary:
    model, ranking = subject.model(row) if row else subject.best, subject.ranking
    spec = subject.spec(row)
    k_parts = model.k_parts() | ({"c-hat": 1.0} if ranking.is_quasi else {})
    return ModelSummary(
        name=spec.name,
        formula=str(spec),
        family=spec.family,
        link=model.link,
        parts=tuple(spec.parts),
        fit_measures=model.fit_measures(),
        k_parts={name: count for name, count in k_parts.items() if count > 1e-9},
        parameters=(*_coefficients(model, ranking.quasi_c_hat), *model.other_parameters()),
        variance_components=model.variance_components(),
    )


def absolute_fit(best: ModelSummary, has_predictors: bool) -> Check:
    value = next(iter(best.fit_measures.values()))
    measures = " and ".join(f"{name} is {size:.2f}" for name, size in best.fit_measures.items())
    if value >= LITTLE_EXPLAINED:
        return Check("absolute fit", "pass", value, f"The best model's {measures}.")
    message = (
        f"The best model's {measures}. A ranking only finds the least wrong model of the set, and this "
        + ("one's predictors explain little." if has_predictors else "one has no predictors.")
    )
    return Check("absolute fit", "note", value, message)


def _coefficients(model: FittedModel, c_hat: float | None) -> Iterator[Parameter]:
    space = model.space
    if not isinstance(space, Estimable):
        return
    for part in space.coefficients(space.estimates(model.included, model.fit, c_hat)):
        for j, (name, term) in enumerate(zip(part.names, part.terms, strict=True)):
            if holders(space, model.included, term)[0]:
                note = ALIASED if part.is_aliased[0, j] else SEPARATED if part.is_runaway[0, j] else ""
                estimate, se = (np.nan, np.nan) if note else (part.value[0, j], part.variance[0, j] ** 0.5)
                yield Parameter(part.part, name, float(estimate), float(se), note)
