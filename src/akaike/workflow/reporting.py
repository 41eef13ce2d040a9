"""The report stage: tables, history and reports, drafted in the cache until `publish` puts them in place."""

import os
import shutil
from dataclasses import astuple, fields, replace
from datetime import UTC, datetime
from pathlib import Path

from akaike.history.file import read_history, record_run
from akaike.history.records import Change, Changes
from akaike.history.snapshot import Causes, take_snapshot
from akaike.report.findings import Findings
from akaike.report.verdict import headline
from akaike.report.write import load_libraries, write_report
from akaike.storage.files import files_below, flush_folder, folder_names
from akaike.tables import result_tables
from akaike.workflow import software
from akaike.workflow.batch import Failure, Records, for_each_analysis, load_inputs
from akaike.workflow.config_text import config_keys, config_text
from akaike.workflow.csv_text import csv_bytes, stacked
from akaike.workflow.job import Job
from akaike.workflow.provenance import Outcome, Provenance

_MOST_SUPPORT_COLUMNS = 40
_REPORTS_IN_A_PROCESS = 4


def draft_reports(job: Job) -> None:
    receipt, draft = map(Path, job.outputs)
    for abandoned in draft.parent.glob("draft.*"):
        shutil.rmtree(abandoned)  # it may tell of a history that has since moved on
    created = _now()
    partial = draft.with_name(f"{draft.name}.partial")
    outcomes, notices = _draft_analyses(job, partial, created)
    if outcomes[0].label:
        _summarise_analyses(job, outcomes, partial)
    _write_files(partial, {"config.yaml": config_text(job.settings).encode(), "requirements.txt": _pins()})
    flush_folder(partial)
    partial.rename(draft)
    Provenance(
        key=job.keys["report"],
        edition=job.edition,
        created=created.isoformat(),
        data=job.sources.data | job.sources.predict,
        versions=software.versions(),
        code=software.computing_key(),
        notices=notices,
        outcomes=outcomes,
        files=[path.relative_to(draft).as_posix() for path in files_below(draft)],
    ).write(receipt)


def _draft_analyses(job: Job, draft: Path, created: datetime) -> tuple[list[Outcome], list[str]]:
    """Returns each analysis's outcome, and the notices for the user."""
    inputs = load_inputs(job)
    blanks = {
        label: Outcome(label, job.settings.labels.get(label, label), f"analyses/{name}" if label else ".")
        for label, name in folder_names(inputs).items()
    }
    for blank in blanks.values():
        read_history(Path(job.folder, blank.folder))  # a damaged one must stop the job, not become a result
    if len(inputs) > 1:
        load_libraries()

    def report(label: str, records: Records, threads: int) -> tuple[Outcome, tuple[str, ...]]:
        folder = draft / blanks[label].folder
        try:
            findings = _findings(job, blanks[label], records, created)
            _write_files(folder / "tables", findings.downloads)
            notices = write_report(findings, folder, threads)
            return _filled(blanks[label], findings), notices
        except Exception:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    results = [
        (replace(blanks[label], problems=list(result.problems)), ())
        if isinstance(result, Failure)
        else result
        for label, result in for_each_analysis(job, inputs, report, _REPORTS_IN_A_PROCESS).items()
    ]
    notices = dict.fromkeys(notice for _, some in results for notice in some)
    return [outcome for outcome, _ in results], list(notices)


def _now() -> datetime:
    fixed = os.environ.get("SOURCE_DATE_EPOCH")
    return datetime.fromtimestamp(int(fixed), UTC) if fixed else datetime.now(UTC).replace(microsecond=0)


def _pins() -> bytes:
    libraries = {name: version for name, version in software.versions().items() if name.islower()}
    return "".join(f"{name}=={version}\n" for name, version in libraries.items() if name != "akaike").encode()


