"""Makes a dataset's model frames from its stacked sheets, reading each column once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from akaike.arrays import Ints
from akaike.config.kinds import kinds
from akaike.config.problems import Problems, shown
from akaike.config.settings import Settings
from akaike.errors import AkaikeError, suggestion
from akaike.formula.scope import Scope
from akaike.formula.spec import Constraints, ModelSpec, Use, Variable
from akaike.frame.records import DataSummary, Frame, Recipe, Sampling, SourceFile, Step
from akaike.frame.table import Column, Table
from akaike.ingest import summary
from akaike.ingest.names import Names
from akaike.ingest.preparation.derive import derived, with_fixed_scales
from akaike.ingest.preparation.prepared import cells_at
from akaike.ingest.preparation.steps import Preparation
from akaike.ingest.sampling import SamplingReader, sampled_on, usual_strata
from akaike.ingest.sources.screening import screened
from akaike.ingest.sources.sheet import Sheet, Stack
from akaike.ingest.specs import SpecReader
from akaike.ingest.usable import usable_rows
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
    recipe: Recipe
    texts: dict[str, str]


class Dataset:
    def __init__(self, stack: Stack, joins: Sequence[Sheet], settings: Settings) -> None:
        if not len(stack.rows):
            raise AkaikeError(f"There are no rows of data in {stack.title}.")
        self.settings = settings
        self.files = tuple(
            SourceFile(sheet.path, sheet.sha256, len(sheet.lines), ", ".join(sheet.read_as))
            for sheet in (*stack.sheets, *joins)
            if sheet.path
        )
        sheets = screened(stack.sheets, settings)
        stack = Stack([sheet for sheet in sheets if len(sheet.lines)])
        self._problems = Problems()  # those that spoil every analysis
        try:
            self.preparation = Preparation(stack, joins, settings)
        except AkaikeError as error:
            self._refuse_doubts(() if settings.filter else sheets)  # a row of totals is often the cause
            self._problems.found += error.problems
            SpecReader(settings, None, None, self._problems).read()
            self._problems.raise_any()
        self._notes = [
            *(note for sheet in (*sheets, *joins) for note in sheet.notes),
            *self.preparation.notes,
        ]
        self.table = self.preparation.table
        self.names = Names(self.table)
        for key, names in (("levels", settings.levels), ("missing", settings.missing_in)):
            for name in names:
                if not self.table.header.find(name) and not any(
                    s.header.find(name) for s in (*sheets, *joins)
                ):
                    self._problems.add(f"In `{key}`: {self.table.not_found(name)}")
        self._strata = SamplingReader(self.names, self._column, settings, self._problems).strata()
        if any(sheet.doubts for sheet in sheets):
            self._refuse_doubts(cells_at(stack, self.preparation.origins).stack.sheets)

    def _refuse_doubts(self, sheets: Sequence[Sheet]) -> None:
        for sheet in sheets:
            with self._problems.gathered():
                sheet.refuse_doubts()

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

    def _column(self, name: str, use: Use) -> Column:
        return self.table.column(name, use, self.table.listed_levels(name))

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
        used, columns, scope = variables(specs), {}, reader.reader.scope
        recipe = self.preparation.recipe
        for name, use in column_uses(used).items():
            sources = scope.computed[name].columns if name in scope.computed else [name]
            if reader.unknown.keys().isdisjoint(sources):
                with problems.gathered():
                    columns[name] = self._model_column(name, use, scope, recipe)
        tree = reader.texts.get(self.settings.tree or "", "")
        sampling = SamplingReader(self.names, self._column, self.settings, problems).sampling(used, tree)
        problems.raise_any()
        table = replace(self.table.rows, columns=columns)
        return _Models(specs, constraints, used, table, sampling, recipe, reader.texts)

    def _model_column(self, name: str, use: Use, scope: Scope, recipe: Recipe) -> Column:
        """What a formula works out beforehand is added to the recipe."""
        reference = scope.references.get(name)
        use = use if reference is None else use | Use.LEVELS
        if name in scope.computed:
            recipe.definitions[name] = with_fixed_scales(scope.computed[name], self.table)
            column = derived(self.table, name, recipe.definitions[name]).column(name, use)
        else:
            column = self._column(name, use)
        return column if reference is None else _with_reference(name, column, reference, Use.NUMBERS in use)

    def _frame(self, models: _Models, level: str | None, rows: Ints | None) -> Frame:
        read = models.table if rows is None else models.table.take(rows)
        read, own_notes = _with_own_columns(read, models.specs)
        needed = column_uses(variable for variable in models.used if not variable.is_optional)
        gaps = {name: gap for name in needed if (gap := read.columns[name].is_missing).any()}
        usable, steps = usable_rows(read, gaps, models.specs)
        kept = _with_rows(read, usable)
        check_variables(models.used, kept)
        chosen = usable if rows is None else rows if usable is None else rows[usable]
        headers = {name: self.names.header(name) if self.names.has(name) else name for name in kept.columns}
        columns = summary.column_summaries(models.used, headers, read, kept, gaps)
        notes = summary.notes(models.used, columns, kept, len(read))
        circular = summary.circular_notes(models.used, models.recipe.definitions)
        of_level = [Step("chosen", len(read), f"{self.settings.by} is {level}")] * (level is not None)
        described = DataSummary(
            self.files,
            len(read) + (self.preparation.lost if level is None else 0),
            len(kept),
            columns,
            (*self._notes, *own_notes, *circular, *notes, *self._notes_on_by),
            (*self.preparation.flow, *of_level, *steps),
        )
        sampling = sampled_on(models.sampling, chosen, self.settings)
        strata = {name: c for name, c in _on_rows(self._strata, chosen).items() if len(c.levels) > 1}
        return Frame(
            kept,
            models.specs,
            models.constraints,
            described,
            level=level,
            strata=usual_strata(strata, sampling) if self.settings.leave_out is None else strata,
            sampling=sampling,
            prepared=_on_rows(self._made_columns, chosen),
            recipe=models.recipe,
            texts=models.texts,
        )

    @cached_property
    def _made_columns(self) -> dict[str, Column]:
        columns = {}
        for name in self.preparation.made:
            with suppress(AkaikeError):  # a fault in a column that no model uses
                is_label = name not in self.settings.derive and name != self.settings.gather.get("values")
                columns[name] = self.table.as_labels(name) if is_label else self._column(name, Use.AS_IT_IS)
        return columns

    @cached_property
    def _notes_on_by(self) -> list[str]:
        by = self.settings.by
        if by is not None and (gap := self._column(by, Use.LEVELS).is_missing).any():
            return [f"Rows with no {shown(by)} are in no analysis: {self.table.rows.locate(gap)}."]
        return []


def _check_count(analyses: int) -> None:
    if not 0 < analyses <= MAX_ANALYSES:
        raise AkaikeError(
            f"`responses` and `by` give {analyses:,} analyses, and must give from 1 to {MAX_ANALYSES:,}. "
            "List fewer responses, or name under `by` a column of groups, such as species or sites."
        )


def _with_own_columns(table: Table, specs: Sequence[ModelSpec]) -> tuple[Table, list[str]]:
    notes = []
    for spec in specs:
        columns, own_notes = kinds()[spec.kind].own_columns(spec, table)
        table = replace(table, columns=table.columns | columns) if columns else table
        notes += own_notes
    return table, list(dict.fromkeys(notes))


def _with_reference(name: str, column: Column, level: str, keeps_values: bool) -> Column:
    assert column.codes is not None
    if level not in column.levels:
        advice = suggestion(level, column.levels)
        raise AkaikeError(f"In relevel(), column {shown(name)} has no level {shown(level)}. {advice}")
    first = column.levels.index(level)
    codes = np.where(column.codes == first, 0, column.codes + ((column.codes >= 0) & (column.codes < first)))
    column = replace(column, codes=codes, levels=(level, *column.levels[:first], *column.levels[first + 1 :]))
    return column if keeps_values else column.as_factor()


def _on_rows(columns: dict[str, Column], rows: Ints | None) -> dict[str, Column]:
    return {
        name: (c if rows is None else c.take(rows)).without_unused_levels() for name, c in columns.items()
    }


def _with_rows(table: Table, rows: Ints | None) -> Table:
    table = table if rows is None else table.take(rows)
    return replace(table, columns=_on_rows(table.columns, None))
