"""`akaike run`: Snakemake behind one line of progress, then a line for each dataset."""

import argparse
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from akaike.cli.progress import Progress
from akaike.config.load import load_config
from akaike.errors import AkaikeError
from akaike.locations import WORKFLOW
from akaike.workflow import lifecycle
from akaike.workflow.job import ONE_BLAS_THREAD
from akaike.workflow.locking import lock
from akaike.workflow.plan import Plan
from akaike.workflow.status import last_run
from akaike.workflow.summary import summary

RESULTS = Path("results")
LOG = Path("logs", "snakemake.log")
# Its start is all imports, which make no garbage to collect.
_SNAKEMAKE = (
    "import gc, sys; gc.set_threshold(1_000_000); sys.argv[0] = 'snakemake'; "
    "from snakemake.cli import main; main()"
)

# With these, Snakemake answers a question or tidies up, and runs no job.
_QUERY = re.compile(
    r"-[pqrFfkt]*[nhvlSD][pqrFfkt]*|--(dry-?run|help|version|lint|(d3)?dag|rulegraph|filegraph|list.*"
    r"|(detailed-)?summary|delete-.*-output|unlock|cleanup-.*|conda-c.*-envs.*|report|print-compilation)(=.*)?"
)


def run(config: Path, flags: list[str]) -> int:
    options, others = _own_options(flags)
    command = _snakemake_command(options, others)
    if options.directory:
        config = config.absolute()
        options.directory.mkdir(parents=True, exist_ok=True)
        os.chdir(options.directory)
    environment = os.environ | ONE_BLAS_THREAD | {lifecycle.CONFIG_VARIABLE: str(config)}
    if any(map(_QUERY.fullmatch, others)):
        load_config(config)
        return subprocess.call(command, env=environment)

    plan = _plan(config)
    with lock(RESULTS):
        has_work = others or any(dataset.has_work for dataset in plan.datasets.values())
        try:
            complaint = _run_snakemake(command, environment) if has_work else ""
        finally:
            statuses = lifecycle.conclude(plan)
    if complaint and not any(status.state == "failed" for status in statuses):
        print(complaint, end="\n\n")  # no job has left a reason
    print(summary(statuses, RESULTS, LOG))
    return int(bool(complaint) or not all(status.is_ok for status in statuses))


def _own_options(flags: list[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser("akaike run", add_help=False, allow_abbrev=False)
    parser.add_argument("--cores", "-c", nargs="?", const="all")
    parser.add_argument("--directory", "-d", type=Path)
    parser.add_argument("--profile", action="append", default=[])
    return parser.parse_known_args(flags)


def _snakemake_command(options: argparse.Namespace, others: list[str]) -> list[str]:
    profiles = WORKFLOW / "profiles"
    command = [sys.executable, "-P", "-c", _SNAKEMAKE, *others, f"--snakefile={WORKFLOW / 'Snakefile'}"]
    if not any(flag.startswith("--workflow-profile") for flag in others):
        command.append(f"--workflow-profile={profiles / 'default'}")
    for profile in options.profile:
        found = next((path for path in (Path(profile), profiles / profile) if path.exists()), None)
        command.append(f"--profile={found.absolute() if found else profile}")
    has_limit = options.profile or any(flag.startswith(("-j", "--jobs")) for flag in others)
    if options.cores or not has_limit:
        command.append(f"--cores={options.cores or 'all'}")
    return command


def _plan(config: Path) -> Plan:
    try:
        return Plan(load_config(config), RESULTS, str(config))
    except AkaikeError as error:
        # If it is the config behind these results that has broken, they can no longer be taken for current.
        last_config, names = last_run(RESULTS) or (None, [])
        if last_config == os.path.relpath(config):
            with lock(RESULTS):
                lifecycle.conclude(Plan(dict.fromkeys(names, error), RESULTS, str(config)))
        raise


def _run_snakemake(command: list[str], environment: dict[str, str]) -> str:
    """Returns its last words if it fails."""
    LOG.parent.mkdir(exist_ok=True)
    environment |= {lifecycle.LAUNCHER_VARIABLE: str(os.getpid())}
    with (
        LOG.open("wb", buffering=0) as log,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child,
        Progress() as progress,
    ):
        assert child.stdout
        while True:
            # Ctrl-C reaches Snakemake too, which stops its jobs and then ends this loop.
            with suppress(KeyboardInterrupt):
                if not (line := child.stdout.readline()):
                    break
                progress.read(line.decode(errors="replace"))
                with suppress(OSError):  # on a full disk, the jobs' failures say more
                    log.write(line)
    return f"Snakemake stopped. The end of {LOG} says:\n{progress.last_lines()}" if child.returncode else ""
