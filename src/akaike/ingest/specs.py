"""Parses a dataset's formulas and constraints against its columns."""

from collections import defaultdict
from collections.abc import Sequence

from akaike.config.files import MAX_DATA_BYTES, as_utf8, located, read_bytes
from akaike.config.kinds import kind_of
from akaike.config.problems import Problems, shown
from akaike.config.settings import Settings
from akaike.errors import listed, suggestion
from akaike.formula.reader import FormulaReader
from akaike.formula.scope import Scope
from akaike.formula.spec import Constraints, ModelSpec
from akaike.formula.structure import Term, spelled
from akaike.ingest.names import PLACEHOLDER, Names

_MOST_UNKNOWN = 20


class SpecReader:
    """Notes each problem and carries on, so that all are reported at once.

    Without `names`, as when the data cannot be read, it checks the formulas alone.
    """

    def __init__(
        self, settings: Settings, names: Names | None, response: str | None, problems: Problems
    ) -> None:
        self.settings, self.names, self.response, self.problems = settings, names, response, problems
        scope = Scope(self.resolve, frozenset(self.headers))
        self.reader = FormulaReader(scope, names.others if names else lambda _: ["first", "second"])
        self.unknown: dict[str, list[str]] = defaultdict(list)  # each name, and where it was typed
        self.place = ""
        self.texts: dict[str, str] = {}  # of the files that the models name

    def read(self) -> tuple[tuple[ModelSpec, ...], Constraints | None]:
        specs = []
        for model in self.settings.models:
            self.place = "all_subsets" if self.settings.is_all_subsets else f"model {shown(model.name)}"
            with self.problems.gathered(f"In {self.place}: "):
                specs.append(kind_of(model).parse(model, self))
        if self.settings.tree and self.names and not self.problems.found:
            with self.problems.gathered("In `tree`: "):
                self.file_text(self.settings.tree)
        is_constrained = self.settings.is_all_subsets and specs and self.names and not self.unknown
        constraints = self._constraints(specs[0]) if is_constrained else None
        for name, places in list(self.unknown.items())[:_MOST_UNKNOWN]:
            assert self.names is not None
            self.problems.add(f"In {listed(dict.fromkeys(places))}: {self.names.table.not_found(name)}")
        return tuple(specs), constraints

    @property
    def headers(self) -> Sequence[str]:
        return self.names.headers if self.names else ()

    @property
    def is_all_subsets(self) -> bool:
        return self.settings.is_all_subsets

    def file_text(self, path: str) -> str:
        if path in self.texts:
            return self.texts[path]
        content = read_bytes(located(path, self.settings), path, MAX_DATA_BYTES)
        self.texts[path] = as_utf8(content, path)[0].decode("utf-8-sig")
        return self.texts[path]

    def _constraints(self, spec: ModelSpec) -> Constraints:
        settings = self.settings
        keep = self._terms("keep", settings.keep, spec)
        exclusive = tuple(self._terms("exclusive", group, spec) for group in settings.exclusive)
        if settings.max_terms is not None and settings.max_terms < len(keep):
            self.problems.add(f"`max_terms` counts the kept terms, so it must be at least {len(keep)}.")
        for group in exclusive:
            if len(both := [term for term in group if term in keep]) > 1:
                self.problems.add(f"`keep` has {listed(both)}, but `exclusive` allows one. Keep only one.")
        return Constraints(keep, settings.max_terms, exclusive)

    def _terms(self, key: str, texts: tuple[str, ...], spec: ModelSpec) -> tuple[Term, ...]:
        self.place = f"`{key}`"
        found: list[Term] = []
        for text in texts:
            part = next((part for part in spec.varied if text.startswith(f"{part}: ")), "")
            bare = text.removeprefix(f"{part}: " * bool(part)).strip()
            with self.problems.gathered(f"In {self.place}: "):
                terms = self.reader.terms(spelled(bare) if bare in self.headers else bare)
                found += [term.of_part(part) for term in terms]
        known = set(spec.terms)
        for term in [term for term in found if term not in known][:_MOST_UNKNOWN]:
            if self.unknown.keys().isdisjoint(term.columns):
                advice = suggestion(str(term), map(str, spec.terms)) if spec.terms else "Remove it."
                self.problems.add(f"In {self.place}: {term} is not a term of all_subsets. {advice}")
        return tuple(dict.fromkeys(found))

    def resolve(self, name: str) -> str:
        if name == PLACEHOLDER and self.response is not None:
            name = self.response
        if self.names is None:
            return name
        if self.names.has(name):
            return self.names.resolve(name)
        self.unknown[name].append(self.place)
        return name
