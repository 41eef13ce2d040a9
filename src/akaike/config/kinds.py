"""The registry of kinds of model, and what each says of itself before any data is read.

A kind is a folder of `akaike/kinds/`. Its entry is the `KIND` in its `__init__.py`, which loads no NumPy.
"""

import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, Protocol

from akaike.config.settings import ModelSettings
from akaike.config.values import Readers
from akaike.formula.reader import FormulaReader
from akaike.formula.refusals import refuse_risk_sets
from akaike.formula.spec import ModelSpec, Variable, formula_variables
from akaike.locations import PACKAGE


class Vocabulary(Protocol):
    """What a kind may consult while it parses a model."""

    reader: FormulaReader

    @property
    def headers(self) -> Sequence[str]:
        """The data's columns, or none if they cannot be read."""

    @property
    def is_all_subsets(self) -> bool: ...

    def resolve(self, name: str) -> str:
        """The dataset's one name for a column. An unknown one is reported later, with all the others."""

    def file_text(self, path: str) -> str:
        """The content of a file that one of the kind's `file_keys` names."""


class Kind:
    name: str  # its folder
    keys: Readers  # a dataset sets these for all its models, and a named model for itself
    file_keys: tuple[str, ...] = ()  # those that name a file, whose content the results depend on
    rival_keys: tuple[str, ...] = ()  # a model takes one of these, and its own displaces the dataset's
    side_parts: tuple[str, ...] = ()  # parts whose own predictors the rows to predict may lack
    families: tuple[str, ...] = ()  # those that it alone fits
    is_fallback = False  # takes whatever no other kind claims

    def claims(self, model: ModelSettings) -> bool:
        return model.family in self.families

    def slow_libraries(self, model: ModelSettings) -> tuple[str, ...]:
        """Modules that its checks are likely to import, which a run can load while Snakemake starts."""
        return ()

    def stands_for_models(self, options: Mapping[str, Any]) -> str | None:
        """Where one of its keys takes the place of `models`, a formula that names the columns it reads."""
        return None

    def parse(self, model: ModelSettings, words: Vocabulary) -> ModelSpec:
        formula = words.reader.formula(model.formula)
        refuse_risk_sets(formula)
        return ModelSpec(model.name, self.name, formula, model.family, model.link, options=model.options)

    def variables(self, spec: ModelSpec) -> Iterator[Variable]:
        """All that it reads of the data. A row that lacks any of them is lost."""
        for formula in spec.formulas:
            yield from formula_variables(formula)

    def own_columns(self, spec: ModelSpec, table: Any) -> tuple[dict[str, Any], list[str]]:
        """Columns to add to the `frame.Table` before incomplete rows go, and notes on the rows so lost."""
        return {}, []


@cache
def kinds() -> dict[str, Kind]:
    folders = sorted(module.name for module in pkgutil.iter_modules([str(PACKAGE / "kinds")]))
    found: list[Kind] = [import_module(f"akaike.kinds.{folder}").KIND for folder in folders]
    return {kind.name: kind for kind in sorted(found, key=lambda kind: kind.is_fallback)}


def kind_of(model: ModelSettings) -> Kind:
    return next(kind for kind in kinds().values() if kind.is_fallback or kind.claims(model))


def kind_keys() -> Readers:
    return {key: reader for kind in kinds().values() for key, reader in kind.keys.items()}
