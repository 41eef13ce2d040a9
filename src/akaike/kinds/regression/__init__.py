"""Regressions: a family over linear predictors, perhaps with random effects, smooths and a zero part."""

from dataclasses import replace

from akaike.config import values
from akaike.config.kinds import Kind, Vocabulary
from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec

ZERO_PARTS = {"zero_inflation": "zero inflation", "hurdle": "hurdle"}  # by their config keys


class Regression(Kind):
    name = "regression"
    keys = dict.fromkeys(ZERO_PARTS, values.part_formula)
    rival_keys = tuple(ZERO_PARTS)
    is_fallback = True

    def parse(self, model: ModelSettings, words: Vocabulary) -> ModelSpec:
        spec, parts, options = super().parse(model, words), {}, dict(model.options)
        for key, part in ZERO_PARTS.items():
            if key in options:
                try:
                    parts[part] = words.reader.part_formula(options.pop(key), spec.formula)
                except AkaikeError as error:
                    raise AkaikeError(f"under `{key}`, {error}") from None
        return replace(spec, parts=parts, options=options)


KIND = Regression()
