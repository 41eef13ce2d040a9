import os

import numpy as np
import pandas as pd
import pytest

import akaike
from akaike import parallel
from akaike.parallel import available_cores, in_parallel


def test_only_long_work_goes_to_processes_and_results_keep_their_order():
    def where(seconds):
        results = list(in_parallel(lambda item: (item, os.getpid()), range(40), 2, seconds))
        assert [item for item, _ in results] == list(range(40))
        return {process for _, process in results}

    assert where(1) == {os.getpid()}
    assert os.getpid() not in where(100)


def test_a_fault_of_the_machine_reaches_the_caller():
    def write(item):
        if item == 7:
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        list(in_parallel(write, range(12), 2, 100))


def test_processes_give_the_numbers_of_one_thread(monkeypatch):
    random = np.random.default_rng(1)
    data = pd.DataFrame(random.normal(size=(60, 8)), columns=list("abcdefgh"))
    data["y"] = random.poisson(np.exp(1 + 0.5 * data.a))
    monkeypatch.setattr(parallel, "WORTH_A_PROCESS", 0)
    one, two = (
        akaike.compare(data, all_subsets="y ~ .", family="poisson", resamples=20, threads=threads)
        for threads in (1, 2)
    )
    for table in ("selection", "importance", "predictions"):
        pd.testing.assert_frame_equal(getattr(one, table), getattr(two, table), check_exact=True)


@pytest.mark.parametrize("variable", ["SLURM_CPUS_PER_TASK", "NSLOTS", "LOKY_MAX_CPU_COUNT"])
def test_an_allotment_limits_the_cores_and_never_adds_any(monkeypatch, variable):
    cores = available_cores()
    monkeypatch.setenv(variable, "100000")
    assert available_cores() == cores
    monkeypatch.setenv(variable, "1")
    assert available_cores() == 1
