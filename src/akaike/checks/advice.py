"""Config lines that add the candidate worth trying."""

import json
from dataclasses import dataclass, replace

from akaike.boundary.candidates import Candidates
from akaike.errors import listed
from akaike.formula.hierarchy import are_alternatives
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Formula, Term

CONSTANT_ZERO_PART = Formula(None)


@dataclass(frozen=True)
class Adviser:
    """Each method gives the words that introduce a line, and the line."""

    candidates: Candidates
    spec: ModelSpec  # the model that the advice is about
    has_quasi_criterion: bool  # set by the user, so that it would refuse other families

    def family(self, family: str) -> tuple[str, str]:
        if self.candidates.subsets:
            return self.setting_family(family)
        return self._named(family, replace(self.spec, family=family, link=None), self._quasi)

    def setting_family(self, family: str) -> tuple[str, str]:
        return _lead("Try this setting", self._quasi + ["link"] * bool(self.spec.link)), f"family: {family}"

    def wider_family(self) -> tuple[str, str]:
        return self.family("betabinomial" if self.candidates.response.trials is not None else "negbin")

    def zero_part(self, hurdle: bool) -> tuple[str, str]:
        key, other = ("hurdle", "zero_inflation") if hurdle else ("zero_inflation", "hurdle")
        if self.candidates.subsets:
            return _lead(
                "Try this setting", self._quasi + [other] * (other.replace("_", " ") in self.spec.parts)
            ), f"{key}: ~ 1"
        return self._named(
            key, replace(self.spec, parts={key.replace("_", " "): CONSTANT_ZERO_PART}), self._quasi
        )

    def terms(self, name: str, add: list[Term], drop: list[Term]) -> tuple[str, str]:
        subsets = self.candidates.subsets
        spec = self.candidates.specs[0] if subsets else self.spec
        terms = tuple(dict.fromkeys([*(term for term in spec.formula.terms if term not in drop), *add]))
        spec = replace(spec, formula=replace(spec.formula, terms=terms))
        if not subsets:
            return self._named(name, spec, [])
        is_blocked = any(are_alternatives(new, kept) for new in add for kept in subsets.terms[: subsets.kept])
        return _lead("Try this setting", ["keep"] * is_blocked), f"all_subsets: {_quoted(spec.formula)}"

    @property
    def _quasi(self) -> list[str]:
        return ["criterion"] * self.has_quasi_criterion

    def _named(self, suffix: str, spec: ModelSpec, removed: list[str]) -> tuple[str, str]:
        options = {"formula": _quoted(spec.formula), "family": spec.family, "link": spec.link}
        options |= {part.replace(" ", "_"): _quoted(formula) for part, formula in spec.parts.items()}
        mapping = ", ".join(f"{key}: {value}" for key, value in options.items() if value)
        name = f"{spec.name}_{suffix}"
        line = f"{name if name.isidentifier() else _quoted(name)}: {{{mapping}}}"
        return _lead("Add this line under 'models'", removed), line


def _lead(words: str, removed: list[str]) -> str:
    return f"{words}, and remove {listed(map(repr, removed))}:" if removed else f"{words}:"


def _quoted(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)
