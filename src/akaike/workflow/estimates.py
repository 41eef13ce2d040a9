"""How large a dataset's jobs are, judged from its settings and file sizes before any data is read.

The figures choose shards, threads and cluster resources. No result depends on them.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from akaike.config.settings import ModelSettings, Settings
from akaike.errors import AkaikeError
from akaike.formula.reader import FormulaReader

_MOST_CANDIDATES = 2**26
_MOST_SHARDS = 64
_SMALLEST_SHARD = 128
_SHARD_SECONDS = 300
_THREAD_SECONDS = 0.7  # less work than this does not repay a core that another job could use
_LEVELS_OF_BY = 20
_WORKER_MB = 150
_LEAST_SQUARES_SECONDS = 5e-7


@dataclass(frozen=True)
class Size:
    megabytes: float = 0.0
    rows: int = 0
    candidates: int = 1
    terms: int = 1
    analyses: int = 1
    fit_seconds: float = 0.0  # for every analysis, on one core
    is_divisible: bool = False  # named models are few, and least squares is one sweep

    @property
    def shards(self) -> int:
        wanted = min(self.candidates // _SMALLEST_SHARD, int(self.fit_seconds / _SHARD_SECONDS))
        return max(1, min(_MOST_SHARDS, wanted)) if self.is_divisible else 1

    @property
    def _resampling_seconds(self) -> float:
        """A few models are refitted to each replicate, and the other subsets are approximated."""
        refits = min(self.candidates, 4 * self.terms) * 30
        doubling = self.analyses * self.candidates * self.terms * 5e-6
        return min(self.fit_seconds / self.candidates * refits + doubling, 150.0 * self.analyses)

    def seconds(self, stage: str) -> float:
        """One job's time on one core, without start-up."""
        reading = self.megabytes / 30
        return {
            "ingest": reading,
            "new_rows": reading,
            "fit": self.fit_seconds / self.shards,
            "criteria": self.analyses * self.candidates * 2e-6,
            "diagnostics": self.analyses * (0.05 + self.rows * 2e-5),
            "average": self.analyses * 0.03 + self.fit_seconds,
            "resample": self.analyses * 0.15 + self._resampling_seconds,
            "report": self.analyses * 2.0,
        }[stage]

    def threads(self, stage: str) -> int:
        """Snakemake lowers this to the cores that it has."""
        if stage == "new_rows" or (stage == "criteria" and self.analyses == 1):
            return 1
        most = max(2, self.analyses) if stage == "report" else 256
        return max(1, min(most, int(self.seconds(stage) / _THREAD_SECONDS)))

    def memory_mb(self, stage: str, threads: int = 1) -> int:
        design = self.rows * (self.terms + 2) ** 2 * 8e-6
        fits = self.analyses * self.candidates * 1e-4
        workers = (min(threads, self.analyses) - 1) * (_WORKER_MB + design)  # each has an analysis of its own
        return math.ceil(700 + 12 * self.megabytes + (0 if stage == "ingest" else design + fits + workers))

    def minutes(self, stage: str) -> int:
        return 5 + math.ceil(3 * self.seconds(stage) / 60)


def estimate_size(settings: Settings, files: Sequence[Path]) -> Size:
    size = sum(path.stat().st_size for path in files)
    with files[0].open("rb") as file:
        sample = file.read(65_536)
    lines = max(1, len(sample.splitlines()))
    columns = 1 + max(map(sample.count, (b",", b";", b"\t"))) // lines
    is_text = files[0].suffix.lower() not in (".xlsx", ".xls", ".ods", ".parquet")
    rows, columns = (size * lines // max(1, len(sample)), columns) if is_text else (size // 30, 12)

    terms = max(_count_terms(model.formula, columns) for model in settings.models)
    candidates = _count_subsets(settings, terms) if settings.is_all_subsets else len(settings.models)
    responses = max(1, len(settings.responses))
    each = sum(_fit_seconds(model, rows) for model in settings.models) / len(settings.models)
    analyses = responses * (_LEVELS_OF_BY if settings.by else 1)
    is_divisible = settings.is_all_subsets and each != _LEAST_SQUARES_SECONDS
    return Size(size / 1e6, rows, candidates, terms, analyses, responses * candidates * each, is_divisible)


def _count_terms(formula: str, columns: int) -> int:
    others = [f"column {position}" for position in range(columns - 1)]
    try:
        return len(FormulaReader(others=lambda taken: others).formula(formula).terms)
    except AkaikeError:
        return 1  # ingest will say what is wrong


def _count_subsets(settings: Settings, terms: int) -> int:
    free = max(0, terms - len(settings.keep))
    most = free if settings.max_terms is None else min(free, settings.max_terms - len(settings.keep))
    count = sum(math.comb(free, size) for size in range(max(0, most) + 1))
    # A count past the limit is mostly subsets that marginality rules out, or else it is refused.
    return count if count <= _MOST_CANDIDATES else 4096


def _fit_seconds(model: ModelSettings, rows: int) -> float:
    if re.search(r"\||\bs\(", model.formula) or model.options:
        return 2e-3 + rows * 1e-5
    return _LEAST_SQUARES_SECONDS if model.family in ("gaussian", "lognormal") else 1e-5 + rows * 1e-7
