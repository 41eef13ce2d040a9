"""Puts a finished draft in the place of a dataset's earlier results."""

from pathlib import Path

from akaike.workflow import outdated, provenance
from akaike.workflow.files import link_or_copy, write_file
from akaike.workflow.job import Job


def publish(job: Job) -> None:
    folder, draft, receipt = Path(job.folder), job.input("draft"), job.input("receipt")
    made = provenance.read_provenance(receipt)
    assert made is not None
    fresh = {folder, *(folder / outcome.folder for outcome in made.outcomes if not outcome.problems)}
    for place in fresh:
        _clear(place)
    for name in made.files:
        link_or_copy(draft / name, folder / name)

    reasons = {folder / outcome.folder: outcome.problems[0] for outcome in made.outcomes if outcome.problems}
    for place in sorted(set(folder.glob("analyses/*/")) - fresh):
        outdated.mark(place, reasons.get(place, "The data or the config no longer has this analysis."))

    _prune(job)
    write_file(folder / provenance.FILE_NAME, receipt.read_bytes())  # last, as it vouches for the rest


def _clear(place: Path) -> None:
    for name in outdated.PUBLISHED:
        outdated.remove(place / name)
        outdated.remove(outdated.set_aside_name(place / name))
    for partial in place.glob(".*.partial"):
        partial.unlink()


def _prune(job: Job) -> None:
    """Only now, so that a failure that is put right finds its earlier stages still cached."""
    wanted = {*job.keys.values(), job.edition}
    for path in Path(job.folder, "cache").iterdir():
        if path.suffix == ".partial" or wanted.isdisjoint(path.name.split(".")):
            outdated.remove(path)
