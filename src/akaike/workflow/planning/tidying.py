"""Removes from the cache what Snakemake would wrongly take for finished work."""

import zipfile
from pathlib import Path

from akaike.workflow.planning.plan import Plan
from akaike.workflow.results.listings import ALL_CURRENT, are_whole
from akaike.workflow.size import read_size


def tidy_cache(plan: Plan) -> None:
    if not are_whole(plan.results):
        (plan.results / ALL_CURRENT).unlink(missing_ok=True)
    for dataset in plan.datasets.values():
        cache = dataset.folder / "cache"
        if dataset.has_work:
            # The key may be that of results which have since been damaged, or marked as out of date.
            (cache / f"report.{dataset.keys['report']}.json").unlink(missing_ok=True)
        if read_size(dataset.size_file) is None:
            for name in (dataset.size_file.name, f"sized.{dataset.keys['ingest']}.done"):
                (cache / name).unlink(missing_ok=True)
        for stage, key in dataset.keys.items():
            for path in cache.glob(f"{stage}.{key}*.npz"):
                if not _is_intact(path):
                    path.unlink()


def _is_intact(archive: Path) -> bool:
    """By its checksums."""
    try:
        with zipfile.ZipFile(archive) as opened:
            return bool(opened.namelist()) and opened.testzip() is None
    except Exception:  # a damaged header can raise almost anything
        return False
