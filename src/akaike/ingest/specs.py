"""Parses a dataset's formulas against its header."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from akaike.config.problems import Problems, shown
from akaike.config.settings import ModelSettings, Settings
from akaike.errors import AkaikeError, listed, suggestion
from akaike.formula.reader import FormulaReader
from akaike.formula.structure import Expression, Formula, Term
from akaike.formula.syntax import parse_tree, walk
from akaike.ingest.columns.kinds import Use
from akaike.ingest.records import Constraints, ModelSpec
from akaike.ingest.sources.sheet import Sheet, Stack

PLACEHOLDER = "response"

_ROW_NAMES = re.compile(r"|Unnamed: \d+|\.\.\.\d+|__index_level_\d+__")
_ROW_NUMBERS = ("X", "index", "rownames")  # what R and pandas call row names that they read back
_SAMPLE = 100


@dataclass(frozen=True)
class Variable:
    expression: Expression
    role: str  # response, predictor, offset or group


def variables(specs: tuple[ModelSpec, ...]) -> list[Variable]:
    formulas: list[Formula] = [formula for spec in specs for formula in (spec.formula, spec.zero) if formula]
    roles = {"response": "outcomes", "predictor": "predictors", "offset": "offsets", "group": "groups"}
    found = (
        Variable(expression, role)
        for role, field in roles.items()
        for formula in formulas
        for expression in getattr(formula, field)
    )
    return list(dict.fromkeys(found))


def column_uses(used: list[Variable]) -> dict[str, Use]:
    uses: dict[str, Use] = {}
    for variable in used:
        for name, use in _uses(variable):
            uses[name] = uses.get(name, use) | use
    return uses


def _uses(variable: Variable) -> Iterator[tuple[str, Use]]:
    expression = variable.expression
    if variable.role == "group" or expression.calls("factor"):
        yield expression.columns[0], Use.LEVELS
    elif expression.kind == "name":
        yield expression.text, Use.NUMBERS if variable.role == "offset" else Use.AS_IT_IS
    else:
        for node in walk(expression):
            use = Use.LEVELS if node.arguments and node.arguments[-1].kind == "text" else Use.NUMBERS
            yield from ((side.text, use) for side in node.arguments if side.kind == "name")


def typed_names(settings: Settings) -> set[str]:
    """The names in the formulas, which show where a file's header is."""
    names = {*settings.responses, *filter(None, [settings.by])}
    for text in {model.formula for model in settings.models}:
        with suppress(AkaikeError):
            names.update(node.text for node in walk(parse_tree(text)) if node.kind == "name")
    if settings.responses and PLACEHOLDER not in names:
        raise AkaikeError(
            f"With `responses`, write the word {PLACEHOLDER} in the formulas, as in {PLACEHOLDER} ~ a + b."
        )
    return names - {PLACEHOLDER} if settings.responses else names


class Names:
    """Gives each column one name throughout a dataset: the first that the user typed for it."""

    def __init__(self, stack: Stack, settings: Settings) -> None:
        self.stack = stack
        self.sheet = stack.sheets[0]
        self.chosen: dict[int, str] = {}
        fanned_out = [*settings.responses, *filter(None, [settings.by])]
        self.reserved = {index for name in fanned_out for index in self.sheet.header.find(name)}

    def resolve(self, name: str) -> str:
        return self.chosen.setdefault(self.sheet.index(name), name)

    def others(self, taken: set[str]) -> Iterator[str]:
        """What `.` stands for."""
        left_out = self.reserved | {index for name in taken for index in self.sheet.header.find(name)}
        for index, name in enumerate(self.sheet.header.names):
            if index not in left_out and not _is_row_names(self.sheet, index) and not self._is_empty(name):
                yield self.resolve(name)

    def _is_empty(self, name: str) -> bool:
        columns = (sheet.cells(index) for sheet in self.stack.sheets for index in sheet.header.find(name))
        first_row = np.zeros(1, dtype=np.intp)
        return all(cells.take(first_row).are_empty().all() and cells.are_empty().all() for cells in columns)


def _is_row_names(sheet: Sheet, index: int) -> bool:
    name = sheet.header.names[index]
    if index == 0 and name in _ROW_NUMBERS:
        count = min(len(sheet.lines), _SAMPLE)
        first = sheet.cells(0).take(np.arange(count)).as_texts()
        texts = [first.texts[code] for code in first.codes.tolist()]
        return any(texts == [str(row + start) for row in range(count)] for start in (0, 1))
    return bool(_ROW_NAMES.fullmatch(name))


class SpecReader:
    """Notes each problem and carries on, so that all are reported at once."""

    def __init__(
        self, settings: Settings, names: Names | None, response: str | None, problems: Problems
    ) -> None:
        self.settings, self.names, self.response, self.problems = settings, names, response, problems
        self.reader = FormulaReader(self._resolve, names.others if names else lambda _: ["first", "second"])

    def specs(self) -> tuple[ModelSpec, ...]:
        found = []
        for model in self.settings.models:
            with self.problems.gathered():
                found.append(self._spec(model))
        return tuple(found)

    def constraints(self, formula: Formula) -> Constraints:
        settings = self.settings
        keep = self._terms("keep", settings.keep, formula)
        exclusive = tuple(self._terms("exclusive", group, formula) for group in settings.exclusive)
        if settings.max_terms is not None and settings.max_terms < len(keep):
            self.problems.add(f"`max_terms` counts the kept terms, so it must be at least {len(keep)}.")
        for group in exclusive:
            if len(both := [term for term in group if term in keep]) > 1:
                self.problems.add(
                    f"{listed(both)} are kept, but `exclusive` allows one. Take one out of `keep`."
                )
        return Constraints(keep, settings.max_terms, exclusive)

    def _spec(self, model: ModelSettings) -> ModelSpec:
        where = "all_subsets" if self.settings.is_all_subsets else f"model {shown(model.name)}"
        zero = model.hurdle or model.zero_inflation
        try:
            formula = self.reader.formula(model.formula)
            where = f"the zero part of {where}"
            zero_formula = self.reader.zero_formula(zero, formula) if zero else None
        except AkaikeError as error:
            raise AkaikeError(f"In {where}: {error}") from None
        return ModelSpec(model.name, formula, model.family, model.link, zero_formula, bool(model.hurdle))

    def _resolve(self, name: str) -> str:
        if name == PLACEHOLDER and self.response is not None:
            name = self.response
        with self.problems.gathered():
            return self.names.resolve(name) if self.names else name
        return name

    def _terms(self, key: str, texts: tuple[str, ...], formula: Formula) -> tuple[Term, ...]:
        found: list[Term] = []
        for text in texts:
            with self.problems.gathered(f"In `{key}`: "):
                is_column = self.names and "`" not in text and text in self.names.sheet.header.names
                terms = (
                    [Term((Expression("name", self._resolve(text)),))]
                    if is_column
                    else self.reader.terms(text)
                )
                for term in terms:
                    if term not in formula.terms:
                        advice = suggestion(str(term), map(str, formula.terms)) if formula.terms else ""
                        raise AkaikeError(f"{term} is not a term of the all_subsets formula. {advice}")
                found.extend(terms)
        return tuple(dict.fromkeys(found))
