"""Everything that one report is written from."""

from dataclasses import dataclass
from datetime import datetime

from akaike.averaging.records import Averages
from akaike.checks.records import Checks
from akaike.history.records import Changes
from akaike.ingest.records import DataSummary
from akaike.ranking.records import Ranking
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
