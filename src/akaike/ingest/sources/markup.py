"""What calamine does not tell of an xlsx or ods: a sheet's size in advance, and what its cells hide."""

import io
import zipfile
from dataclasses import dataclass, field

from akaike.errors import AkaikeError

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 50_000_000
TOP_ROWS = 200  # of a sheet past the limit: enough to see whether it has the header

Place = tuple[int, int]  # a row and a column, counted from 0


@dataclass
class Markup:
    """Of one sheet."""

    height: int = 0
    width: int = 0
    hidden_lines: list[range] = field(default_factory=list)
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    corrections: dict[Place, object] = field(default_factory=dict)
    early_dates: dict[Place, object] = field(default_factory=dict)  # for the cells that have a date's format

    @property
    def is_too_large(self) -> bool:
        return self.height * self.width > MAX_SHEET_CELLS

    def refuse_too_large(self, path: str, name: str) -> None:
        if self.is_too_large:
            raise AkaikeError(
                f"{path}: sheet {name} reaches row {self.height:,} and column {self.width:,}, past the limit "
                f"of {MAX_SHEET_CELLS:,} cells. Delete any stray cells, or save it as CSV."
            )


def opened(data: bytes, path: str) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise AkaikeError(f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB. Save it as CSV.")
    return archive


def with_parts(archive: zipfile.ZipFile, parts: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, parts[name] if name in parts else archive.read(name))
    return packed.getvalue()
