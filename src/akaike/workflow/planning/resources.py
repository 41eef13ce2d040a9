"""The threads, memory and time that a job asks for."""

import math

from akaike.workflow.size import Size
from akaike.workflow.stages import STAGES

_THREAD_SECONDS = 0.7  # less work than this does not repay a core that another job could use
_MOST_THREADS = 256  # Snakemake lowers it to the cores that it has
_WORKER_MB = 250
_ONE_THREAD_AN_ANALYSIS = ("new_rows", "ranking", "report")


def threads(size: Size, stage: str) -> int:
    most = size.analyses if stage in _ONE_THREAD_AN_ANALYSIS else _MOST_THREADS
    return max(1, min(most, int(STAGES[stage].seconds(size) / _THREAD_SECONDS)))


def memory_mb(size: Size, stage: str, threads: int = 1) -> int:
    reading = 700 + 12 * size.megabytes
    design = size.rows * (size.terms + 2) ** 2 * 8e-6
    fits = size.analyses * size.candidates * 1e-4
    others = (size.analyses - 1) * (2 + size.rows * size.columns * 3e-4)  # their records and stacked tables
    workers = threads * (_WORKER_MB + design) if threads > 1 else 0  # each has its own libraries and data
    return math.ceil(reading if stage == "ingest" else reading + design + fits + others + workers)


def minutes(size: Size, stage: str) -> int:
    return 5 + math.ceil(3 * STAGES[stage].seconds(size) / 60)
