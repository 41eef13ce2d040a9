"""Regressions: a family over named linear predictors, perhaps with random effects and smooths."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from akaike.config import values
from akaike.config.kinds import Kind, Vocabulary
from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec, Use, Variable
from akaike.formula.structure import Expression, Formula
from akaike.formula.syntax import is_operation, parse_tree

DISPERSION = "dispersion"
ZERO_PARTS = {"zero_inflation": "zero inflation", "hurdle": "hurdle"}  # by their config keys
PARTS = ZERO_PARTS | {DISPERSION: DISPERSION}
INTEGRATIONS = ("auto", "laplace", "quadrature")


@dataclass(frozen=True)
class Weighting:
    """The details of a model that has `weights`."""

    weights: Expression | None


def _varied_parts(given: object) -> tuple[str, ...]:
    choose = values.one_of({key: key for key in PARTS} | {part: key for key, part in PARTS.items()})
    return tuple(map(choose, values.texts(given)))


class Regression(Kind):
    name = "regression"
    keys = {  # noqa: RUF012
        **dict.fromkeys(PARTS, values.part_formula),
        "also_vary": _varied_parts,
        "weights": values.text,
        "integration": values.one_of({name: name for name in INTEGRATIONS}),
    }
    rival_keys = tuple(ZERO_PARTS)
    is_fallback = True

    def parse(self, model: ModelSettings, words: Vocabulary) -> ModelSpec:
        spec, parts, options = super().parse(model, words), {}, dict(model.options)
        weighting = None
        for key in [key for key in (*PARTS, "weights") if key in options]:
            try:
                if key in PARTS:
                    parts[PARTS[key]] = words.reader.part_formula(options.pop(key), spec.formula)
                else:
                    weighting = Weighting(_weights(options[key], words))
            except AkaikeError as error:
                raise AkaikeError(f"under `{key}`, {error}") from None
        varied = _varied(options.pop("also_vary", ()), parts, words.is_all_subsets)
        if parts.get(DISPERSION) == Formula(None):  # every family with a dispersion has that much
            del parts[DISPERSION]
        varied = tuple(part for part in varied if part in parts and parts[part].terms)
        return replace(spec, parts=parts, varied=varied, options=options, details=weighting)

    def variables(self, spec: ModelSpec) -> Iterator[Variable]:
        yield from super().variables(spec)
        if weights := weights_of(spec):
            yield Variable(weights, "weights", Use.NUMBERS)


def weights_of(spec: ModelSpec) -> Expression | None:
    return spec.details.weights if isinstance(spec.details, Weighting) else None


def _weights(text: str, words: Vocabulary) -> Expression:
    if text.startswith("var") and "(" in text and "~" in text:
        raise AkaikeError("nlme's variance functions are written as a formula: `dispersion: ~ habitat`.")
    tree = Expression("name", text) if text in words.headers else parse_tree(text)
    weights = words.reader.expression(tree.arguments[-1] if is_operation(tree, "~") else tree)
    if not weights.columns:
        raise AkaikeError("name a column, or an expression of columns such as 1 / se^2.")
    return weights


def _varied(keys: tuple[str, ...], parts: dict[str, Formula], is_all_subsets: bool) -> tuple[str, ...]:
    """A named model's terms are those of all its parts."""
    if keys and not is_all_subsets:
        raise AkaikeError("`also_vary` goes with `all_subsets`, not with named models. Remove it.")
    for key in keys:
        if PARTS[key] not in parts:
            raise AkaikeError(f"`also_vary` names {key}, which is not set. Add it, as in `{key}: ~ depth`.")
    return tuple(part for key, part in PARTS.items() if key in keys or not is_all_subsets)


KIND = Regression()
