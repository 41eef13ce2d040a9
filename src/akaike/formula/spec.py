"""A model whose formulas are parsed, with `.` expanded and every name matched to a column."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any

from akaike.formula.smooths import inputs_of, smooth_of
from akaike.formula.structure import Expression, Formula, Term


class Use(Flag):
    """What a model does with a column."""

    AS_IT_IS = auto()
    RESPONSE = auto()  # numbers if it can be, or else a factor
    NUMBERS = auto()
    LEVELS = auto()
    TEXT = auto()  # labels, exactly as typed


@dataclass(frozen=True)
class Variable:
    expression: Expression
    role: str  # response, predictor, offset, group, or a kind's own word, such as weights
    use: Use  # of the column, if the expression is a bare name
    is_optional: bool = False  # a missing cell costs no row


@dataclass(frozen=True)
class ModelSpec:
    name: str
    kind: str  # its folder in `kinds/`
    formula: Formula
    family: str
    link: str | None = None
    parts: dict[str, Formula] = field(default_factory=dict)  # further predictors, such as "detection"
    varied: tuple[str, ...] = ()  # the parts whose terms count among `terms`
    options: dict[str, Any] = field(default_factory=dict)  # the config's other keys for it, as typed
    details: Any = None  # the kind's own frozen record, which the cache can store
    wording: str = ""  # how it is shown, where `formula` does not say it all

    def __str__(self) -> str:
        return self.wording or str(self.formula)

    @property
    def formulas(self) -> tuple[Formula, ...]:
        return self.formula, *self.parts.values()

    @property
    def terms(self) -> tuple[Term, ...]:
        """Those that a subset may hold or lack, each marked with its part."""
        others = (term.of_part(part) for part in self.varied for term in self.parts[part].terms)
        return *self.formula.terms, *others

    def holding(self, held: Collection[Term]) -> "ModelSpec":
        """The sub-model with only these of its `terms`."""
        return self.with_terms([term for term in self.terms if term in held])

    def with_terms(self, terms: Collection[Term]) -> "ModelSpec":
        def rewritten(formula: Formula, part: str) -> Formula:
            return replace(formula, terms=tuple(term.of_part("") for term in terms if term.part == part))

        parts = {part: rewritten(f, part) if part in self.varied else f for part, f in self.parts.items()}
        return replace(self, formula=rewritten(self.formula, ""), parts=parts)


@dataclass(frozen=True)
class Constraints:
    """`keep`, `max_terms` and `exclusive`, as terms of the global model."""

    keep: tuple[Term, ...] = ()
    max_terms: int | None = None
    exclusive: tuple[tuple[Term, ...], ...] = ()


def formula_variables(formula: Formula) -> Iterator[Variable]:
    for side in formula.outcomes:
        yield Variable(side, "response", Use.NUMBERS if formula.failures else Use.RESPONSE)
    smoothed = {part for term in formula.terms if (smooth := smooth_of(term)) for part in smooth.subjects}
    for variable in inputs_of(formula.predictors):
        yield Variable(variable, "predictor", Use.NUMBERS if variable in smoothed else Use.AS_IT_IS)
    yield from (Variable(offset, "offset", Use.NUMBERS) for offset in formula.offsets)
    yield from (Variable(group, "group", Use.LEVELS) for group in formula.groups)
    yield from (Variable(column, "cluster", Use.LEVELS) for column in formula.clusters)
