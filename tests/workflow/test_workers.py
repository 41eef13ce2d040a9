import psutil
from workflow_project import QUICK, Project

# Notes the process in which each job's script runs, and can end it as a lack of memory would.
WATCHED = """
import os, pathlib, signal, sys
def watch(event, arguments):
    if event == "exec" and (script := pathlib.Path(arguments[0].co_filename)).parent.name == "scripts":
        with open("jobs.txt", "a") as file:
            print(script.stem, os.getpid(), file=file)
        if script.stem == "fit" and "doomed" in sys.argv[-1] and os.path.exists("kill"):
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
"""


def watched(folder, **datasets):
    project = Project(folder, **datasets)
    project.environment = project.with_start_up(WATCHED)
    return project


def processes(project):
    return [int(line.split()[1]) for line in (project.folder / "jobs.txt").read_text().splitlines()]


def test_jobs_share_a_worker_that_ends_with_the_run_and_give_the_results_of_separate_processes(tmp_path):
    shared, apart = (watched(tmp_path / name, plots=QUICK | {"resamples": 20}) for name in ("a", "b"))
    shared.run("--cores", "1")
    [worker] = set(processes(shared))
    assert not psutil.pid_exists(worker)
    assert next(shared.folder.glob("logs/plots/fit.*")).read_text() == "fit of plots, on 1 thread(s)\ndone\n"

    apart.give_each_job_a_process()
    apart.run()
    assert len(set(processes(apart))) == len(processes(apart)) == len(processes(shared))
    assert apart.files("*.csv", "report.html") == shared.files("*.csv", "report.html")


def test_a_worker_that_is_killed_fails_only_its_own_job(tmp_path):
    project = watched(tmp_path, doomed=QUICK, plots=QUICK)
    (tmp_path / "kill").touch()
    project.run("--cores", "1", expect=1)
    assert project.status()["plots"]["state"] == "ok"
    assert project.status()["doomed"]["state"] != "ok"
    assert "perhaps for lack of memory" in (tmp_path / "logs/snakemake.log").read_text()
    (tmp_path / "kill").unlink()
    project.run()
