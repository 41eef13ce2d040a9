"""Puts a finished draft in the place of a dataset's earlier results."""

import json
from pathlib import Path

from akaike.storage.files import files_below, link_or_copy, write_file, write_json
from akaike.workflow import outdated, provenance
from akaike.workflow.job import Job


def publish(job: Job) -> None:
    folder, draft, receipt = Path(job.folder), job.input("draft"), job.input("receipt")
    made = provenance.read_provenance(receipt)
    assert made is not None
    fresh = {".", *(outcome.folder for outcome in made.outcomes if not outcome.problems)}
    for place in fresh:
        _replace_files(draft / place, folder / place)

    reasons = {folder / outcome.folder: outcome.problems[0] for outcome in made.outcomes if outcome.problems}
    for stale in set(folder.glob("analyses/*/")) - {folder / place for place in fresh}:
        outdated.mark(stale, reasons.get(stale, "The data or the config no longer has this analysis."))

    _prune(job)
    write_file(folder / provenance.FILE_NAME, receipt.read_bytes())  # last, as it vouches for the rest


def _replace_files(source: Path, place: Path) -> None:
    """Deletes only what was published here before, since users keep files of their own beside ours."""
    outdated.unmark(place)
    manifest = place / outdated.MANIFEST
    earlier = json.loads(manifest.read_bytes()) if manifest.exists() else []
    for path in [*place.glob("*.*"), *place.glob("*/*")]:
        if path.relative_to(place).as_posix() in earlier or path.match(".*.partial"):
            path.unlink()
    found = (path.relative_to(source) for path in files_below(source))
    names = [name.as_posix() for name in found if name.parts[0] != "analyses"]
    write_json(manifest, names)
    for name in names:
        link_or_copy(source / name, place / name)


def _prune(job: Job) -> None:
    """Only now, so that a failure that is put right finds its earlier stages still cached."""
    wanted = {*job.keys.values(), job.edition}
    for path in Path(job.folder, "cache").iterdir():
        if path.is_file() and wanted.isdisjoint(path.name.split(".")):
            path.unlink()
