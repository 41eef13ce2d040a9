"""`akaike run`: Snakemake behind a line of progress, then a line for each dataset."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from akaike.cli.flags import Flags
from akaike.cli.progress import Progress
from akaike.config.load import load_config
from akaike.errors import AkaikeError
from akaike.workflow import lifecycle
from akaike.workflow.jobs.process import ONE_BLAS_THREAD
from akaike.workflow.planning.plan import Plan, config_name
from akaike.workflow.planning.tidying import tidy_cache
from akaike.workflow.results.locking import lock
from akaike.workflow.results.status import last_run
from akaike.workflow.results.summary import summary
from akaike.workflow.workers.pool import Pool

RESULTS = Path("results")
LOG = Path("logs", "snakemake.log")


def run(config: Path, given: list[str]) -> int:
    flags = Flags(given)
    if flags.directory:
        config = config.absolute()
        flags.directory.mkdir(parents=True, exist_ok=True)
        os.chdir(flags.directory)
    variables = ONE_BLAS_THREAD | {lifecycle.CONFIG_VARIABLE: str(config)}
    if flags.is_query:
        load_config(config)
        return subprocess.call(flags.command(), env=os.environ | variables)

    plan, complaint = _plan(config), ""
    lifecycle.require_own_folder(plan)
    with lock(RESULTS):
        has_work = flags.may_force_work or any(dataset.has_work for dataset in plan.datasets.values())
        try:
            if has_work:
                with Pool(plan) as pool:
                    lifecycle.start(plan)
                    tidy_cache(plan)
                    pool.cores = flags.cores
                    complaint = _run_snakemake(flags.command(), os.environ | variables)
        finally:
            statuses = lifecycle.conclude(plan, has_run=has_work)
    if complaint and not any(status.state == "failed" for status in statuses):
        print(complaint, end="\n\n")  # no job has left a reason
    print(summary(statuses, RESULTS, LOG))
    return int(bool(complaint) or not all(status.is_ok for status in statuses))


def _plan(config: Path) -> Plan:
    try:
        return Plan(load_config(config), RESULTS, str(config))
    except AkaikeError as error:
        # If it is the config behind these results that has broken, they can no longer be taken for current.
        last_config, names = last_run(RESULTS)
        if last_config == config_name(config):
            plan = Plan(dict.fromkeys(names, error), RESULTS, str(config))
            lifecycle.require_own_folder(plan)
            with lock(RESULTS):
                lifecycle.conclude(plan, has_run=False)
        raise


def _run_snakemake(command: list[str], environment: dict[str, str]) -> str:
    """Returns its last words if it fails."""
    LOG.parent.mkdir(exist_ok=True)
    environment |= {lifecycle.LAUNCHER_VARIABLE: str(os.getpid())}
    with (
        LOG.open("wb", buffering=0) as log,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child,
        _stopping_on_request(child),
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


@contextmanager
def _stopping_on_request(snakemake: "subprocess.Popen[bytes]") -> Iterator[None]:
    """When the system asks this process to end, Snakemake and its jobs go first, and the run concludes."""
    requests = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    handled = [number for number in requests if signal.getsignal(number) == signal.SIG_DFL]  # not under nohup
    for number in handled:
        signal.signal(number, lambda *_: snakemake.kill())
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
