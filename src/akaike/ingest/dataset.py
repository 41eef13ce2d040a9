"""Makes a dataset's model frames from its stacked sheets, reading each column once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from akaike.arrays import Bools, Ints
from akaike.config.problems import Problems, shown
from akaike.config.settings import Settings
from akaike.errors import AkaikeError, listed
from akaike.formula.spec import Constraints, ModelSpec, Use, Variable
from akaike.frame.records import DataSummary, Frame, Sampling, SourceFile
from akaike.frame.table import Column, Table
from akaike.ingest import summary
from akaike.ingest.columns.kinds import read_column
from akaike.ingest.names import Names
from akaike.ingest.sampling import USUAL_LEVELS, SamplingReader, sampled_on
from akaike.ingest.sources.sheet import Stack
from akaike.ingest.specs import SpecReader
from akaike.ingest.totals import refuse_labelled_totals, refuse_unlabelled_totals
from akaike.ingest.uses import column_uses, variables
from akaike.ingest.validation import check_variables

MAX_ANALYSES = 10_000


@dataclass(frozen=True)
class _Models:
    """One response's models, and all the rows of the columns that they use."""

    specs: tuple[ModelSpec, ...]
    constraints: Constraints | None
    used: list[Variable]
    table: Table
    sampling: Sampling


class Dataset:
    def __init__(self, stack: Stack, settings: Settings) -> None:
        if not len(stack.rows):
            raise AkaikeError(f"There are no rows of data in {stack.title}.")
        self.stack = Stack([sheet for sheet in stack.sheets if len(sheet.lines)])
        self.settings = settings
        self.names = Names(self.stack, settings)
        self.files = tuple(
            SourceFile(sheet.path, sheet.sha256, len(sheet.lines), ", ".join(sheet.read_as))
            for sheet in stack.sheets
            if sheet.path
        )
        self._columns: dict[tuple[str, Use], Column] = {}
        self._problems = Problems()  # those that spoil every analysis
        self._levels = self._listed_levels()
        self._strata = SamplingReader(self.names, self._column, settings, self._problems).strata()
        for sheet in self.stack.sheets if self.files else ():
            with self._problems.gathered():
                refuse_labelled_totals(sheet)

    def frames(self) -> dict[str, Frame | AkaikeError]:
        subsets = self._subsets()
        frames: dict[str, Frame | AkaikeError] = {}
        for response in self.settings.responses or [None]:
            labels = {", ".join(filter(None, [response, level])): level for level in subsets}
            try:
                models = self._models(response)
            except AkaikeError as error:
                frames |= dict.fromkeys(labels, error)
                continue
            for label, level in labels.items():
                try:
                    frames[label] = self._frame(models, level, subsets[level])
                except AkaikeError as error:
                    frames[label] = error
        errors = [frame for frame in frames.values() if isinstance(frame, AkaikeError)]
        if len(errors) == len(frames) and len(set(map(str, errors))) == 1:
            raise errors[0]
        return frames

    def _listed_levels(self) -> dict[int, tuple[str, ...]]:
        levels: dict[int, tuple[str, ...]] = {}
        for name, listed_levels in self.settings.levels.items():
            if found := self.names.sheet.header.find(name):
                levels |= dict.fromkeys(found, listed_levels)
            else:
                self._problems.add(f"In `levels`: {self.names.sheet.not_found(name)}")
        return levels

    def _column(self, name: str, use: Use) -> Column:
        if (name, use) not in self._columns:
            levels = self._levels.get(self.names.sheet.index(name))
            self._columns[name, use] = read_column(self.stack, name, use, levels, self.settings)
        return self._columns[name, use]

    def _subsets(self) -> dict[str | None, Ints | None]:
        if self.settings.by is None:
            _check_count(len(self.settings.responses) or 1)
            return {None: None}
        column = self._column(self.settings.by, Use.LEVELS).without_unused_levels()
        assert column.codes is not None
        _check_count(len(column.levels) * (len(self.settings.responses) or 1))
        order = np.argsort(column.codes, kind="stable")
        starts = np.searchsorted(column.codes[order], np.arange(len(column.levels)))
        return dict(zip(column.levels, np.split(order, starts)[1:], strict=True))

    def _models(self, response: str | None) -> _Models:
        problems = Problems()
        problems.found += self._problems.found
        reader = SpecReader(self.settings, self.names, response, problems)
        specs, constraints = reader.read()
        used, columns = variables(specs), {}
        for name, use in column_uses(used).items():
            if name not in reader.unknown:
                with problems.gathered():
                    columns[name] = self._column(name, use)
        sampling = SamplingReader(self.names, self._column, self.settings, problems).sampling(used)
        problems.raise_any()
        table = replace(self.stack.rows, columns=columns)
        refuse_unlabelled_totals(table)
        return _Models(specs, constraints, used, table, sampling)

    def _frame(self, models: _Models, level: str | None, rows: Ints | None) -> Frame:
        read = models.table if rows is None else models.table.take(rows)
        gaps = {name: gap for name, column in read.columns.items() if (gap := column.is_missing).any()}
        complete = _complete_rows(read, gaps)
        kept = _with_rows(read, complete)
        check_variables(models.used, kept)
        headers = {name: self.names.header(name) for name in kept.columns}
        columns = summary.column_summaries(models.used, headers, read, kept, gaps)
        notes = (*summary.notes(models.used, columns, kept, len(read)), *self._notes_on_by)
        described = DataSummary(self.files, len(read), len(kept), columns, notes)
        strata = self._strata_of(rows, complete)
        chosen = complete if rows is None else rows if complete is None else rows[complete]
        sampling = sampled_on(models.sampling, chosen, self.settings)
        return Frame(kept, models.specs, models.constraints, described, None, level, strata, sampling)

    def _strata_of(self, rows: Ints | None, complete: Ints | None) -> dict[str, Column]:
        table = replace(self.stack.rows, columns=self._strata)
        strata = _with_rows(_with_rows(table, rows), complete).columns if self._strata else {}
        allowed = USUAL_LEVELS if self.settings.leave_out is None else range(2, len(table) + 1)
        return {name: column for name, column in strata.items() if len(column.levels) in allowed}

    @cached_property
    def _notes_on_by(self) -> list[str]:
        by = self.settings.by
        if by is not None and (gap := self._column(by, Use.LEVELS).is_missing).any():
            return [f"Rows with no {shown(by)} are in no analysis: {self.stack.rows.locate(gap)}."]
        return []


def _check_count(analyses: int) -> None:
    if not 0 < analyses <= MAX_ANALYSES:
        raise AkaikeError(
            f"`responses` and `by` give {analyses:,} analyses, and must give from 1 to {MAX_ANALYSES:,}. "
            "List fewer responses, or name under `by` a column of groups, such as species or sites."
        )


def _complete_rows(read: Table, gaps: dict[str, Bools]) -> Ints | None:
    """None for all of them."""
    if not gaps:
        return None
    rows = np.flatnonzero(~np.logical_or.reduce(list(gaps.values())))
    if not len(rows):
        worst = sorted(gaps, key=lambda name: -gaps[name].sum())
        counts = listed(f"{shown(name)} in {gaps[name].sum():,}" for name in worst)
        raise AkaikeError(
            f"None of the {len(read):,} rows has a value in every column that the models use. "
            f"Missing are {counts}. Take the emptiest column out of the formulas."
        )
    return rows


def _with_rows(table: Table, rows: Ints | None) -> Table:
    table = table if rows is None else table.take(rows)
    return replace(
        table, columns={name: column.without_unused_levels() for name, column in table.columns.items()}
    )
