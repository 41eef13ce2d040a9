"""Windows has no fork, fcntl, SIGHUP or bash. Here they are taken away from every Python that starts."""

import errno
import os
import sys

import pytest
from workflow_project import QUICK, Project

from akaike.workflow.results.locking import FolderBusyError, lock

WITHOUT_UNIX = """
import os, signal, sys
sys.modules.update(dict.fromkeys(["fcntl", "pwd", "grp", "termios"]))
def refuse(event, arguments):
    if event in ("os.fork", "os.forkpty"):
        raise RuntimeError("forked")
sys.addaudithook(refuse)
for name in ("fork", "forkpty", "killpg", "setsid", "sched_getaffinity", "symlink"):
    vars(os).pop(name, None)
del signal.SIGHUP
os.environ["USERNAME"] = "as on Windows"
"""
COMPARE = """
import akaike, akaike.parallel, pandas, sys
akaike.parallel.WORTH_A_PROCESS = 0
result = akaike.compare(pandas.read_csv("plots.csv"), all_subsets="wren ~ wet + shade", family="poisson",
                        resamples=20, threads=2)
print(result.selection.model[0], "joblib" in sys.modules)
"""


@pytest.fixture
def project(tmp_path):
    birds = {"family": "poisson", "all_subsets": "response ~ wet + shade", "responses": ["wren", "robin"]}
    project = Project(tmp_path, birds={key: QUICK[key] for key in ("data", "resamples", "pdf")} | birds)
    project.environment = project.with_start_up(WITHOUT_UNIX)
    return project


def test_compare_needs_nothing_of_unix(project):
    project.write("script.py", [COMPARE])  # with no guard on __main__, as users write them
    assert project.call(sys.executable, "script.py").strip() == "wet True"


def test_a_run_needs_nothing_of_unix(project):
    project.run("--cores", "2", "--default-resources", "shell_exec='/bin/sh'")
    assert [row["state"] for row in project.table("analyses", "birds")] == ["ok", "ok"]
    assert "on 2 thread(s)" in next(project.folder.glob("logs/birds/report.*")).read_text()


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_disk_without_locks_still_keeps_a_second_run_out(tmp_path, monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", flock)
    with lock(tmp_path), pytest.raises(FolderBusyError, match="delete"), lock(tmp_path):
        pass
    with lock(tmp_path):
        pass
