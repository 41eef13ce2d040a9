"""How large a dataset's jobs are, as ingest found. No result depends on it."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path

from akaike.storage.files import read_json, write_json

_MOST_SHARDS = 64
_SMALLEST_SHARD = 128
_SHARD_SECONDS = 300


@dataclass(frozen=True)
class Size:
    """Until ingest has run, only `megabytes` is known. Counts are those of the largest analysis."""

    megabytes: float = 0.0
    rows: int = 0
    columns: int = 1
    candidates: int = 1
    analyses: int = 1
    fit_seconds: float = 0.0  # for every analysis, on one core
    is_divisible: bool = False

    @property
    def shards(self) -> int:
        wanted = min(self.candidates // _SMALLEST_SHARD, int(self.fit_seconds / _SHARD_SECONDS))
        return max(1, min(_MOST_SHARDS, wanted)) if self.is_divisible else 1

    @property
    def terms(self) -> int:
        return max(self.columns, math.ceil(math.log2(self.candidates)))

    @property
    def reading_seconds(self) -> float:
        return self.megabytes / 30

    @property
    def resampling_seconds(self) -> float:
        """A few models are refitted to each replicate, and the other subsets are approximated."""
        refits = min(self.candidates, 4 * self.terms) * 30
        approximated = self.analyses * self.candidates * self.terms * 5e-6
        seconds = self.fit_seconds / self.candidates * refits + approximated
        return self.analyses * 0.15 + min(seconds, 150.0 * self.analyses)

    def write(self, path: Path) -> None:
        write_json(path, asdict(self))


def read_size(path: Path) -> Size | None:
    try:
        return Size(**read_json(path))
    except TypeError:
        return None
