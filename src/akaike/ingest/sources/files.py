"""Reads a table file of any kind."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from hashlib import sha256

from akaike.config.files import MAX_DATA_BYTES, located, read_bytes
from akaike.config.settings import Settings
from akaike.ingest.sources.delimited import read_delimited
from akaike.ingest.sources.sheet import Sheet

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_sheet(path: str, settings: Settings, wanted: Collection[str]) -> Sheet:
    """`wanted` names help to find the header."""
    data = read_bytes(located(path, settings), path, MAX_DATA_BYTES)
    with ThreadPoolExecutor(1) as beside:
        digest = beside.submit(sha256, data)
        return replace(_parse(data, path, settings, wanted), sha256=digest.result().hexdigest())


def _parse(data: bytes, path: str, settings: Settings, wanted: Collection[str]) -> Sheet:
    """The content decides the format, since extensions often lie."""
    if data.startswith(_WORKBOOK_STARTS):
        from akaike.ingest.sources.workbook import read_workbook

        return read_workbook(data, path, settings, wanted)
    if data.startswith(b"PAR1\x15"):
        from akaike.ingest.sources.arrow_table import read_parquet

        return read_parquet(data, path)
    return read_delimited(data, path, settings, wanted)
