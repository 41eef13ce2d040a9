"""What ingest hands on: one model frame for each analysis."""

from dataclasses import dataclass, field
from typing import Literal

from akaike.formula.spec import Constraints, ModelSpec
from akaike.formula.structure import Expression
from akaike.frame.table import Column, Table

Key = tuple[tuple[str, str], ...]  # of a join: each column's name in the data, and in the joined table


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
class Step:
    """One stage in the flow of rows."""

    kind: Literal[
        "read",
        "unmatched",
        "matched",
        "visits",
        "gathered",
        "filtered",
        "undecided",
        "uncounted",
        "repeated",
        "chosen",
        "incomplete",
        "no trials",
    ]
    rows: int  # that are left after it
    subject: str = ""  # the joined file, the number of gathered columns, the filter, or the level of `by`
    detail: str = ""  # the key of a match, or where the lost rows are


@dataclass(frozen=True)
class DataSummary:
    files: tuple[SourceFile, ...]  # the data, and then the joined tables
    rows_read: int  # those used and those lost; rows that `filter` or `by` set aside are neither
    rows_used: int
    columns: tuple[ColumnSummary, ...]
    notes: tuple[str, ...]  # sentences: an ID as a predictor, a coded factor, a costly column
    flow: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Recipe:
    """How the data were prepared, so that rows to predict can be prepared alike."""

    keys: tuple[Key, ...] = ()  # one for each joined table
    definitions: dict[str, Expression] = field(default_factory=dict)  # of derived columns, in their order


@dataclass(frozen=True)
class Sampling:
    """How the rows were sampled. Each column varies, may hold missing cells, and has a formula's name."""

    groups: dict[str, Column] = field(default_factory=dict)  # factors in which some level repeats
    times: dict[str, Column] = field(default_factory=dict)  # numbers or dates; the one to prefer is first
    space: dict[str, Column] = field(default_factory=dict)  # none, or east and then north
    is_geographic: bool = False  # whether `space` is longitude and latitude, in degrees
    species: dict[str, Column] = field(default_factory=dict)  # with a `tree`: the column that names its tips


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
    prepared: dict[str, Column] = field(default_factory=dict)  # keys, gathered and derived columns; likewise
    recipe: Recipe = field(default_factory=Recipe)
