"""Connects the plan to the rules. Most methods take a stage and give the function that a directive needs."""

import json
import os
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

from akaike.config.load import load_config, parse_config
from akaike.errors import AkaikeError
from akaike.locations import PACKAGE, WORKFLOW
from akaike.storage.files import digest
from akaike.workflow import lifecycle
from akaike.workflow.job import Job
from akaike.workflow.plan import Dataset, Plan


class Wiring:
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self._workflow = workflow
        self._shards = config.get("shards")
        if self._shards is not None and not (type(self._shards) is int and 1 <= self._shards <= 10_000):
            raise WorkflowError("`shards` is a whole number from 1 to 10,000, as in --config shards=8.")
        self._results = workflow.pathvars.apply("<results>")  # now, while a module's own value is in force
        results = Path(workflow.modifier.modify_path(self._results, "output"))
        try:
            if path := self._config_file(config):
                self.plan = Plan(load_config(Path(path)), results, path)
            else:
                self.plan = Plan(parse_config(config, Path()), results, None)
        except AkaikeError as error:
            raise WorkflowError(str(error)) from None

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
        """Each report's receipt, whose name has the key, and the files that are published from it."""
        return [
            path
            for folder, dataset in self.plan.datasets.items()
            for path in (*self._paths("report", folder, dataset), f"{self._results}/{folder}/report.html")
        ]

    def cached(self, stage: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: self._paths(stage, wildcards.dataset, self._dataset(wildcards))

    def group(self, stage: str) -> Callable[[Any], str | None]:
        """On a cluster, a dataset is one submission, except that shards run side by side."""

        def name(wildcards: Any) -> str | None:
            is_apart = stage in ("ingest", "fit") and self._shards_of(self._dataset(wildcards)) > 1
            return None if is_apart else "dataset"

        return name

    def threads(self, stage: str) -> Callable[[Any], int]:
        def count(wildcards: Any) -> int:
            size = self._dataset(wildcards).size
            # A second core speeds up one report, but does more good on another dataset's.
            is_shared = stage == "report" and size.analyses == 1 and len(self.plan.datasets) > 1
            return 1 if is_shared else size.threads(stage)

        return count

    def memory(self, stage: str) -> Callable[[Any, int, int], int]:
        def megabytes(wildcards: Any, threads: int, attempt: int) -> int:
            return self._dataset(wildcards).size.memory_mb(stage, threads) << (attempt - 1)

        return megabytes

    def minutes(self, stage: str) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: self._dataset(wildcards).size.minutes(stage) << (attempt - 1)

    def command(self, stage: str, script: str) -> Callable[..., str]:
        """A function of `output`, so Snakemake does not take a change in it as a reason to rerun."""

        def line(wildcards: Any, input: Any, output: Any, threads: int) -> str:
            dataset = self._dataset(wildcards)
            key = dataset.edition if stage == "report" else dataset.keys[stage]
            if wildcards.get("key", key) != key:  # a cluster job makes its own plan when it starts
                raise WorkflowError(
                    f"The data or config of {dataset.name} changed during the run. Run again."
                )
            job = Job(
                stage=stage,
                settings=dataset.settings,
                sources=dataset.sources,
                keys=dataset.keys,
                edition=dataset.edition,
                folder=str(dataset.folder),
                inputs={name: [str(path) for path in _as_list(paths)] for name, paths in input.items()},
                outputs=[str(path) for path in output],
                threads=threads,
                shard=(int(wildcards.get("shard", 1)), int(wildcards.get("shards", 1))),
            )
            return self._shell_line(script, job.to_json())

        return line

    def index_command(self, script: str) -> Callable[..., str]:
        names = {folder: dataset.name for folder, dataset in self.plan.datasets.items()}
        job = {"results": str(self.plan.results), "config": self.plan.config, "names": names}
        return lambda wildcards, output: self._shell_line(script, json.dumps(job))

    def on_start(self) -> None:
        try:
            lifecycle.start(self.plan)
        except AkaikeError as error:
            raise WorkflowError(str(error)) from None

    def on_end(self) -> None:
        lifecycle.finish(self.plan)

    def _dataset(self, wildcards: Any) -> Dataset:
        if wildcards.dataset not in self.plan.datasets:
            raise WorkflowError(f"The config has no dataset called {wildcards.dataset}.")
        return self.plan.datasets[wildcards.dataset]

    def _shards_of(self, dataset: Dataset) -> int:
        return self._shards or dataset.size.shards

    def _paths(self, stage: str, folder: str, dataset: Dataset) -> list[str]:
        start = f"{self._results}/{folder}/cache/{stage}"
        match stage:
            case "fit":
                shards = self._shards_of(dataset)
                return [f"{start}.{dataset.keys[stage]}.{at}of{shards}.npz" for at in range(1, shards + 1)]
            case "new_rows" if not dataset.settings.predict:
                return []
            case "report":
                return [f"{start}.{dataset.edition}.json"]
            case "draft":
                return [f"{start}.{dataset.edition}"]
        return [f"{start}.{dataset.keys[stage]}.npz"]

    def _shell_line(self, script: str, job: str) -> str:
        """Not `script:`, which costs a tenth of a second a job and fails on a space in Python's path."""
        program = shlex.join([*self._python, "-P", str(WORKFLOW / script)])
        return f"exec {program} <<< {shlex.quote(job)} $PPID"

    @cached_property
    def _python(self) -> list[str]:
        if DeploymentMethod.CONDA not in self._workflow.deployment_settings.deployment_method:
            return [sys.executable]
        # The environment brings the libraries. A link lends it this akaike and nothing else of ours.
        link = Path(".snakemake", "akaike", digest(str(PACKAGE)), "akaike").absolute()
        link.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            link.symlink_to(PACKAGE)
        return ["env", f"PYTHONPATH={link.parent}", "python"]


def _as_list(paths: Any) -> list[Any]:
    return [paths] if isinstance(paths, str) else list(paths)
