"""The report stage: tables, history and reports, drafted in the cache until `publish` puts them in place."""

import os
import shutil
from dataclasses import astuple, fields
from datetime import UTC, datetime
from pathlib import Path

from akaike.history.file import read_history, record_run
from akaike.history.records import Change, Changes
from akaike.history.snapshot import Causes, take_snapshot
from akaike.report.findings import Findings
from akaike.report.verdict import headline
from akaike.report.write import write_report
from akaike.tables import result_tables
from akaike.workflow import software
from akaike.workflow.batch import Failure, Records, for_each_analysis, load_inputs
from akaike.workflow.config_text import config_keys, config_text
from akaike.workflow.csv_text import csv_bytes, stacked
from akaike.workflow.files import files_below, flush_folder, folder_names
from akaike.workflow.job import Job
from akaike.workflow.provenance import Outcome, Provenance

_MOST_SUPPORT_COLUMNS = 40


def draft_reports(job: Job) -> None:
    receipt, draft = map(Path, job.outputs)
    for abandoned in draft.parent.glob("draft.*"):
        shutil.rmtree(abandoned)  # it may tell of a history that has since moved on
    inputs = load_inputs(job)
    places = {"": "."} if "" in inputs else {k: f"analyses/{v}" for k, v in folder_names(inputs).items()}
    for place in places.values():
        read_history(
            Path(job.folder, place)
        )  # a damaged history stops the job, and is not cached as a result
    created = _now()
    partial = draft.with_name(f"{draft.name}.partial")

    def report(label: str, records: Records, threads: int) -> tuple[Outcome, tuple[str, ...]]:
        folder = partial / places[label]
        try:
            findings = _findings(job, label, records, Path(job.folder, places[label]), created)
            _write_files(folder / "tables", findings.downloads)
            return _outcome(label, places[label], findings), write_report(findings, folder, threads)
        except Exception:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    results = [
        (Outcome(label, places[label], list(result.problems)), ()) if isinstance(result, Failure) else result
        for label, result in for_each_analysis(job, inputs, report).items()
    ]
    outcomes = [outcome for outcome, _ in results]
    notices = list(dict.fromkeys(notice for _, some in results for notice in some))
    if "" not in inputs:
        _summarise_analyses(job, outcomes, partial, with_pdf=any(partial.rglob("report.pdf")))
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


def _findings(job: Job, label: str, records: Records, home: Path, created: datetime) -> Findings:
    settings, frame = job.settings, records["frame"]
    ranking, checks, averages, resampling = map(records.get, ("ranking", "checks", "averages", "resampling"))
    assert ranking and checks and averages and resampling
    tables = result_tables(ranking, checks, averages, resampling)
    downloads = {f"{name}.csv": csv_bytes(columns) for name, columns in tables.items()}
    causes = Causes(
        data=job.sources.data | job.sources.predict,
        config={key: value for key, value in config_keys(settings).items() if key not in ("title", "labels")},
        software=software.versions() | {"code": software.computing_key()},
    )
    # The checks' messages cite lines, which move when another site's rows are added to the file.
    numbers = [content for name, content in downloads.items() if name != "checks.csv"]
    snapshot = take_snapshot(frame, ranking, checks, averages, causes, numbers)
    changes = record_run(home, snapshot, frame.table, created)
    return Findings(
        name=f"{settings.name}: {label}" if label else settings.name,
        title=f"{settings.title}: {label}" if label and settings.title else settings.title,
        labels=settings.labels,
        summary=frame.summary,
        ranking=ranking,
        checks=checks,
        averages=averages,
        resampling=resampling,
        changes=changes,
        config_text=config_text(settings),
        versions=software.versions(),
        created=created,
        new_rows=records.get("new"),
        downloads=downloads | {"changes.csv": _changes_table(changes)},
    )


def _changes_table(changes: Changes) -> bytes:
    rows = [astuple(change) for change in changes.changes]
    return csv_bytes({field.name: [row[at] for row in rows] for at, field in enumerate(fields(Change))})


def _outcome(label: str, folder: str, findings: Findings) -> Outcome:
    ranking, baselines = findings.ranking, findings.resampling.baselines
    selection = ranking.selection
    if ranking.is_all_subsets:
        support = [(term.term, term.summed_weight) for term in ranking.importance if not term.kept]
    else:
        support = list(zip(selection.model, selection.weight[: ranking.ranked], strict=False))
    return Outcome(
        label,
        folder,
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


def _summarise_analyses(job: Job, outcomes: list[Outcome], draft: Path, with_pdf: bool) -> None:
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
    write_overview(job.settings, outcomes, draft, with_pdf)
