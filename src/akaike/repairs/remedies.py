"""A change to a model, of the kind that a user makes in the config."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from akaike.config.kinds import kind_of
from akaike.config.settings import ModelSettings
from akaike.families.registry import FAMILIES
from akaike.formula.hierarchy import are_alternatives, is_smooth
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Expression, Formula, RandomTerm, Term
from akaike.repairs.records import Problem

UNTESTED = 0.01  # stands for a sign's p-value: worth a fit, and no proof
NUGGET = ", nugget = TRUE"


@dataclass(frozen=True)
class Remedy:
    family: str = ""
    is_written_family: bool = False  # `family` only undoes what `criterion: auto` changed
    keys: dict[str, str] = field(default_factory=dict)  # such as `correlation`
    random: RandomTerm | None = None  # with an intercept, it is correlated with the group's other effects
    outer: Term | None = None  # the group that `random` is nested in, which must have an intercept too
    dispersion: Term | None = None  # joins the other terms of the dispersion formula
    terms: tuple[Term, ...] = ()
    in_place_of: tuple[Term, ...] = ()
    logged_offset: Expression | None = None

    def __str__(self) -> str:
        keys = {
            "family": "" if self.is_written_family else self.family,
            **self.keys,
            "dispersion": self.dispersion and f"~ {self.dispersion}",
        }
        random = str(self.random or "")
        if self.outer:
            random = random.replace(f"| {self.outer}:", f"| {self.outer}/", 1)
        offset = self.logged_offset and f"offset(log({self.logged_offset}))"
        terms = map(str, filter(None, [random, *self.terms, offset]))
        return ", ".join(
            [*(f"{key}: {value}" for key, value in keys.items() if value and key != "tree"), *terms]
        )

    @property
    def edits_formula(self) -> bool:
        return bool(self.random or self.terms or self.logged_offset)

    @property
    def replaced(self) -> set[object]:
        """What it settles, so that a remedy for the same thing is its rival."""
        keys = ("zeros" if key in ("hurdle", "zero_inflation") else key for key in self.keys)
        slopes = [(self.random.group, slope) for slope in self.random.slopes] if self.random else []
        family = ["family"] * bool(self.family and not self.is_written_family)
        return {*keys, *slopes, *self.in_place_of, *family}

    def applied(self, model: ModelSettings, spec: ModelSpec, is_all_subsets: bool) -> ModelSettings:
        """`spec` is the model, parsed."""
        rivals = kind_of(model).rival_keys
        displaced = rivals if any(key in rivals for key in self.keys) else ()
        options = {key: value for key, value in model.options.items() if key not in displaced} | self.keys
        if self.dispersion:
            part = spec.parts.get("dispersion", Formula(None))
            options["dispersion"] = str(
                replace(part, terms=(*dict.fromkeys([*part.terms, self.dispersion]),))
            )
        model = replace(model, options=options)
        if self.family and self.family != model.family:
            link = model.link if model.link in FAMILIES[self.family].links[1:] else None
            own = {k: v for k, v in options.items() if k != "dispersion" or FAMILIES[self.family].shapes}
            model = replace(model, family=self.family, link=link, options=own)
        if "correlation" in model.options and (self.family or "correlation" in self.keys):
            model = _without_needless_nugget(model)
        if self.edits_formula:
            model = replace(model, formula=str(self._edited(spec.formula, is_all_subsets)))
        return model

    def _edited(self, formula: Formula, is_all_subsets: bool) -> Formula:
        offsets = (Expression("call", "log", (o,)) if o == self.logged_offset else o for o in formula.offsets)
        formula = replace(formula, offsets=tuple(offsets))
        if self.outer and not any(term.group == self.outer and term.intercept for term in formula.random):
            formula = replace(formula, random=(*formula.random, RandomTerm(self.outer)))
        if self.random and not self.random.intercept:
            formula = replace(formula, random=(*formula.random, self.random))
        elif new := self.random:
            own = [term for term in formula.random if term.group == new.group]
            slopes = tuple(dict.fromkeys(slope for term in (*own, new) for slope in term.slopes))
            others = [term for term in formula.random if term not in own]
            formula = replace(formula, random=(*others, RandomTerm(new.group, True, slopes)))
        # A subset takes a line or its smooth. A named model that lacks the line is not about that predictor.
        needs = {name for term in self.terms for name in term.columns}
        if not is_all_subsets and self.in_place_of and not any(needs & {*t.columns} for t in formula.terms):
            return formula
        # Nor does a model gain a larger basis for a smooth that it lacks.
        lacking = [t for t in self.in_place_of if is_smooth(t) and t not in formula.terms]
        added = [new for new in self.terms if not any(are_alternatives(t, new) for t in lacking)]
        gone = [t for t in self.in_place_of if any(are_alternatives(t, new) for new in added)]
        gone = [t for t in gone if not is_all_subsets or is_smooth(t)]
        terms = dict.fromkeys([*(term for term in formula.terms if term not in gone), *added])
        return replace(formula, terms=tuple(terms))


def _without_needless_nugget(model: ModelSettings) -> ModelSettings:
    """A family's own scatter takes its place. Both together make a ridge in the likelihood."""
    family = FAMILIES.get(model.family)
    if not family or family.is_normal or not family.shapes:
        return model
    return replace(
        model, options={**model.options, "correlation": model.options["correlation"].replace(NUGGET, "")}
    )


class Sign(NamedTuple):
    """Something in the residuals that is worth a fit."""

    problem: Problem
    p_value: float
    remedies: list[Remedy]
    bears_on_a_claim: bool = False  # then it is not lost among the signs that do not
