"""Signs that the family, the variance or the shape of a curve is wrong, and what might put each right."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy

from akaike.arrays import Floats
from akaike.boundary.model import Diagnosable
from akaike.boundary.predictors import Predictor, predictors_of
from akaike.formula.hierarchy import is_smooth
from akaike.formula.smooths import Smooth
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Expression, Term
from akaike.formula.syntax import walk
from akaike.frame.variables import numbers
from akaike.repairs.records import Problem
from akaike.repairs.remedies import UNTESTED, Remedy, Sign

NOTABLE_SHARE = 0.005  # with many rows, a departure can be certain and yet too small to matter
NOTABLY_TIGHT = 0.75  # Pearson's chi-square over its df
LARGEST_TYPICAL_COUNT = 20
FEW_LEVELS, ROWS_FOR_A_VARIANCE = 8, 10  # with more levels and fewer rows, each level's variance is a guess
TRANSFORMS = ("log", "log10", "log2", "log1p", "sqrt", "asin", "qlogis")


def scatter_signs(model: Diagnosable, specs: Sequence[ModelSpec], is_quasi: bool) -> Iterator[Sign]:
    """`specs` are the candidates. A quasi criterion has its own answer to the scatter."""
    residuals, predictors = model.pearson[0], predictors_of([model.spec], model.space.table)
    for offset in model.spec.formula.offsets if model.link == "log" else ():
        if offset.kind == "name" and numbers(offset, model.space.table, model.space.table).min() > 0:
            problem = Problem("offset", f"{offset} is an offset without its logarithm", offset.columns)
            yield Sign(problem, UNTESTED, [Remedy(logged_offset=offset)])
    # Counts taken for measurements seem to curve, when all that they lack is a log link.
    for predictor in () if looks_like_counts(model) else predictors:
        if remedies := curves_for(predictor, specs):
            problem = Problem("curve", f"a missed curve in {predictor.name}", (predictor.name,))
            yield Sign(problem, _notable(*trend(residuals, predictor.settings, 3)), remedies)
    if is_quasi or model.space.response.is_binary:
        return
    if model.family.kind == "discrete":
        yield from _count_signs(model)
    if not model.family.shapes:
        return
    sizes, families = np.abs(residuals), other_families(model)
    for predictor in predictors:
        p_value = _notable(*trend(sizes, predictor.settings, None if predictor.is_categorical else 1))
        problem = Problem("variance", f"variance differs with {predictor.name}", (predictor.name,))
        levels = len(np.unique(predictor.settings)) if predictor.is_categorical else 1
        is_estimable = levels <= max(FEW_LEVELS, len(residuals) / ROWS_FOR_A_VARIANCE)
        yield Sign(problem, p_value, [Remedy(dispersion=plain_term(predictor))] * is_estimable + families)
    if np.ptp(model.fixed_eta) > 0:
        p_value = _notable(*trend(sizes, model.fixed_eta[0], 1))
        yield Sign(Problem("variance", "variance differs with the mean"), p_value, families)


def _count_signs(model: Diagnosable) -> Iterator[Sign]:
    dispersion = model.dispersion(is_needed=False)
    if dispersion.ratio > 1:
        yield Sign(Problem("dispersion", "too much dispersion"), dispersion.p_value, other_families(model))
    elif model.family.is_count and dispersion.ratio < NOTABLY_TIGHT:
        dispersion = model.dispersion()
        yield Sign(
            Problem("dispersion", "too little dispersion"),
            1 - dispersion.p_value,
            underdispersion_remedies(model),
        )
    excess, p_value = excess_zeros(model)
    problem = Problem("zeros", f"too {'many' if excess > 0 else 'few'} zeros")
    yield Sign(problem, p_value, zero_remedies(model, excess > 0))


def excess_zeros(model: Diagnosable) -> tuple[float, float]:
    """How many more there are than expected, and the one-sided p-value."""
    expected, variance = model.expected_zeros()
    excess = np.count_nonzero(model.space.response.y == 0) - expected
    return float(excess), float(scipy.special.ndtr(-max(abs(excess) - 0.5, 0) / np.sqrt(variance + 0.1)))


def zero_remedies(model: Diagnosable, are_too_many: bool) -> list[Remedy]:
    if not model.family.is_count:
        return other_families(model)
    if model.space.response.y.min() > 0:
        return _families(["truncated_poisson", "truncated_negbin", "compois"])
    keys = [key for key in ("zero_inflation", "hurdle") if key.replace("_", " ") not in model.spec.parts]
    parts = [Remedy(keys={key: "~ 1"}) for key in keys if are_too_many or key == "hurdle"]
    return parts + (other_families(model) if are_too_many else underdispersion_remedies(model))


def other_families(model: Diagnosable) -> list[Remedy]:
    """Those with the same kind of likelihood that could have made the response."""
    response, family = model.space.response, model.family
    if response.trials is not None:
        names = ["betabinomial"]
    elif family.is_count:
        names = ["truncated_negbin"] if family.name.startswith("truncated") else ["negbin", "negbin1"]
    elif family.name == "tweedie":
        return [Remedy(family=name, keys={"hurdle": "~ 1"}) for name in ("gamma", "lognormal")] * bool(
            response.y.min() == 0
        )
    elif "hurdle" in model.spec.parts or "zero inflation" in model.spec.parts:
        names = ["gamma", "lognormal"]
    elif family.kind != "continuous" or response.y.min() <= 0:
        names = []
    elif is_transformed(model.spec):
        names = ["gaussian"]  # the others would transform it a second time
    else:
        names = ["beta"] * bool(response.y.max() < 1) + ["gamma", "lognormal", "gaussian"]
    return _families([name for name in names if name != family.name])


def looks_like_counts(model: Diagnosable) -> bool:
    """Small whole numbers that the default family takes for measurements."""
    y = model.space.response.y
    is_small = 0 <= y.min() <= 1 and np.median(y) < LARGEST_TYPICAL_COUNT
    return bool(model.family.name == "gaussian" and is_small and np.all(y == np.round(y)))


def is_transformed(spec: ModelSpec) -> bool:
    steps = (step for side in spec.formula.outcomes for step in walk(side))
    return any(step.kind == "call" and step.text in TRANSFORMS for step in steps)


def underdispersion_remedies(model: Diagnosable) -> list[Remedy]:
    is_truncated = model.family.name.startswith("truncated")
    return _families(["truncated_compois" if is_truncated else "compois"]) if model.family.is_count else []


def _families(names: list[str]) -> list[Remedy]:
    return [Remedy(family=name) for name in names]


def curves_for(predictor: Predictor, specs: Sequence[ModelSpec]) -> list[Remedy]:
    """A quadratic, and a smooth, for a number that the candidates hold only as a line."""
    terms = {term for spec in specs for term in spec.formula.terms if predictor.name in term.columns}
    lines = [term for term in terms if len(term.variables) == 1]
    if predictor.is_categorical or len(lines) != 1 or len(np.unique(predictor.settings)) < 4:
        return []
    (line,) = lines
    (x,) = line.variables
    if is_smooth(line) or x.calls("poly") or x.calls("I"):
        return []
    square = Expression("call", "I", (Expression("operator", "^", (x, Expression("number", "2"))),))
    remedies = [Remedy(terms=(Term((square,)),), in_place_of=(line,))]
    if len(terms) == 1:  # an interaction needs the line
        subject = x.arguments[0] if x.calls("scale") else x
        remedies.append(Remedy(terms=(Smooth.plain("s", subject).term,), in_place_of=(line,)))
    return remedies


def plain_term(predictor: Predictor) -> Term:
    name = Expression("name", predictor.name)
    is_coded = predictor.is_categorical and predictor.column.kind != "factor"
    return Term((Expression("call", "factor", (name,)) if is_coded else name,))


def _notable(p_value: float, share: float) -> float:
    return p_value if share >= NOTABLE_SHARE else 1.0


def trend(values: Floats, against: Floats, degree: int | None) -> tuple[float, float]:
    """The p-value, and the share of variance, of a polynomial in the ranks or of the means by level."""
    _, codes, sizes = np.unique(against, return_inverse=True, return_counts=True)
    values = values - values.mean()
    if degree is None or len(sizes) <= degree + 1:
        explained, df = np.sum(np.bincount(codes, values) ** 2 / sizes), len(sizes) - 1
    else:
        ranks = (np.cumsum(sizes) - 0.5 * sizes)[codes] / len(values) - 0.5
        explained, df = np.sum((values @ np.linalg.qr(np.vander(ranks, degree + 1))[0]) ** 2), degree
    share = float(explained / (values @ values))
    return (float(scipy.special.chdtrc(df, share * (len(values) - 1))) if df else 1.0), share
