"""From a dataset's settings and its files, or a DataFrame, to its model frames."""

from collections.abc import Collection
from dataclasses import replace

from akaike.config.files import data_names
from akaike.config.problems import Problems, shown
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


def read_frames(settings: Settings) -> dict[str, Frame | AkaikeError]:
    """An entry for each analysis of `responses` and `by`, or else one under "". Raises what spoils all."""
    frames = Dataset(*_read_tables(settings), settings).frames()
    return with_new_rows(frames, settings)


def with_new_rows(
    frames: dict[str, Frame | AkaikeError], settings: Settings
) -> dict[str, Frame | AkaikeError]:
    """Gives each frame its rows of the `predict` file, which is read once."""
    good = {label: frame for label, frame in frames.items() if isinstance(frame, Frame)}
    if settings.predict is None or not good:
        return frames
    first = next(iter(good.values()))
    keys = _key_names(first)
    sheet = read_sheet(settings.predict, settings, {*needed_columns(first), *typed_names(settings), *keys})
    frames, joins = dict(frames), _read_joins(settings, keys)
    for label, frame in good.items():
        try:
            frames[label] = replace(frame, new=rows_to_predict(sheet, joins, frame, settings))
        except AkaikeError as error:
            if not label:
                raise
            frames[label] = error
    return frames


def frame_from_dataframe(data: object, settings: Settings, new: object = None) -> Frame:
    if settings.responses or settings.by:
        raise AkaikeError("compare() runs one analysis. Call it once for each response or group, in a loop.")
    sheet = _dataframe_sheet(data, settings)
    frame = Dataset(Stack([sheet]), _read_joins(settings, sheet.header.names), settings).frames()[""]
    assert isinstance(frame, Frame)
    return frame if new is None else replace(frame, new=new_rows(new, frame, settings))


def new_rows(data: object, frame: Frame, settings: Settings | None = None) -> Table:
    settings = settings or Settings("", ())
    joins = _read_joins(settings, _key_names(frame))
    return rows_to_predict(_dataframe_sheet(data, settings), joins, frame, settings)


def _dataframe_sheet(data: object, settings: Settings) -> Sheet:
    from akaike.ingest.sources.dataframe import read_dataframe  # reading files needs no pandas

    return read_dataframe(data, settings.decimal)


def _key_names(frame: Frame) -> list[str]:
    return [name for key in frame.recipe.keys for pair in key for name in pair]


def _read_tables(settings: Settings) -> tuple[Stack, list[Sheet]]:
    problems, wanted, sheets, joins = Problems(), typed_names(settings), [], []
    with problems.gathered():
        for path in data_names(settings):
            with problems.gathered():
                sheets.append(read_sheet(path, settings, wanted))
    with problems.gathered():
        joins = _read_joins(settings, sheets[0].header.names if sheets else ())
    if problems.found:
        SpecReader(settings, None, None, problems).read()
    problems.raise_any()
    _refuse_unlike_files([sheet for sheet in sheets if len(sheet.lines)], wanted)
    return Stack(sheets), joins


def _read_joins(settings: Settings, likely_keys: Collection[str]) -> list[Sheet]:
    problems, sheets = Problems(), []
    for entry in settings.join:
        with problems.gathered("In `join`: "):
            if entry["data"] in settings.tables:
                sheets.append(_dataframe_sheet(settings.tables[entry["data"]], settings))
                continue
            key = entry.get("key", likely_keys)
            wanted = {*typed_names(settings), *(key.values() if isinstance(key, dict) else key)} - {""}
            own = replace(
                settings, sheet=entry.get("sheet"), encoding=entry.get("encoding", settings.encoding)
            )
            sheets.append(read_sheet(entry["data"], own, wanted))
    problems.raise_any()
    return sheets


def _refuse_unlike_files(sheets: list[Sheet], wanted: set[str]) -> None:
    """A file that merely lacks a column gets the message about that column instead."""
    if len(sheets) < 2:
        return
    held = [{name for name in wanted if sheet.header.find(name)} for sheet in sheets]
    first = sheets[0]
    for sheet, names in zip(sheets, held, strict=True):
        shared = [name for name in sheet.header.names if name and first.header.find(name)]
        is_unlike = 2 * len(shared) <= max(len(sheet.header.names), len(first.header.names))
        if names != held[0] and (is_unlike or (names - held[0] and held[0] - names)):
            long, short = sorted((first, sheet), key=lambda found: -len(found.lines))
            name = min(names ^ held[0])
            raise AkaikeError(
                f"{first.path} and {sheet.path} have different columns: there is no column {shown(name)} in "
                f"{(first if name in names else sheet).path}. The files under `data` are stacked one below "
                "another. To put their columns side by side, write "
                f"`data: {long.path}` and `join: {short.path}`."
            )
