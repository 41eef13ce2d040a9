"""From a dataset's settings and its files, or a DataFrame, to its model frames."""

from dataclasses import replace
from typing import TYPE_CHECKING

from akaike.config.files import data_names
from akaike.config.problems import Problems
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.frame.records import Frame
from akaike.frame.table import Table
from akaike.ingest.dataset import Dataset
from akaike.ingest.names import typed_names
from akaike.ingest.prediction import needed_columns, rows_to_predict
from akaike.ingest.sources.files import read_sheet
from akaike.ingest.sources.sheet import Sheet, Stack
from akaike.ingest.specs import SpecReader

if TYPE_CHECKING:
    import pandas as pd


def read_frames(settings: Settings) -> dict[str, Frame | AkaikeError]:
    """An entry for each analysis of `responses` and `by`, or else one under "". Raises what spoils all."""
    frames = Dataset(_read_stack(settings), settings).frames()
    return with_new_rows(frames, settings)


def with_new_rows(
    frames: dict[str, Frame | AkaikeError], settings: Settings
) -> dict[str, Frame | AkaikeError]:
    """Gives each frame its rows of the `predict` file, which is read once."""
    good = {label: frame for label, frame in frames.items() if isinstance(frame, Frame)}
    if settings.predict is None or not good:
        return frames
    sheet = read_sheet(settings.predict, settings, needed_columns(next(iter(good.values()))))
    frames = dict(frames)
    for label, frame in good.items():
        try:
            frames[label] = replace(frame, new=rows_to_predict(sheet, frame, settings))
        except AkaikeError as error:
            if not label:
                raise
            frames[label] = error
    return frames


def frame_from_dataframe(
    data: "pd.DataFrame", settings: Settings, new: "pd.DataFrame | None" = None
) -> Frame:
    if settings.responses or settings.by:
        raise AkaikeError("compare() runs one analysis. Call it once for each response or group, in a loop.")
    frame = Dataset(Stack([_dataframe_sheet(data, settings)]), settings).frames()[""]
    assert isinstance(frame, Frame)
    return frame if new is None else replace(frame, new=new_rows(new, frame, settings))


def new_rows(data: "pd.DataFrame", frame: Frame, settings: Settings | None = None) -> Table:
    settings = settings or Settings("", ())
    return rows_to_predict(_dataframe_sheet(data, settings), frame, settings)


def _dataframe_sheet(data: "pd.DataFrame", settings: Settings) -> Sheet:
    from akaike.ingest.sources.dataframe import read_dataframe  # reading files needs no pandas

    return read_dataframe(data, settings.decimal)


def _read_stack(settings: Settings) -> Stack:
    problems, wanted, sheets = Problems(), typed_names(settings), []
    with problems.gathered():
        for path in data_names(settings):
            with problems.gathered():
                sheets.append(read_sheet(path, settings, wanted))
    if problems.found:
        SpecReader(settings, None, None, problems).read()
    problems.raise_any()
    return Stack(sheets)
