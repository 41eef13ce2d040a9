import os
import random
import resource
import signal
import time
from contextlib import suppress

import pytest
from pypdf import PdfReader
from workflow_project import AKAIKE, PLOTS, SNAKEMAKE, Project, plots

from akaike.locations import WORKFLOW
from akaike.workflow.results.locking import lock

KILLS = int(os.environ.get("AKAIKE_TEST_KILLS", "3"))
RESULTS = ("*.csv", "report.html", "history.json", "status.json")


@pytest.fixture(scope="module")
def second_week(tmp_path_factory):
    """A project with new data to analyse, the results that it should reach, and how long that takes."""
    waiting = Project(tmp_path_factory.mktemp("waiting"))
    waiting.run()
    waiting.write("plots.csv", plots(50))
    finished = waiting.copy(tmp_path_factory.mktemp("finished"))
    start = time.monotonic()
    finished.run()
    assert len(finished.history()) == 2
    return waiting, finished.files(*RESULTS), time.monotonic() - start


# Holds a job at its start, until the test lets it go.
PAUSED = """
import os, pathlib, sys, time
def pause(event, arguments):
    if event == "exec" and arguments[0].co_filename.endswith("scripts/" + os.environ["PAUSE_AT"]):
        pathlib.Path("paused").touch()
        while pathlib.Path("paused").exists():
            time.sleep(0.05)
sys.addaudithook(pause)
"""


def paused_at(project, script):
    project.environment = project.with_start_up(PAUSED) | {"PAUSE_AT": script}
    process = project.start(start_new_session=True)
    while not (project.folder / "paused").exists():
        assert process.poll() is None
        time.sleep(0.05)
    project.environment["PAUSE_AT"] = "nowhere"
    return process


@pytest.mark.parametrize(
    ("request_", "state"),
    [(signal.SIGTERM, "unfinished"), (signal.SIGHUP, "unfinished"), (signal.SIGKILL, "running")],
)
def test_a_run_that_is_stopped_leaves_nothing_looking_current(second_week, tmp_path, request_, state):
    project = second_week[0].copy(tmp_path)
    process = paused_at(project, "ingest.py")
    (os.kill if request_ == signal.SIGTERM else os.killpg)(process.pid, request_)
    (tmp_path / "paused").unlink()
    assert process.wait() != 0
    assert project.status()["plots"]["state"] == state
    assert "not up to date" in (project.results / "index.html").read_text()
    assert "Out of date" in (project.results / "plots/report.html").read_text()
    assert not (project.results / "plots/tables").exists()
    pdf = project.results / "plots/report.pdf"
    assert not pdf.exists() or "OUT OF DATE" in PdfReader(pdf).pages[0].extract_text()


@pytest.mark.parametrize(
    ("script", "changed"), [("fit.py", "plots.csv"), ("index.py", "plots.csv"), ("fit.py", "config.yaml")]
)
def test_what_is_replaced_during_a_run_does_not_end_as_ok(second_week, tmp_path, script, changed):
    project = second_week[0].copy(tmp_path)
    process = paused_at(project, script)
    if changed == "plots.csv":
        project.write(changed, plots(55))
    else:
        project.configure(plots=PLOTS | {"criterion": "BIC"})
    (tmp_path / "paused").unlink()
    assert process.wait() == 1
    assert project.status()["plots"]["problems"][0].startswith(f"{changed} changed during the run")
    assert "Out of date" in (project.results / "plots/report.html").read_text()


@pytest.mark.parametrize("attempt", range(KILLS))
def test_a_killed_run_is_finished_by_the_next(second_week, tmp_path, attempt):
    waiting, wanted, seconds = second_week
    project = waiting.copy(tmp_path)
    process = project.start(start_new_session=True)
    time.sleep(seconds * (attempt + random.Random(attempt).random()) / KILLS)
    with suppress(ProcessLookupError):
        # In turn: every process at once, as in a reboot, and only the command, which leaves orphans.
        (os.kill if attempt % 2 else os.killpg)(process.pid, signal.SIGKILL)
    process.wait()
    project.run()
    assert project.files(*RESULTS) == wanted


@pytest.mark.parametrize("room", [3_000, 40_000])
def test_a_run_that_cannot_write_is_finished_by_the_next(second_week, tmp_path, room):
    waiting, wanted, _ = second_week
    project = waiting.copy(tmp_path)
    project.run(expect=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert not (project.results / "status.json").exists() or project.status()["plots"]["state"] != "ok"
    assert (project.results / "plots/report-out-of-date.html").exists()
    project.run()
    assert project.files(*RESULTS) == wanted
    assert not list(project.results.rglob("*out-of-date*"))


@pytest.mark.parametrize(
    "command",
    [
        [*AKAIKE, "run", "config.yaml"],
        [*SNAKEMAKE, "-s", WORKFLOW / "Snakefile", "--cores", "1", "--configfile", "config.yaml"],
    ],
)
def test_a_second_run_at_the_same_time_is_refused(tmp_path, command):
    project = Project(tmp_path)
    with lock(project.results):
        assert "Another run is already writing" in project.call(*command, expect=1)
    assert [path.name for path in project.results.iterdir()] == [".lock"]


def test_a_damaged_history_is_left_for_the_user(second_week, tmp_path):
    waiting, wanted, _ = second_week
    project = waiting.copy(tmp_path)
    history = project.results / "plots/history.json"
    whole = history.read_text()
    history.write_text(whole[:100])
    assert "history.json is damaged" in project.run(expect=1)
    assert history.read_text() == whole[:100]
    history.write_text(whole)
    project.run()
    assert project.files(*RESULTS) == wanted
