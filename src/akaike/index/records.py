"""What the pages that list analyses, and `status.json`, say of each."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

BANNER = b'<div id="out-of-date"'


class EffectSize(TypedDict):
    name: str  # with labels, such as "Soil, sand against clay"
    scale: str  # "difference", or the name of a ratio
    numbers: list[float | None]  # the estimate and its limits
    direction: int  # 0 unless it is supported, and its interval is clear of no change
    depends_on: list[str]  # through supported interactions
    is_wanted: bool  # a simple effect is shown only if its interaction is supported in some analysis


@dataclass(frozen=True)
class Outcome:
    """One analysis. If it failed, it has only `problems`."""

    label: str  # empty unless the dataset has `responses` or `by`
    name: str  # the label as `labels` would show it
    folder: str  # below the dataset's
    problems: list[str] = field(default_factory=list)
    verdict: str = ""
    best: str = ""
    best_name: str = ""  # the best model as `labels` would show it
    weight: float | None = None
    criterion: str = ""
    is_all_subsets: bool = False
    failed_checks: list[str] = field(default_factory=list)
    changed: str = ""  # when its results last changed
    support: dict[str, float] = field(default_factory=dict)  # terms' summed weights, or named models' weights
    above_noise: list[str] | None = None  # None without a noise baseline
    rows_used: int = 0
    rows_lost: int = 0
    family: str = ""
    is_repaired: bool = False
    findings: str = ""  # these two only for one of many analyses, and after any repair
    effects: list[EffectSize] = field(default_factory=list)

    def effect(self, name: str, scale: str) -> EffectSize | None:
        return next((one for one in self.effects if (one["name"], one["scale"]) == (name, scale)), None)


@dataclass(frozen=True)
class DatasetStatus:
    name: str
    folder: Path
    state: str  # ok, failed, unfinished or running
    problems: list[str] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)  # empty unless its results are current
    notices: list[str] = field(default_factory=list)

    @property
    def is_ok(self) -> bool:
        return self.state == "ok"

    @property
    def has_many(self) -> bool:
        return any(outcome.label for outcome in self.outcomes)

    @property
    def summary(self) -> str:
        if not self.has_many:
            return self.outcomes[0].verdict if self.outcomes else ""
        done = sum(not outcome.problems for outcome in self.outcomes)
        return f"{done:,} of {len(self.outcomes):,} analyses have results."

    def report(self, outcome: Outcome | None = None) -> Path | None:
        """Out of date unless the state, or the outcome, is good."""
        place = self.folder / outcome.folder if outcome else self.folder
        is_current = self.outcomes and not (outcome and outcome.problems)
        return place / "report.html" if is_current else earlier_report(place)


def earlier_report(place: Path) -> Path | None:
    """A page without the banner is the user's own."""
    page, moved = place / "report.html", place / "report-out-of-date.html"
    if page.is_file() and BANNER in page.read_bytes():
        return page
    return moved if moved.exists() else None
