"""One analysis's tables, history and report."""

import os
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from akaike.analysis import Analysis
from akaike.config.settings import Settings
from akaike.formula.smooths import mapped_columns
from akaike.formula.spec import Constraints
from akaike.history.file import record_run
from akaike.history.records import Changes
from akaike.history.snapshot import Causes, take_snapshot
from akaike.outputs.config_text import config_keys, config_text
from akaike.outputs.csv_text import csv_bytes
from akaike.outputs.r_script.script import check_files
from akaike.outputs.versions import requirements_text, versions
from akaike.report.findings import Findings
from akaike.report.write import write_report
from akaike.tables import tables_of
from akaike.tables.rows import correlations_table, row_headers

_CHANGE_COLUMNS = ("kind", "subject", "before", "after", "message")
_APPEARANCE = ("title", "labels", "pdf", "figures", "table_rows")


def now() -> datetime:
    fixed = os.environ.get("SOURCE_DATE_EPOCH")
    return datetime.fromtimestamp(int(fixed), UTC) if fixed else datetime.now(UTC).replace(microsecond=0)


@dataclass(frozen=True)
class Run:
    """What a workflow knows beyond the analysis. In Python, the defaults serve."""

    key: str = ""  # the same when a job is repeated
    time: datetime = field(default_factory=now)
    data: dict[str, str] = field(default_factory=dict)  # each file's SHA-256
    code: str = ""  # a hash of akaike's
    history: Path | None = None  # the folder of the history that this run joins
    analysis: str = ""  # its display name, if it is one of many


def write_analysis(analysis: Analysis, folder: Path, run: Run) -> tuple[Findings, tuple[str, ...]]:
    """Writes `tables/`, `figures/` and the reports. Returns the findings, and any notices for the user."""
    script = check_files(analysis, row_headers(analysis.frame, analysis.averages.rows))
    findings = replace(findings_of(analysis, run), has_r_script=bool(script))
    write_files(folder / "tables", findings.downloads | script)
    return findings, write_report(findings, folder)


def write_settings(settings: Settings, folder: Path) -> None:
    """What it takes to repeat the analysis."""
    texts = {"config.yaml": config_text(settings), "requirements.txt": requirements_text()}
    write_files(folder, {name: text.encode() for name, text in texts.items()})


def write_files(folder: Path, contents: dict[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)


def findings_of(analysis: Analysis, run: Run) -> Findings:
    """Writes nothing, unless the run has a history to join."""
    findings = bare_findings(analysis, run)
    findings = replace(
        findings, downloads={f"{name}.csv": csv_bytes(t) for name, t in tables_of(analysis).items()}
    )
    if run.history is None:
        return findings
    changes = _join_history(analysis, findings, run, run.history)
    table = {name: [getattr(change, name) for change in changes.changes] for name in _CHANGE_COLUMNS}
    return replace(
        findings, changes=changes, downloads=findings.downloads | {"changes.csv": csv_bytes(table)}
    )


def bare_findings(analysis: Analysis, run: Run) -> Findings:
    """Without the tables' files or the history."""
    settings, frame, specs = analysis.settings, analysis.frame, analysis.ranking.settlement.specs
    if frame.constraints is None and len(specs) != analysis.ranking.candidates:  # one stands for several
        specs = tuple(space.spec for space in analysis.settled.spaces)
    suffix = run.analysis and f": {run.analysis}"
    return Findings(
        name=settings.name + suffix,
        title=settings.title and settings.title + suffix,
        labels=settings.labels,
        summary=frame.summary,
        ranking=analysis.ranking,
        checks=analysis.checks,
        averages=analysis.averages,
        resampling=analysis.resampling,
        changes=None,
        config_text=config_text(settings),
        versions=versions(),
        created=run.time,
        specs=specs,
        constraints=frame.constraints or Constraints(),
        coordinates=tuple(
            dict.fromkeys([*frame.sampling.space, *mapped_columns(t for s in specs for t in s.terms)])
        ),
        downloads={},
        correlations=correlations_table(frame),
        pdf=settings.pdf,
        repairs=analysis.repairs,
        figures=settings.figures,
        table_rows=settings.table_rows,
        index=("../../../index.html" if run.analysis else "../index.html") if run.history else "",
    )


def _join_history(analysis: Analysis, findings: Findings, run: Run, folder: Path) -> Changes:
    config = {key: value for key, value in config_keys(analysis.settings).items() if key not in _APPEARANCE}
    causes = Causes(run.data, config, versions() | {"code": run.code})
    # These cite lines, which move when another site's rows are added to the file.
    numbers = [
        content for name, content in findings.downloads.items() if name not in ("checks.csv", "rows.csv")
    ]
    snapshot = take_snapshot(
        analysis.frame, findings.ranking, findings.checks, findings.averages, causes, numbers
    )
    return record_run(folder, snapshot, analysis.frame.table, run.time, run.key).labelled(findings.label)
