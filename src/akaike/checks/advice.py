"""Config lines that add the candidate worth trying."""

import json
from dataclasses import dataclass, replace

from akaike.design.candidates import Candidates
from akaike.formula.structure import Formula, Term
from akaike.ingest.records import ModelSpec

CONSTANT_ZERO_PART = Formula(None)


@dataclass(frozen=True)
class Adviser:
    """Each method gives the words that introduce a line, and the line."""

    candidates: Candidates
    spec: ModelSpec  # the model that the advice is about

    def family(self, family: str) -> tuple[str, str]:
        if self.candidates.subsets:
            return "Try this setting:", f"family: {family}"
        return self._named(family, replace(self.spec, family=family, link=None))

    def wider_family(self) -> tuple[str, str]:
        return self.family("betabinomial" if self.candidates.response.trials is not None else "negbin")

    def zero_part(self, hurdle: bool) -> tuple[str, str]:
        key = "hurdle" if hurdle else "zero_inflation"
        if self.candidates.subsets:
            return "Try this setting:", f"{key}: ~ 1"
        return self._named(key, replace(self.spec, zero=CONSTANT_ZERO_PART, hurdle=hurdle))

    def terms(self, name: str, add: list[Term], drop: list[Term]) -> tuple[str, str]:
        spec = self.candidates.blueprints[0].spec if self.candidates.subsets else self.spec
        terms = tuple(dict.fromkeys([*(term for term in spec.formula.terms if term not in drop), *add]))
        spec = replace(spec, formula=replace(spec.formula, terms=terms))
        if self.candidates.subsets:
            return "Try this setting:", f"all_subsets: {_quoted(spec.formula)}"
        return self._named(name, spec)

    def _named(self, suffix: str, spec: ModelSpec) -> tuple[str, str]:
        options = {"formula": _quoted(spec.formula), "family": spec.family, "link": spec.link}
        if spec.zero:
            options["hurdle" if spec.hurdle else "zero_inflation"] = _quoted(spec.zero)
        listed = ", ".join(f"{key}: {value}" for key, value in options.items() if value)
        name = f"{spec.name}_{suffix}"
        return (
            "Add this line under `models`:",
            f"{name if name.isidentifier() else _quoted(name)}: {{{listed}}}",
        )


def _quoted(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)
