import os
import re

import pytest
from workflow_project import PLOTS, Project

# Never by default: on a real cluster, this would submit jobs.
pytestmark = pytest.mark.skipif(not os.environ.get("AKAIKE_TEST_SLURM"), reason="needs a Slurm to test on")

SLURM = ["--profile", "slurm", "--slurm-status-command", "squeue", "--slurm-no-account"]
QUICKLY = ["--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"]
COUNTS = {"data": "plots.csv", "family": "poisson", "all_subsets": "wren ~ wet * shade + soil"}
SPECIES = COUNTS | {"all_subsets": "response ~ wet + shade", "responses": ["wren", "robin"]}


@pytest.mark.parametrize(
    ("datasets", "flags", "submissions"),
    [
        ({"plots": PLOTS, "counts": COUNTS, "species": SPECIES}, [], 6),
        ({"counts": COUNTS}, ["--config", "shards=3"], 5),
    ],
)
def test_slurm_gives_the_tables_of_a_local_run(tmp_path, datasets, flags, submissions):
    local, cluster = Project(tmp_path / "local", **datasets), Project(tmp_path / "cluster", **datasets)
    local.run()
    cluster.run(*SLURM, *QUICKLY, *flags)
    assert cluster.files() == local.files()
    log = (cluster.folder / "logs/snakemake.log").read_text()
    assert log.count("has been submitted with SLURM jobid") == submissions


def test_a_failed_job_is_retried_with_more_memory_and_fails_alone(tmp_path):
    project = Project(tmp_path, plots=PLOTS, typo=PLOTS | {"models": {"a": "y ~ wett"}})
    assert "wett" in project.run(*SLURM, *QUICKLY, "--retries", "1", expect=1)
    assert [entry["state"] for entry in project.status().values()] == ["ok", "failed"]
    log = (tmp_path / "logs/snakemake.log").read_text()
    first, second = dict.fromkeys(re.findall(r"logs/typo/ingest.*?mem_mb=(\d+)", log, re.DOTALL))
    assert int(second) == 2 * int(first)
