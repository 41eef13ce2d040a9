"""The two files that list every dataset: `status.json` and `index.html`."""

from pathlib import Path

from akaike.index.records import DatasetStatus
from akaike.workflow.results import configs
from akaike.workflow.results.provenance import read_provenance
from akaike.workflow.results.status import STATUS_FILE, published_status, write_status

ALL_CURRENT = ".up-to-date"  # Snakemake reruns the index while this file is missing


def index_published(results: str, config: str | None, names: dict[str, str]) -> str | None:
    """The index rule, which runs when every dataset is published. Returns what is wrong, if anything."""
    statuses = []
    for folder, name in names.items():
        made = read_provenance(Path(results, folder))
        assert made is not None
        statuses.append(published_status(name, Path(results, folder), made))
    write_listings(Path(results), config, statuses)
    return "\n\n".join(problem for status in statuses for problem in status.problems) or None


def write_listings(results: Path, config: str | None, statuses: list[DatasetStatus]) -> None:
    index = results / "index.html"
    try:
        configs.claim(results, config, [status.name for status in statuses])
        changed = write_status(results, config, statuses)
        if changed or not ((results / ALL_CURRENT).exists() and are_whole(results)):
            from akaike.index.page import write_index

            write_index(results, statuses)
    except OSError:
        for path in (results / STATUS_FILE, index):
            path.unlink(missing_ok=True)  # on a full disk, the old ones would go on saying that all is well
        raise


def are_whole(results: Path) -> bool:
    endings = {results / "index.html": b"</html>", results / STATUS_FILE: b"\n}"}
    return all(path.exists() and path.read_bytes().rstrip().endswith(end) for path, end in endings.items())