def _write_files(folder: Path, contents: dict[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)


def _findings(job: Job, analysis: Outcome, records: Records, created: datetime) -> Findings:
    settings, frame = job.settings, records["frame"]
    ranking, checks, averages = records["ranking"], records["checks"], records["averages"]
    tables = result_tables(ranking, checks, averages, records["resampling"])
    downloads = {f"{name}.csv": csv_bytes(columns) for name, columns in tables.items()}
    # The checks' messages cite lines, which move when another site's rows are added to the file.
    numbers = [content for name, content in downloads.items() if name != "checks.csv"]
    snapshot = take_snapshot(frame, ranking, checks, averages, _causes(job), numbers)
    changes = record_run(Path(job.folder, analysis.folder), snapshot, frame.table, created)
    suffix = analysis.label and f": {analysis.name}"
    return Findings(
        name=settings.name + suffix,
        title=settings.title and settings.title + suffix,
        labels=settings.labels,
        summary=frame.summary,
        ranking=ranking,
        checks=checks,
        averages=averages,
        resampling=records["resampling"],
        changes=changes,
        config_text=config_text(settings),
        versions=software.versions(),
        created=created,
        specs=frame.specs,
        new_rows=records.get("new"),
        downloads=downloads | {"changes.csv": _changes_table(changes)},
    )


def _causes(job: Job) -> Causes:
    config = config_keys(replace(job.settings, title=None, labels={}))
    versions = software.versions() | {"code": software.computing_key()}
    return Causes(job.sources.data | job.sources.predict, config, versions)


def _changes_table(changes: Changes) -> bytes:
    rows = [astuple(change) for change in changes.changes]
    return csv_bytes({field.name: [row[at] for row in rows] for at, field in enumerate(fields(Change))})


def _filled(blank: Outcome, findings: Findings) -> Outcome:
    ranking, baselines = findings.ranking, findings.resampling.baselines
    selection = ranking.selection
    if ranking.is_all_subsets:
        support = [(term.term, term.summed_weight) for term in ranking.importance if not term.kept]
    else:
        support = list(zip(selection.model, selection.weight[: ranking.ranked], strict=False))
    return replace(
        blank,
        verdict=headline(ranking, findings.checks),
        best=selection.model[0],
        weight=float(selection.weight[0]),
        criterion=ranking.criterion,
        is_all_subsets=ranking.is_all_subsets,
        failed_checks=[check.check for check in findings.checks.items if check.status == "fail"],
        changed=findings.changes.run_times[-1] if findings.changes else "",
        support={name: float(weight) for name, weight in support[:_MOST_SUPPORT_COLUMNS]},
        above_noise=[baseline.term for baseline in baselines if baseline.supported] if baselines else None,
    )


def _summarise_analyses(job: Job, outcomes: list[Outcome], draft: Path) -> None:
    """Gives a dataset with `responses` or `by` the files of any other: stacked tables and one report."""
    from akaike.index.overview import write_overview

    tables: dict[str, dict[str, bytes]] = {}
    for outcome in outcomes:
        for path in sorted((draft / outcome.folder / "tables").glob("*.csv")):
            tables.setdefault(path.name, {})[outcome.label] = path.read_bytes()
    summary: dict[str, list[object]] = {
        "analysis": [outcome.label for outcome in outcomes],
        "state": ["failed" if outcome.problems else "ok" for outcome in outcomes],
        "best": [outcome.best for outcome in outcomes],
        "weight": [outcome.weight for outcome in outcomes],
        "criterion": [outcome.criterion for outcome in outcomes],
        "failed_checks": ["; ".join(outcome.failed_checks) for outcome in outcomes],
        "reason": [" ".join(outcome.problems) for outcome in outcomes],
    }
    contents = {name: stacked(parts, "analysis") for name, parts in tables.items()}
    _write_files(draft / "tables", contents | {"analyses.csv": csv_bytes(summary)})
    write_overview(job.settings, outcomes, draft, with_pdf=any(draft.rglob("report.pdf")))
