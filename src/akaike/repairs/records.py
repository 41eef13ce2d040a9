"""What the search for repairs hands on."""

from dataclasses import dataclass, replace
from typing import Literal

from akaike.config.settings import ModelSettings

Fault = Literal[
    "groups", "slopes", "time", "space", "tree", "variance", "zeros", "dispersion", "curve", "offset"
]
DEPENDENCE = ("groups", "slopes", "time", "space", "tree")


@dataclass(frozen=True)
class Problem:
    fault: Fault
    words: str  # such as "rows alike within site"
    subjects: tuple[str, ...] = ()  # the columns or terms that the words name
    is_clear: bool = True  # or only likely enough to put a claim in doubt


@dataclass(frozen=True)
class Repair:
    problem: Problem
    change: str  # in brief: `(1 | site)`, or `family: negbin`
    setting: str  # the config lines that make it, with the repairs adopted before it
    gain: float  # in the criterion, for the global model; NaN if it could not be fitted
    adopted: bool = False


@dataclass(frozen=True)
class Search:
    searched: tuple[str, ...] = ()  # the columns of groups, time and space that there were to search
    tried: tuple[Repair, ...] = ()  # the adopted ones first, in order
    unrepaired: tuple[Problem, ...] = ()  # clear dependence, for which no remedy could be fitted
    models: tuple[ModelSettings, ...] = ()  # the candidates under the adopted repairs
    lines: str = ""  # the config lines that give those

    @property
    def adopted(self) -> tuple[Repair, ...]:
        return tuple(repair for repair in self.tried if repair.adopted)

    @property
    def problems(self) -> list[Problem]:
        """Of the adopted repairs. Unequal variances are told as one, and so are curves."""
        told: dict[object, Problem] = {}
        for problem in (repair.problem for repair in self.adopted):
            key = problem.fault if problem.fault in ("variance", "curve") and problem.subjects else problem
            subjects = dict.fromkeys([*told.get(key, problem).subjects, *problem.subjects])
            told[key] = replace(problem, subjects=tuple(subjects))
        return list(told.values())

    @property
    def changes(self) -> list[str]:
        """Those adopted, with one formula for the dispersion."""
        told: dict[str, str] = {}
        for change in (repair.change for repair in self.adopted):
            key, _, term = change.partition(" ~ ") if change.startswith("dispersion: ~") else (change, "", "")
            told[key] = f"{told[key]} + {term}" if term and key in told else change
        return list(told.values())
