"""What ingest hands on: one model frame for each analysis."""

from dataclasses import dataclass, field

from akaike.formula.spec import Constraints, ModelSpec
from akaike.frame.table import Column, Table


@dataclass(frozen=True)
class SourceFile:
    path: str  # as the config spells it, never made absolute
    sha256: str
    rows: int
    read_as: str  # such as "UTF-8 text, semicolons, decimal commas, header on line 3"


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: str  # number, factor or date
    role: str  # response, predictor, offset or group
    levels: tuple[str, ...]  # the reference first
    minimum: float | None
    maximum: float | None
    missing: int  # rows lost in which this column is empty
    only_missing: int  # of those, the rows that no other column would have cost
    missing_at: str  # from `Table.locate`
    header: str = ""  # as the file spells it, perhaps with units


@dataclass(frozen=True)
class DataSummary:
    files: tuple[SourceFile, ...]
    rows_read: int
    rows_used: int
    columns: tuple[ColumnSummary, ...]
    notes: tuple[str, ...]  # sentences: an ID as a predictor, a coded factor, a costly column


@dataclass(frozen=True)
class Sampling:
    """How the rows were sampled. Each column varies, may hold missing cells, and has a formula's name."""

    groups: dict[str, Column] = field(default_factory=dict)  # factors in which some level repeats
    times: dict[str, Column] = field(default_factory=dict)  # numbers or dates; the one to prefer is first
    space: dict[str, Column] = field(default_factory=dict)  # none, or east and then north
    is_geographic: bool = False  # whether `space` is longitude and latitude, in degrees


@dataclass(frozen=True)
class Frame:
    """The rows that are complete in every column that any candidate uses."""

    table: Table  # without unused columns or unused levels
    specs: tuple[ModelSpec, ...]
    constraints: Constraints | None  # None for named models; otherwise `specs` is the global model
    summary: DataSummary
    new: Table | None = None  # rows to predict, coded with the levels of `table`; may hold missing cells
    level: str | None = None  # of the `by` column
    strata: dict[str, Column] = field(default_factory=dict)  # of `leave_out`, on the rows of `table`
    sampling: Sampling = field(default_factory=Sampling)  # on the rows of `table`
    texts: dict[str, str] = field(default_factory=dict)  # the files that models name, such as a tree
