"""The report stage: tables, history and reports, drafted in the cache until `publish` puts them in place."""

import shutil
from dataclasses import replace
from pathlib import Path

from akaike.analysis import Analysis
from akaike.errors import AkaikeError
from akaike.history.file import read_history
from akaike.index.records import Outcome
from akaike.outputs.analysis import Run, now, write_analysis, write_settings
from akaike.outputs.outcome import outcome_of
from akaike.outputs.summary import write_summary
from akaike.outputs.versions import versions
from akaike.storage.files import file_hash, files_below, flush_folder
from akaike.workflow import software
from akaike.workflow.jobs.analyses import Failure, for_each_analysis, load_inputs
from akaike.workflow.jobs.job import Job
from akaike.workflow.results.folders import folder_names
from akaike.workflow.results.ownership import keep_edits, require_room
from akaike.workflow.results.provenance import Provenance
from akaike.workflow.sources import changed_during_run, find_sources


def draft_reports(job: Job) -> None:
    receipt, draft = map(Path, job.outputs)
    for abandoned in draft.parent.glob(f"draft.{'[0-9a-f]' * 16}*"):
        shutil.rmtree(abandoned)  # it may tell of a history that has since moved on
    run = Run(job.key, now(), job.sources.hashes, software.computing_key())
    partial = draft.with_name(f"{draft.name}.partial")
    outcomes, notices = _draft_analyses(job, partial, run)
    if outcomes[0].label:
        write_summary(job.settings, outcomes, partial)
    write_settings(job.settings, partial)
    made = Provenance(
        key=job.key,
        created=run.time.isoformat(),
        data=run.data,
        versions=versions(),
        code=run.code,
        notices=notices,
        outcomes=outcomes,
        files={path.relative_to(partial).as_posix(): file_hash(path) for path in files_below(partial)},
    )
    _prepare_to_publish(job, made)
    flush_folder(partial)
    partial.rename(draft)
    made.write(receipt)


def _draft_analyses(job: Job, draft: Path, run: Run) -> tuple[list[Outcome], list[str]]:
    """Returns each analysis's outcome, and the notices for the user."""
    inputs = load_inputs(job)
    blanks = {
        label: Outcome(label, job.settings.labels.get(label, label), f"analyses/{name}" if label else ".")
        for label, name in folder_names(inputs, Path(job.folder, "analyses")).items()
    }
    for blank in blanks.values():
        read_history(Path(job.folder, blank.folder))  # a damaged one must stop the job, not become a result

    def report(label: str, analysis: Analysis) -> tuple[Outcome, tuple[str, ...]]:
        blank = blanks[label]
        try:
            place = replace(run, history=Path(job.folder, blank.folder), analysis=blank.name)
            findings, notices = write_analysis(analysis, draft / blank.folder, place)
            return outcome_of(findings, blank), notices
        except Exception:
            shutil.rmtree(draft / blank.folder, ignore_errors=True)
            raise

    results = [
        (replace(blanks[label], problems=list(result.problems)), ())
        if isinstance(result, Failure)
        else result
        for label, result in for_each_analysis(job, inputs, report).items()
    ]
    notices = dict.fromkeys(notice for _, some in results for notice in some)
    return [outcome for outcome, _ in results], list(notices)


def _prepare_to_publish(job: Job, made: Provenance) -> None:
    """Here, because Snakemake deletes the outputs of `publish` before it starts that job."""
    if problem := changed_during_run(job.sources.hashes, find_sources(job.settings).hashes):
        raise AkaikeError(problem)
    places = {Path(job.folder, place): files for place, files in made.files_by_place.items()}
    require_room(places)
    for place in places:
        keep_edits(place)
