"""Everything that one report is written from."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from akaike.averaging.records import Averages
from akaike.checks.records import Checks
from akaike.conclusion import Repairs, support_after_repairs
from akaike.formula.spec import Constraints, ModelSpec
from akaike.frame.records import DataSummary
from akaike.history.records import Changes
from akaike.labels import labelled
from akaike.ranking.records import Ranking
from akaike.repairs.records import Search
from akaike.resampling.records import Resampling


@dataclass(frozen=True)
class Findings:
    name: str
    title: str | None
    labels: dict[str, str]  # a column's display name, with its units
    summary: DataSummary
    ranking: Ranking
    checks: Checks
    averages: Averages
    resampling: Resampling
    changes: Changes | None
    config_text: str
    versions: dict[str, str]
    created: datetime
    downloads: dict[str, bytes]  # the CSV files in `tables/`, by file name
    specs: tuple[ModelSpec, ...] = ()  # to show each named model's formula
    constraints: Constraints = field(default_factory=Constraints)
    coordinates: tuple[str, ...] = ()  # columns that figures show only as distances
    correlations: dict[str, Any] = field(default_factory=lambda: {"r": ()})  # the table of that name
    has_r_script: bool = False
    pdf: bool = True
    figures: dict[str, Any] = field(default_factory=dict)  # the `formats` and `width` of their files
    table_rows: int | str | None = None  # in the manuscript's tables: a number or "all"
    index: str = ""  # the address of results/index.html, from the report's folder
    repairs: Repairs = field(default_factory=lambda: Repairs(Search()))

    @cached_property
    def supported(self) -> list[str]:
        """The terms as written that the verdict supports, after any repair."""
        last = self.conclusive
        judged = support_after_repairs(self.ranking, last.ranking, last.resampling, last.checks.barred)
        return [] if self.repairs.bars_support else [term for term in judged if judged[term]]

    @cached_property
    def conclusive(self) -> "Findings":
        """What the verdict rests on: these findings, or those of the repaired analysis."""
        repaired = self.repairs.repaired
        if repaired is None:
            return self
        specs = repaired.ranking.settlement.specs
        return replace(self, **vars(repaired), specs=specs, repairs=Repairs(repaired.checks.search))

    def label(self, name: str) -> str:
        """The display name of a column, a term or a coefficient."""
        return labelled(name, self.labels)
