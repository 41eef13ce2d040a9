"""What happens before the first job of a run and after the last, however it ends."""

from functools import cache

from akaike.config.load import load_config
from akaike.errors import AkaikeError, listed
from akaike.index.records import DatasetStatus
from akaike.workflow.jobs.job import recorded_problems
from akaike.workflow.planning.plan import DatasetPlan, Plan
from akaike.workflow.results import configs, outdated
from akaike.workflow.results.listings import ALL_CURRENT, write_listings
from akaike.workflow.results.ownership import require_listings_free
from akaike.workflow.results.status import published_status, unpublished_status
from akaike.workflow.sources import changed_during_run, content_hash, find_sources

CONFIG_VARIABLE = "AKAIKE_CONFIG"
LAUNCHER_VARIABLE = "AKAIKE_LAUNCHER"  # the process of `akaike run`, which holds the lock


def require_own_folder(plan: Plan) -> None:
    """Refuses a run that would replace the user's files, or another study's results."""
    require_listings_free(plan.results)
    datasets = {dataset.folder: dataset for dataset in plan.datasets.values()}
    settings = {folder: dataset.settings for folder, dataset in datasets.items()}
    problems = [
        f"{folder} holds the results and the history of a dataset of {other}. If this is another study, "
        "give its dataset another name, or keep its results apart with --directory. "
        f"If it is the same one, take {datasets[folder].name} out of {other}, or delete that file."
        for folder, other in configs.taken_by_others(plan.results, plan.config, settings).items()
        if not configs.is_same_study(folder, settings[folder], datasets[folder].sources.hashes)
    ]
    if problems:
        raise AkaikeError(*problems)


def start(plan: Plan) -> None:
    """Marks what is out of date now, since a run that is killed gets no later chance."""
    (plan.results / ALL_CURRENT).unlink(missing_ok=True)
    statuses = []
    for dataset in plan.datasets.values():
        if dataset.current:
            statuses.append(published_status(dataset.name, dataset.folder, dataset.current))
        else:
            if copies := outdated.mark_before_work(dataset.folder):
                print(f"Results that were edited or damaged will be made again. Copies: {listed(copies)}.")
            statuses.append(DatasetStatus(dataset.name, dataset.folder, "running"))
    write_listings(plan.results, plan.config, statuses)


def conclude(plan: Plan, has_run: bool = True) -> list[DatasetStatus]:
    """Marks whatever is out of date, and brings the status and the index into line."""
    overtaken = _changed_since(plan) if has_run else {}
    statuses = []
    for dataset in plan.datasets.values():
        if has_run:
            dataset.look_again()
        statuses.append(_final_status(dataset, overtaken.get(dataset.name, "")))
    if not all(status.is_ok for status in statuses):
        (plan.results / ALL_CURRENT).unlink(missing_ok=True)
    for status in statuses:
        if not status.outcomes:
            outdated.mark_failed(status.folder, status.problems[0])
    write_listings(plan.results, plan.config, statuses)
    return statuses


def _final_status(dataset: DatasetPlan, overtaken: str) -> DatasetStatus:
    if dataset.current and not overtaken:
        return published_status(dataset.name, dataset.folder, dataset.current)
    problems = dataset.sources.problems or recorded_problems(dataset.folder, dataset.keys)
    return unpublished_status(dataset.name, dataset.folder, [overtaken] if overtaken else problems)


def _changed_since(plan: Plan) -> dict[str, str]:
    """The datasets whose files or settings are no longer those that were planned, each with its problem."""
    try:
        configured = load_config(plan.config_path) if plan.config_path else None
    except AkaikeError:
        configured = {}
    hash_of = cache(content_hash)
    return {
        dataset.name: f"{plan.config} changed during the run. Run again."
        if configured is not None and repr(configured.get(dataset.name)) != repr(dataset.settings)
        else changed_during_run(dataset.sources.hashes, find_sources(dataset.settings, hash_of).hashes)
        for dataset in plan.datasets.values()
        if not dataset.sources.problems
    }
