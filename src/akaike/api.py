"""`akaike.compare`: the analysis of one DataFrame, without files."""

from functools import cached_property
from typing import Any

import pandas as pd

from akaike import tables
from akaike.analysis import Analysis
from akaike.averaging.stage import Averaging
from akaike.config.load import settings_from_keywords
from akaike.ingest.frames import frame_from_dataframe, new_rows
from akaike.parallel import available_cores
from akaike.resampling.records import Resampling


def compare(frame: pd.DataFrame, *, threads: int | None = None, **settings: Any) -> "Comparison":
    """Ranks and averages candidate models. The keywords are a dataset's config keys.

    `predict` may be a DataFrame. `threads` defaults to every core, and never changes the results.
    """
    new = settings.pop("predict") if isinstance(settings.get("predict"), pd.DataFrame) else None
    checked = settings_from_keywords(settings)
    analysis = Analysis(checked, frame_from_dataframe(frame, checked, new), threads or available_cores())
    analysis.validate()
    return Comparison(analysis, frame.index[analysis.frame.table.lines - 1] if new is None else new.index)


class Comparison:
    """Each table is a DataFrame, computed on first use."""

    def __init__(self, analysis: Analysis, predicted_index: "pd.Index[Any]") -> None:
        self._analysis, self._predicted_index = analysis, predicted_index

    def __repr__(self) -> str:
        candidates = self._analysis.candidates
        return f"<Comparison of {len(candidates):,} models on {candidates.n:,} rows>"

    @cached_property
    def selection(self) -> pd.DataFrame:
        return pd.DataFrame(tables.selection_table(self._analysis.ranking, self._resampling))

    @cached_property
    def importance(self) -> pd.DataFrame:
        return pd.DataFrame(tables.importance_table(self._analysis.ranking, self._resampling))

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        return pd.DataFrame(tables.coefficients_table(self._averaging.coefficients))

    @cached_property
    def effects(self) -> pd.DataFrame:
        return pd.DataFrame(tables.effects_table(self._averaging.effects))

    @cached_property
    def checks(self) -> pd.DataFrame:
        return pd.DataFrame(tables.checks_table(self._analysis.checks))

    @cached_property
    def tests(self) -> pd.DataFrame:
        return pd.DataFrame(tables.tests_table(self._analysis.ranking))

    @cached_property
    def sample_size(self) -> pd.DataFrame:
        return pd.DataFrame(tables.sample_size_table(self._analysis.resampling))

    @cached_property
    def cross_validation(self) -> pd.DataFrame:
        return pd.DataFrame(tables.cross_validation_table(self._analysis.resampling))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """For the `predict` rows, or else for the rows that were fitted, under their own index."""
        frame = self._analysis.frame
        band = self._averaging.predict(frame.table if frame.new is None else frame.new)
        return pd.DataFrame(tables.predictions_table(band), index=self._predicted_index)

    def predict(self, new_frame: pd.DataFrame | None = None) -> pd.DataFrame:
        if new_frame is None:
            return self.predictions
        band = self._averaging.predict(new_rows(new_frame, self._analysis.frame, self._analysis.settings))
        return pd.DataFrame(tables.predictions_table(band), index=new_frame.index)

    @property
    def _resampling(self) -> Resampling | None:
        return None if self._analysis.settings.resamples == 0 else self._analysis.resampling

    @cached_property
    def _averaging(self) -> Averaging:
        a = self._analysis
        return Averaging(a.settled, a.fits, a.ranking, a.settings, a.frame, a.threads)
