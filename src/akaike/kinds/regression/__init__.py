"""Regressions: a family over named linear predictors, perhaps with random effects and smooths."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from akaike.config import values
from akaike.config.kinds import Kind, Vocabulary
from akaike.config.settings import ModelSettings
from akaike.config.shapes import named, takes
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


@takes(named({"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}))
def _cycle_ends(given: object) -> dict[str, tuple[float, float]]:
    found, example = {}, "{month: [0.5, 12.5]}"
    for name, listed in values.mapping(given, example).items():
        items = () if isinstance(listed, Mapping) else values.items_of(listed)
        ends = tuple(values.number(end, -1e100, 1e100, f"numbers, as in {example}") for end in items)
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise AkaikeError(f"takes the two ends of a cycle, the smaller first, as in {example}.")
        found[name] = ends
    return found


class Regression(Kind):
    name = "regression"
    keys = {  # noqa: RUF012
        **dict.fromkeys(PARTS, values.part_formula),
        "also_vary": _varied_parts,
        "weights": values.text,
        "knots": _cycle_ends,
        "integration": values.one_of({name: name for name in INTEGRATIONS}),
    }
    rival_keys = tuple(ZERO_PARTS)
    is_fallback = True

    def slow_libraries(self, model: ModelSettings) -> tuple[str, ...]:
        is_refitted = "|" not in model.formula or model.family in ("gaussian", "lognormal")
        return ("statsmodels.genmod.generalized_linear_model",) if is_refitted else ()

    def parse(self, model: ModelSettings, words: Vocabulary) -> ModelSpec:
        spec, parts, options = super().parse(model, words), {}, dict(model.options)
        weighting = None
        for key in [key for key in (*PARTS, "weights", "knots") if key in options]:
            try:
                if key in PARTS:
                    parts[PARTS[key]] = words.reader.part_formula(options.pop(key), spec.formula)
                elif key == "knots":
                    options[key] = {str(_expression(x, words)): ends for x, ends in options[key].items()}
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


def _expression(text: str, words: Vocabulary) -> Expression:
    tree = Expression("name", text) if text in words.headers else parse_tree(text)
    return words.reader.expression(tree.arguments[-1] if is_operation(tree, "~") else tree)


def _weights(text: str, words: Vocabulary) -> Expression:
    if text.startswith("var") and "(" in text and "~" in text:
        raise AkaikeError("nlme's variance functions are written as a formula: `dispersion: ~ habitat`.")
    weights = _expression(text, words)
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
