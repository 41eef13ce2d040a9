"""What happens before the first job of a run and after the last, however it ends."""

import gc
import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from akaike.processes import exit_with
from akaike.workflow import outdated, provenance
from akaike.workflow.locking import lock
from akaike.workflow.status import STATUS_FILE, DatasetStatus, dataset_status, published_status, write_status
from akaike.workflow.summary import summary

if TYPE_CHECKING:
    from akaike.workflow.plan import Plan

CONFIG_VARIABLE = "AKAIKE_CONFIG"
LAUNCHER_VARIABLE = "AKAIKE_LAUNCHER"  # the process of `akaike run`, which holds the lock
ALL_CURRENT = ".up-to-date"  # Snakemake reruns the index while this file is missing

_held: list[BinaryIO] = []


def start(plan: "Plan") -> None:
    if launcher := os.environ.get(LAUNCHER_VARIABLE):
        exit_with(int(launcher))
    else:
        _held.append(lock(plan.results))
    (plan.results / ALL_CURRENT).unlink(missing_ok=True)
    statuses = [dataset_status(dataset, running=True) for dataset in plan.datasets.values()]
    write_status(plan.results, plan.config, statuses)


def index_published(results: str, config: str | None, names: dict[str, str]) -> str | None:
    """The index rule, which runs when every dataset is published. Returns what is wrong, if anything."""
    statuses = []
    for folder, name in names.items():
        made = provenance.read_provenance(Path(results, folder, provenance.FILE_NAME))
        assert made is not None
        statuses.append(published_status(name, Path(results, folder), made))
    _write_listings(Path(results), config, statuses)
    return "\n\n".join(problem for status in statuses for problem in status.problems) or None


def finish(plan: "Plan") -> None:
    """Snakemake's last step, after success or failure."""
    # Its rate limiter leaves a timer running, for which the process would wait a second.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
    if LAUNCHER_VARIABLE in os.environ:
        gc.freeze()  # spares a last collection; `akaike run` concludes, even if Snakemake dies
    else:
        print(f"\n{summary(conclude(plan), plan.results, Path('.snakemake/log'))}\n", flush=True)


def conclude(plan: "Plan") -> list[DatasetStatus]:
    """Marks whatever is out of date, and brings the status and the index into line."""
    for dataset in plan.datasets.values():
        dataset.look_again()
    statuses = [dataset_status(dataset) for dataset in plan.datasets.values()]
    if not all(status.is_ok for status in statuses):
        (plan.results / ALL_CURRENT).unlink(missing_ok=True)
    for status in statuses:
        if not status.outcomes:
            outdated.mark_dataset(status.folder, status.problems[0])
    _write_listings(plan.results, plan.config, statuses)
    return statuses


def _write_listings(results: Path, config: str | None, statuses: list[DatasetStatus]) -> None:
    index = results / "index.html"
    try:
        changed = write_status(results, config, statuses)
        if changed or not ((results / ALL_CURRENT).exists() and index.exists()):
            from akaike.index.page import write_index

            write_index(results, statuses)
    except OSError:
        for path in (results / STATUS_FILE, index):
            path.unlink(missing_ok=True)  # on a full disk, the old ones would go on saying that all is well
        raise
