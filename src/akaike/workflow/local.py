"""A run on this machine with no flags for Snakemake. Usage: python -m akaike.workflow.local CORES

It goes through Snakemake's API, since its command loads every plugin first, and then limits the rate of
jobs, which costs a second at the end.
"""

import sys
from contextlib import suppress

from akaike.locations import WORKFLOW
from akaike.processes import exit_after


def run(cores: int) -> int:
    """With the settings of profiles/default/."""
    from snakemake.api import SnakemakeApi
    from snakemake.scheduling.greedy import SchedulerSettings
    from snakemake.settings import types as settings

    with SnakemakeApi(settings.OutputSettings()) as api:
        try:
            workflow = api.workflow(settings.ResourceSettings(cores=cores), snakefile=WORKFLOW / "Snakefile")
            workflow.dag(settings.DAGSettings(force_incomplete=True)).execute_workflow(
                execution_settings=settings.ExecutionSettings(keep_going=True, lock=False),
                scheduling_settings=settings.SchedulingSettings(scheduler="greedy"),
                scheduler_settings=SchedulerSettings(),
            )
        except Exception as error:
            api.print_exception(error)
            return 1
    return 0


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        exit_after(lambda: run(int(sys.argv[1])))
