"""One run of a rule, as Snakemake describes it to the rule's script."""

from dataclasses import dataclass, replace
from pathlib import Path

from akaike.config.settings import Settings
from akaike.storage.codec import decode
from akaike.storage.files import read_json
from akaike.workflow.sources import Sources


@dataclass(frozen=True)
class Job:
    stage: str
    key: str
    settings: Settings
    sources: Sources
    keys: dict[str, str]  # of every stage
    folder: str  # the dataset's results
    inputs: dict[str, list[str]]  # by the stage that made them
    outputs: list[str]
    threads: int
    seconds: float  # expected, on one core
    shard: tuple[int, int]  # which, counted from 1, and of how many
    snakemake: int  # its process, with which the job must end
    log: str = ""

    @property
    def output(self) -> Path:
        return Path(self.outputs[0])


def read_job(description: Path, log: str) -> Job:
    job: Job = decode(read_json(description), [])
    return replace(job, log=log)


def failure_file(folder: Path, stage: str, key: str) -> Path:
    return folder / "cache" / f"{stage}.{key}.failure.json"


def recorded_problems(folder: Path, keys: dict[str, str]) -> list[str]:
    """Why the jobs with these keys failed."""
    files = (failure_file(folder, stage, key) for stage, key in (keys | {"publish": keys["report"]}).items())
    return list(dict.fromkeys(problem for file in files for problem in read_json(file) or ()))
