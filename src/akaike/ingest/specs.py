"""Parses a dataset's formulas and constraints against its columns."""

from collections import defaultdict

from akaike.config.problems import Problems, shown
from akaike.config.settings import ModelSettings, Settings
from akaike.errors import AkaikeError, listed, suggestion
from akaike.formula.reader import FormulaReader
from akaike.formula.structure import Formula, Term, spelled
from akaike.ingest.names import PLACEHOLDER, Names
from akaike.ingest.records import Constraints, ModelSpec

_MOST_UNKNOWN = 20


class SpecReader:
    """Notes each problem and carries on, so that all are reported at once.

    Without `names`, as when the data cannot be read, it checks the formulas alone.
    """

    def __init__(
        self, settings: Settings, names: Names | None, response: str | None, problems: Problems
    ) -> None:
        self.settings, self.names, self.response, self.problems = settings, names, response, problems
        self.reader = FormulaReader(self._resolve, names.others if names else lambda _: ["first", "second"])
        self.unknown: dict[str, list[str]] = defaultdict(list)  # each name, and where it was typed
        self.place = ""

    def read(self) -> tuple[tuple[ModelSpec, ...], Constraints | None]:
        specs = []
        for model in self.settings.models:
            self.place = "all_subsets" if self.settings.is_all_subsets else f"model {shown(model.name)}"
            with self.problems.gathered(f"In {self.place}: "):
                specs.append(self._spec(model))
        is_constrained = self.settings.is_all_subsets and specs and self.names and not self.unknown
        constraints = self._constraints(specs[0].formula) if is_constrained else None
        for name, places in list(self.unknown.items())[:_MOST_UNKNOWN]:
            assert self.names is not None
            self.problems.add(f"In {listed(dict.fromkeys(places))}: {self.names.sheet.not_found(name)}")
        return tuple(specs), constraints

    def _spec(self, model: ModelSettings) -> ModelSpec:
        formula = self.reader.formula(model.formula)
        zero = model.hurdle or model.zero_inflation
        try:
            zero_formula = self.reader.zero_formula(zero, formula) if zero else None
        except AkaikeError as error:
            raise AkaikeError(f"under `{'hurdle' if model.hurdle else 'zero_inflation'}`, {error}") from None
        return ModelSpec(model.name, formula, model.family, model.link, zero_formula, bool(model.hurdle))

    def _constraints(self, formula: Formula) -> Constraints:
        settings = self.settings
        keep = self._terms("keep", settings.keep, formula)
        exclusive = tuple(self._terms("exclusive", group, formula) for group in settings.exclusive)
        if settings.max_terms is not None and settings.max_terms < len(keep):
            self.problems.add(f"`max_terms` counts the kept terms, so it must be at least {len(keep)}.")
        for group in exclusive:
            if len(both := [term for term in group if term in keep]) > 1:
                self.problems.add(f"`keep` has {listed(both)}, but `exclusive` allows one. Keep only one.")
        return Constraints(keep, settings.max_terms, exclusive)

    def _terms(self, key: str, texts: tuple[str, ...], formula: Formula) -> tuple[Term, ...]:
        self.place = f"`{key}`"
        found: list[Term] = []
        for text in texts:
            is_column = self.names and text in self.names.sheet.header.names
            with self.problems.gathered(f"In {self.place}: "):
                found += self.reader.terms(spelled(text) if is_column else text)
        known = set(formula.terms)
        for term in [term for term in found if term not in known][:_MOST_UNKNOWN]:
            if self.unknown.keys().isdisjoint(term.columns):
                advice = suggestion(str(term), map(str, formula.terms)) if formula.terms else "Remove it."
                self.problems.add(f"In {self.place}: {term} is not a term of all_subsets. {advice}")
        return tuple(dict.fromkeys(found))

    def _resolve(self, name: str) -> str:
        if name == PLACEHOLDER and self.response is not None:
            name = self.response
        if self.names is None:
            return name
        if len(self.names.sheet.header.find(name)) == 1:
            return self.names.resolve(name)
        self.unknown[name].append(self.place)
        return name
