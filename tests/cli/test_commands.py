import os
import pty
import subprocess
from contextlib import suppress

import pytest
from workflow_project import AKAIKE, HAS_PANGO, PLOTS, Project, plots

from akaike.cli import main


def test_init_writes_examples_that_pass_the_check(tmp_path, capsys):
    assert main(["init", str(tmp_path / "new")]) == 0
    assert main(["check", str(tmp_path / "new/config.yaml")]) == 0
    said = capsys.readouterr().out
    assert "Rows: 333 used of 344" in said and "Adelie (reference)" in said
    assert "Candidates: 64" in said and "moisture + nitrogen" in said


def test_init_replaces_nothing(tmp_path, capsys):
    (tmp_path / "config.yaml").write_text("mine")
    assert main(["init", str(tmp_path)]) == 1
    assert "config.yaml" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_check_gives_every_problem_and_writes_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(
        tmp_path,
        good=PLOTS,
        key=PLOTS | {"famly": "poisson"},
        columns=PLOTS | {"models": {"a": "y ~ wett", "b": "y ~ shadow"}},
        guard=PLOTS | {"models": {"a": "wren ~ wet", "b": "robin ~ wet"}, "predict": "absent.csv"},
    )
    project.write("plots.csv", [*plots(), "1,,1,clay,1,1,0"])
    assert main(["check", "config.yaml"]) == 1
    said = capsys.readouterr()
    assert "1 lost with no wet (plots.csv, line 42)" in said.out
    assert all(word in said.err for word in ("famly", "wett", "shadow", "absent.csv", "robin"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["config.yaml", "plots.csv"]


def test_a_missing_config_and_a_wrong_flag_get_one_message(tmp_path, capsys):
    project = Project(tmp_path)
    assert main(["check", str(tmp_path / "confg.yaml")]) == 1
    assert "Did you mean 'config.yaml'?" in capsys.readouterr().err
    assert "--no-such-flag" in project.run("--no-such-flag", expect=1)


def test_a_dry_run_shows_the_jobs_and_writes_no_results(tmp_path):
    project = Project(tmp_path)
    assert "checks" in project.run("-n")
    assert not project.results.exists()


def test_a_terminal_gets_one_line_of_progress(tmp_path):
    project, (screen, terminal), shown = Project(tmp_path), pty.openpty(), b""
    command = [*AKAIKE, "run", "config.yaml"]
    with subprocess.Popen(command, cwd=tmp_path, env=project.environment, stdout=terminal) as process:
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(screen, 10_000):
                shown += more
    os.close(screen)
    progress = shown.decode().rpartition("\033[K")[0]
    assert process.returncode == 0
    assert "plots, fit" in progress and "\n" not in progress


@pytest.mark.skipif(not HAS_PANGO, reason="needs Pango to take away")
def test_without_pango_the_rest_is_written(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "broken").mkdir()
    project.write("broken/weasyprint.py", ["raise OSError('cannot load library libpango')"])
    project.environment["PYTHONPATH"] = str(tmp_path / "broken")
    assert "pango" in project.run()
    assert project.table("selection") and (project.results / "plots/report.html").exists()
    assert not (project.results / "plots/report.pdf").exists()
