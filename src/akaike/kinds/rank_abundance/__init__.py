"""Rank-abundance models of one community, as in vegan's `radfit`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from akaike.config import values
from akaike.config.kinds import Kind, Vocabulary
from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec, Use, Variable
from akaike.formula.structure import spelled

KEY = "rank_abundance"


class RankAbundance(Kind):
    name = KEY
    keys = {KEY: values.text}  # noqa: RUF012

    def claims(self, model: ModelSettings) -> bool:
        return KEY in model.options

    def stands_for_models(self, options: Mapping[str, Any]) -> str | None:
        return f"{spelled(options[KEY].strip('`'))} ~ 1" if KEY in options else None

    def parse(self, model: ModelSettings, words: Vocabulary) -> ModelSpec:
        if model.family not in (ModelSettings.family, "poisson") or model.link:
            raise AkaikeError(f"`{KEY}` fits counts with Poisson errors. Remove `family` and `link`.")
        if model.formula != self.stands_for_models(model.options):
            raise AkaikeError(f"`{KEY}` takes the place of `models`. Give it a dataset of its own.")
        return replace(super().parse(model, words), family="poisson")

    def variables(self, spec: ModelSpec) -> Iterator[Variable]:
        yield from (Variable(counts, "response", Use.NUMBERS) for counts in spec.formula.outcomes)


KIND = RankAbundance()
