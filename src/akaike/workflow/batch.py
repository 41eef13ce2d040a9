"""Runs one stage for every analysis of a dataset, so that start-up is paid once, not for each species."""

import mmap
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from akaike.errors import AkaikeError, listed
from akaike.storage import cache
from akaike.workflow.job import Job, explain

Result = TypeVar("Result")
Records = dict[str, Any]  # one analysis's records, by the name of the rule's input


@dataclass(frozen=True)
class Failure:
    """Stands for the record of an analysis that failed, so that the others of its dataset go on."""

    problems: tuple[str, ...]


def load_inputs(job: Job) -> dict[str, Records | Failure]:
    files = {name: [cache.load(Path(path)) for path in paths] for name, paths in job.inputs.items() if paths}
    return {
        label: _joined({name: [file[label] for file in parts] for name, parts in files.items()})
        for label in files["frame"][0]
    }


def _joined(parts: dict[str, list[Any]]) -> Records | Failure:
    for records in parts.values():
        for record in records:
            if isinstance(record, Failure):
                return record
    return {name: records if name == "fits" else records[0] for name, records in parts.items()}


def for_each_analysis(
    job: Job,
    inputs: dict[str, Records | Failure],
    step: Callable[[str, Records, int], Result],
    most_in_a_process: int = sys.maxsize,
) -> dict[str, Result | Failure]:
    """`step` takes an analysis's label, its records and the threads that it may use."""
    labels = list(inputs)
    workers = min(job.threads, len(labels))
    begun = mmap.mmap(-1, len(labels))  # shared with the workers

    def attempt(label: str) -> Result | Failure:
        records = inputs[label]
        if label:
            begun[labels.index(label)] = True
            job.show_progress(job.stage, begun[:].count(True), len(labels))
        if isinstance(records, Failure):
            return records
        try:
            return step(label, records, job.threads // workers)
        except (OSError, MemoryError):
            raise  # the machine's fault, not this analysis's, so it must not be cached
        except Exception as error:
            return Failure(explain(error, job.log))

    results = map(attempt, labels)
    return require_a_success(dict(zip(labels, results, strict=True)))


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
