"""Runs one stage for every analysis of a dataset, so that start-up is paid once, not for each species."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from akaike.analysis import Analysis
from akaike.errors import AkaikeError, listed
from akaike.parallel import WORTH_A_PROCESS, in_parallel
from akaike.storage import cache
from akaike.workflow.jobs.job import Job
from akaike.workflow.jobs.process import explain, show_progress
from akaike.workflow.stages import STAGES

Result = TypeVar("Result")
Records = dict[str, Any]  # one analysis's records, by the stage that made them


@dataclass(frozen=True)
class Failure:
    """Stands for the record of an analysis that failed, so that the others of its dataset go on."""

    problems: tuple[str, ...]


def load_inputs(job: Job) -> dict[str, Records | Failure]:
    files = {name: [cache.load(Path(path)) for path in paths] for name, paths in job.inputs.items() if paths}
    return {
        label: _joined({name: [file[label] for file in parts] for name, parts in files.items()})
        for label in files["ingest"][0]
    }


def _joined(parts: dict[str, list[Any]]) -> Records | Failure:
    for records in parts.values():
        for record in records:
            if isinstance(record, Failure):
                return record
    return {name: records if name == "fit" else records[0] for name, records in parts.items()}


def for_each_analysis(
    job: Job, inputs: dict[str, Records | Failure], step: Callable[[str, Analysis], Result]
) -> dict[str, Result | Failure]:
    """`step` takes an analysis's label, and the analysis with its earlier stages in place."""
    workers = min(job.threads, len(inputs)) if job.seconds > WORTH_A_PROCESS else 1

    def progress(what: str, done: int, total: int) -> None:
        show_progress(job.settings.name, what, done, total)

    def attempt(item: tuple[str, Records | Failure]) -> Result | Failure:
        label, records = item
        if isinstance(records, Failure):
            return records
        try:
            frame = replace(records["ingest"], new=records.get("new_rows"))
            threads, shards = job.threads // workers, records.get("fit", ())
            analysis = Analysis(job.settings, frame, threads, None if label else progress, shards=shards)
            for name, record in records.items():
                if STAGES[name].record:
                    setattr(analysis, STAGES[name].record, record)
            return step(label, analysis)
        except (OSError, MemoryError):
            raise  # the machine's fault, not this analysis's, so it must not be cached
        except Exception as error:
            return Failure(explain(error, job.log))

    results = {}
    for result, label in zip(
        in_parallel(attempt, list(inputs.items()), workers, job.seconds), inputs, strict=True
    ):
        results[label] = result
        if label:
            progress(job.stage, len(results), len(inputs))
    return require_a_success(results)


def require_a_success(results: dict[str, Result]) -> dict[str, Result]:
    labels_by_problem: dict[str, list[str]] = {}
    for label, result in results.items():
        if not isinstance(result, Failure):
            return results
        for problem in result.problems:
            labels_by_problem.setdefault(problem, []).append(label)
    problems = [
        f"{listed(labels)}: {problem}" if any(labels) else problem
        for problem, labels in labels_by_problem.items()
    ]
    raise AkaikeError(*problems)
