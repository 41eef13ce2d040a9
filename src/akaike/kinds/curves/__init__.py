"""Nonlinear curves, from the catalogue or of the user's own. A curve is the mean itself, with no link."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from sys import float_info

from akaike.config import values
from akaike.config.kinds import Kind, Vocabulary
from akaike.config.problems import shown
from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec, Use, Variable
from akaike.formula.structure import PLAIN_NAME, spelled
from akaike.kinds.curves.catalogue import CATALOGUE
from akaike.kinds.curves.definition import parse_curve


def _parameters(value: object) -> dict[str, str]:
    """Each name with its formula. A list may mix bare names with ones that have a formula."""
    found: dict[str, object] = {}
    for item in [value] if isinstance(value, Mapping) else values.items_of(value):
        is_named = isinstance(item, Mapping)
        found |= values.mapping(item, "{Linf: ~ sex}") if is_named else {values.text(item): None}
    for name in found:
        if not re.fullmatch(PLAIN_NAME, name):
            raise AkaikeError(f"takes names, as in [top, half] or {{top: ~ sex}}, not {shown(name)}.")
    return {name: "~ 1" if values.is_unset(text) else values.text(text) for name, text in found.items()}


def _start(value: object) -> dict[str, float]:
    return {
        name: values.number(item, -float_info.max, float_info.max, f"one number for {name}")
        for name, item in values.mapping(value, "{top: 200}").items()
    }


class Curves(Kind):
    name = "curves"
    keys = {  # noqa: RUF012
        "curve": values.one_of({name: name for name in CATALOGUE}),
        "parameters": _parameters,
        "start": _start,
        "weights": values.text,
    }

    def claims(self, model: ModelSettings) -> bool:
        """As in R's `nls`, `start` is enough to name a formula's parameters."""
        is_started = not set(re.findall(PLAIN_NAME, model.formula)).isdisjoint(model.options.get("start", ()))
        return is_started or "curve" in model.options or "parameters" in model.options

    def parse(self, model: ModelSettings, words: Vocabulary) -> ModelSpec:
        spec = parse_curve(model, words.reader)
        if "weights" not in model.options:
            return spec
        text = model.options["weights"]
        weights = words.reader.expression(spelled(text) if text in words.headers else text.lstrip("~"))
        if not weights.columns:
            raise AkaikeError("`weights` must name a column, or an expression of columns such as 1 / se^2.")
        return replace(spec, details=replace(spec.details, weights=weights))

    def variables(self, spec: ModelSpec) -> Iterator[Variable]:
        yield from super().variables(spec)
        yield from (Variable(piece, "predictor", Use.NUMBERS) for piece in spec.details.inputs)
        if spec.details.weights:
            yield Variable(spec.details.weights, "weights", Use.NUMBERS)


KIND = Curves()
