"""`akaike.compare`: the analysis of one DataFrame."""

import os
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from akaike.analysis import Analysis
from akaike.arrays import Ints
from akaike.averaging.records import Predictions
from akaike.averaging.stage import residuals
from akaike.boundary.estimates import Estimable, GroupEffect
from akaike.config.load import settings_from_keywords
from akaike.errors import AkaikeError
from akaike.ingest.frames import frame_from_dataframe, new_rows
from akaike.lookup import candidate_called
from akaike.parallel import available_cores, numerics
from akaike.storage.files import file_hash, files_below
from akaike.tables import TABLES
from akaike.tables.averages import models_table
from akaike.tables.rows import predictions_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from akaike.report.findings import Findings

Data = Any  # a DataFrame of pandas, or any table that converts through Arrow


def compare(frame: Data, *, threads: int | None = None, **settings: Any) -> "Comparison":
    """Ranks and averages candidate models. The keywords are a dataset's config keys.

    `predict` may be a DataFrame. `threads` defaults to every core, and never changes the results.
    """
    new = None if isinstance(settings.get("predict"), str | None) else settings.pop("predict")
    checked = settings_from_keywords(settings)
    analysis = Analysis(checked, frame_from_dataframe(frame, checked, new), threads or available_cores())
    analysis.validate()
    return Comparison(analysis, _index(frame, analysis.frame.table.lines), new)


def _table(name: str) -> "cached_property[pd.DataFrame]":
    return cached_property(lambda result: pd.DataFrame(TABLES[name](result._analysis)))


class Comparison:
    """Each table is a DataFrame, computed on first use."""

    selection = _table("selection")
    importance = _table("importance")
    coefficients = _table("coefficients")
    models = _table("models")
    effects = _table("effects")
    means = _table("means")
    contrasts = _table("contrasts")
    curves = _table("curves")
    checks = _table("checks")
    repairs = _table("repairs")
    repaired_selection = _table("repaired_selection")
    repaired_effects = _table("repaired_effects")
    tests = _table("tests")
    sample_size = _table("sample_size")
    cross_validation = _table("cross_validation")

    def __init__(self, analysis: Analysis, index: "pd.Index[Any]", new: Data) -> None:
        self._analysis, self._index, self._predicted_index = analysis, index, index
        if analysis.frame.new is not None:
            self._predicted_index = _index(new, analysis.frame.new.lines)

    def __repr__(self) -> str:
        candidates = self._analysis.candidates
        return f"<Comparison of {len(candidates):,} models on {candidates.n:,} rows>"

    def _repr_html_(self) -> str:
        from akaike.report.context import notebook_view

        return notebook_view(self._findings)

    @cached_property
    def verdict(self) -> str:
        """The report's opening."""
        from akaike.report.context import opening

        return opening(self._findings)

    @cached_property
    def figures(self) -> Mapping[str, "Figure"]:
        """By the names of their files."""
        from akaike.report.write import figures_of

        return figures_of(self._findings)

    def report(self, folder: str | os.PathLike[str]) -> Path:
        """Writes what the workflow writes for a dataset, and returns the path of `report.html`."""
        from akaike.outputs.analysis import Run, write_analysis, write_settings
        from akaike.workflow.results import ownership

        place = Path(folder).expanduser()
        if place.is_file():
            raise AkaikeError(f"{place} is a file. A report needs a folder.")
        with TemporaryDirectory() as temporary:
            draft = Path(temporary)
            _, notices = write_analysis(self._analysis, draft, Run())
            write_settings(self._analysis.settings, draft)
            files = {path.relative_to(draft).as_posix(): file_hash(path) for path in files_below(draft)}
            ownership.require_room({place: files})
            ownership.keep_edits(place)
            ownership.replace_files(place, draft, files)
        for notice in notices:
            warnings.warn(notice, stacklevel=2)
        return place / "report.html"

    @cached_property
    def best(self) -> "Model":
        return Model(self._analysis, int(self._analysis.ranking.selection.index[0]), self._index)

    def model(self, name: str) -> "Model":
        """Any candidate, by its name or by its terms in any order."""
        return Model(self._analysis, candidate_called(name, self._analysis.settled), self._index)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """For the `predict` rows, or else for the rows that were fitted, under their own index."""
        frame = self._analysis.frame
        predicted = self._analysis.averaging.predict(frame.table if frame.new is None else frame.new)
        return _indexed(predicted, self._predicted_index)

    def predict(self, new_frame: Data = None) -> pd.DataFrame:
        return self.predictions if new_frame is None else _predict(self._analysis, new_frame, None)

    @cached_property
    def _findings(self) -> "Findings":
        from akaike.outputs.analysis import Run, bare_findings

        return bare_findings(self._analysis, Run())


class Model:
    """One candidate. Its errors and intervals take no account of the selection."""

    def __init__(self, analysis: Analysis, candidate: int, index: "pd.Index[Any]") -> None:
        self._analysis, self._candidate, self._index = analysis, candidate, index
        self._model, spec = analysis.averaging.model(candidate), analysis.settled.spec(candidate)
        self.name, self.formula = spec.name, str(spec)
        if not self._model.fit.is_sound[0]:
            raise AkaikeError(
                f"The model {self.name} has no sound fit. Its `status` in `selection` says why."
            )

    def __repr__(self) -> str:
        return f"<Model {self.formula}>"

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        found = self._analysis.averaging.coefficients_of(np.array([self._candidate]))
        return pd.DataFrame(models_table(found)).drop(columns="model")

    @cached_property
    @numerics()
    def r2(self) -> float:
        """The `r2` of `selection`, or NaN where the model has no such measure."""
        return next(iter(self._model.fit_measures().values()), np.nan)

    @property
    def fitted(self) -> "pd.Series[float]":
        """On the scale of the response, and given any random effects."""
        return self._rows["fitted"]

    @property
    def residuals(self) -> "pd.Series[float]":
        """Observed minus fitted."""
        return self._rows["residual"]

    @cached_property
    @numerics()
    def random_effects(self) -> pd.DataFrame:
        model, space = self._model, self._model.space
        found = space.random_effects(model.included, model.fit) if isinstance(space, Estimable) else ()
        return pd.DataFrame(list(found), columns=list(GroupEffect._fields))

    def predict(self, new_frame: Data = None) -> pd.DataFrame:
        """Without new rows, for those that were fitted."""
        if new_frame is not None:
            return _predict(self._analysis, new_frame, self._candidate)
        return _indexed(
            self._analysis.averaging.predict(self._analysis.frame.table, self._candidate), self._index
        )

    @cached_property
    def _rows(self) -> pd.DataFrame:
        if "residual" not in (found := residuals(self._model)):
            raise AkaikeError("This kind of model has no residual for each row.")
        return pd.DataFrame(found, index=self._index)


def _predict(analysis: Analysis, data: Data, candidate: int | None) -> pd.DataFrame:
    table = new_rows(data, analysis.frame, analysis.settings)
    return _indexed(analysis.averaging.predict(table, candidate), _index(data, table.lines))


def _indexed(predicted: Sequence[Predictions], index: "pd.Index[Any]") -> pd.DataFrame:
    return pd.DataFrame(predictions_table(predicted), index=index.repeat(len(predicted[0].levels)))


def _index(data: Data, lines: Ints) -> "pd.Index[Any]":
    """The labels of these rows in pandas, and otherwise their positions from 0."""
    return data.index.take(lines - 1) if isinstance(data, pd.DataFrame) else pd.Index(lines - 1)
