"""results/index.html."""

from pathlib import Path

from akaike.index.records import DatasetStatus
from akaike.report.escaping import data_uri
from akaike.report.templating import environment
from akaike.storage.files import write_file

FIGURE = "figures/support.svg"


def write_index(results: Path, statuses: list[DatasetStatus]) -> None:
    def link(report: Path | None) -> str:
        return report.relative_to(results).as_posix() if report else ""

    def figure(status: DatasetStatus) -> str:
        """Drawn once, with the dataset's own report."""
        path = status.folder / FIGURE
        return data_uri(path.read_bytes(), "image/svg+xml") if path.exists() else ""

    page = environment().get_template("index/index.html")
    write_file(
        results / "index.html", page.render(statuses=statuses, link=link, figure=figure, on_screen=True)
    )
