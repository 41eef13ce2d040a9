"""Connects the plan to the rules. Most methods take a stage and give the function that a directive needs."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

from akaike.config.load import load_config, parse_config
from akaike.errors import AkaikeError
from akaike.locations import WORKFLOW
from akaike.processes import exit_with
from akaike.storage.codec import encode
from akaike.workflow import lifecycle
from akaike.workflow.jobs.job import Job
from akaike.workflow.planning import resources
from akaike.workflow.planning.commands import Commands
from akaike.workflow.planning.plan import DatasetPlan, Plan
from akaike.workflow.planning.tidying import tidy_cache
from akaike.workflow.results.locking import FolderBusyError, lock
from akaike.workflow.results.summary import summary
from akaike.workflow.stages import STAGES
from akaike.workflow.workers.pool import Pool


@contextmanager
def _as_workflow_errors() -> Iterator[None]:
    try:
        yield
    except AkaikeError as error:
        raise WorkflowError(str(error)) from None


class Wiring:
    def __init__(self, workflow: Any, config: dict[str, Any], checkpoints: Any) -> None:
        self._workflow, self._checkpoints = workflow, checkpoints
        self._launcher = os.environ.get(lifecycle.LAUNCHER_VARIABLE)
        self._held = ExitStack()
        in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self._commands = Commands(in_conda, workflow.is_main_process)
        self._shards = config.get("shards")
        if self._shards is not None and not (type(self._shards) is int and 1 <= self._shards <= 10_000):
            raise WorkflowError("`shards` is a whole number from 1 to 10,000, as in --config shards=8.")
        self._results = workflow.pathvars.apply("<results>")  # now, while a module's own value is in force
        results = Path(workflow.modifier.modify_path(self._results, "output"))
        with _as_workflow_errors():
            path = self._config_file(config)
            self.plan = Plan(load_config(Path(path)) if path else parse_config(config, Path()), results, path)
            if workflow.is_main_process and not self._launcher and results.exists():
                lifecycle.require_own_folder(self.plan)
                with suppress(FolderBusyError), lock(results):  # a dry run may look on while another works
                    tidy_cache(self.plan)

    def _config_file(self, config: dict[str, Any]) -> str | None:
        """We read the file ourselves, since Snakemake's loader merges duplicates and makes `NO` a boolean."""
        if path := config.get("config_file") or os.environ.get(lifecycle.CONFIG_VARIABLE):
            return str(path)
        is_module = not self._workflow.modifier.is_main_snakefile()
        given = [] if is_module else list(self._workflow.overwrite_configfiles or ())
        if len(given) == 1:
            return str(given[0])
        return None if is_module or given or "datasets" in config else str(WORKFLOW / "config/config.yaml")

    def targets(self, wildcards: Any) -> list[str]:
        """Each report's receipt, whose name has the key, and a file that is published from it."""
        return [
            path
            for folder in self.plan.datasets
            for path in (self._outputs("report", folder)[0], f"{self._results}/{folder}/report.html")
        ]

    @property
    def folder_pattern(self) -> str:
        return "|".join(map(re.escape, self.plan.datasets))

    def inputs(self, stage: str) -> Callable[[Any], dict[str, list[str]]]:
        needs = ("report",) if stage == "publish" else STAGES[stage].needs
        return lambda wildcards: {need: self._outputs(need, wildcards.dataset) for need in needs}

    def group(self, stage: str) -> Callable[[Any], str | None]:
        """On a cluster, all that follows ingest is one submission, except that shards run side by side."""

        def name(wildcards: Any) -> str | None:
            return None if stage == "fit" and int(wildcards.shards) > 1 else "dataset"

        return name

    def threads(self, stage: str) -> Callable[[Any], int]:
        return lambda wildcards: resources.threads(self._dataset(wildcards.dataset).size, stage)

    def memory(self, stage: str) -> Callable[[Any, int, int], int]:
        def megabytes(wildcards: Any, threads: int, attempt: int) -> int:
            return resources.memory_mb(self._dataset(wildcards.dataset).size, stage, threads) << (attempt - 1)

        return megabytes

    def minutes(self, stage: str) -> Callable[[Any, int], int]:
        def runtime(wildcards: Any, attempt: int) -> int:
            return resources.minutes(self._dataset(wildcards.dataset).size, stage) << (attempt - 1)

        return runtime

    def command(self, stage: str) -> Callable[..., list[str]]:
        """A function of `output`, so Snakemake does not take a change in it as a reason to rerun."""

        def words(wildcards: Any, input: Any, output: Any, threads: int) -> list[str]:
            dataset = self._dataset(wildcards.dataset)
            key = dataset.keys["report" if stage == "publish" else stage]
            if wildcards.get("key", key) != key:  # a cluster job makes its own plan when it starts
                raise WorkflowError(
                    f"The data or config of {dataset.name} changed during the run. Run again."
                )
            job = Job(
                stage=stage,
                key=key,
                settings=dataset.settings,
                sources=dataset.sources,
                keys=dataset.keys,
                folder=str(dataset.folder),
                inputs={name: [str(path) for path in _as_list(paths)] for name, paths in input.items()},
                outputs=[str(path) for path in output],
                threads=threads,
                seconds=STAGES[stage].seconds(dataset.size) if stage in STAGES else 0,
                shard=(int(wildcards.get("shard", 1)), int(wildcards.get("shards", 1))),
                snakemake=os.getpid(),
            )
            return self._commands.words(stage, encode(job, []))

        return words

    def index_command(self) -> Callable[..., list[str]]:
        names = {folder: dataset.name for folder, dataset in self.plan.datasets.items()}
        job = {"results": str(self.plan.results), "config": self.plan.config, "names": names}
        return lambda wildcards, output: self._commands.words("index", job)

    def on_start(self) -> None:
        if self._launcher:
            exit_with(int(self._launcher))  # `akaike run` starts and concludes, even if Snakemake dies
            return
        with _as_workflow_errors():
            self._held.enter_context(lock(self.plan.results))
            lifecycle.start(self.plan)
        self._held.enter_context(Pool(self.plan)).cores = self._workflow.resource_settings.cores or 1

    def on_end(self, succeeded: bool = False) -> None:
        """Snakemake's last step. Every job may have succeeded on data that has since been replaced."""
        if not self._launcher:
            with self._held:
                statuses = lifecycle.conclude(self.plan)
            print(f"\n{summary(statuses, self.plan.results, Path('.snakemake/log'))}\n", flush=True)
            if succeeded and any(status.state == "failed" for status in statuses):
                raise WorkflowError("Not every dataset is up to date.")

    def _dataset(self, folder: str) -> DatasetPlan:
        if folder not in self.plan.datasets:
            raise WorkflowError(f"The config has no dataset called {folder}.")
        return self.plan.datasets[folder]

    def _outputs(self, stage: str, folder: str) -> list[str]:
        dataset, cache = self._dataset(folder), f"{self._results}/{folder}/cache"
        key = dataset.keys[stage]
        match stage:
            case "fit":
                if not (
                    self._shards or dataset.size_file.exists()
                ):  # Snakemake then asks again, after ingest
                    self._checkpoints.sized.get(dataset=folder, key=dataset.keys["ingest"])
                shards = self._shards or dataset.size.shards
                return [f"{cache}/fit.{key}.{at}of{shards}.npz" for at in range(1, shards + 1)]
            case "new_rows" if not dataset.settings.predict:
                return []
            case "report":
                return [f"{cache}/report.{key}.json", f"{cache}/draft.{key}"]
        return [f"{cache}/{stage}.{key}.npz"]


def _as_list(paths: Any) -> list[Any]:
    return [paths] if isinstance(paths, str) else list(paths)
