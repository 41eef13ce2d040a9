"""Cells of text in an Arrow array, which turns them into numbers far faster than Python can."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akaike.arrays import Bools, Floats, Ints
from akaike.ingest.memory import gathered
from akaike.ingest.sources.cells import Cells, Texts, spell

_SAMPLE = 100


@dataclass(frozen=True)
class ArrowCells:
    array: pa.ChunkedArray
    decimal: str

    def plain_numbers(self, missing: Collection[str]) -> Floats | None:
        # A failing cast is slow, and a sample shows most columns of text for what they are.
        if self._cast(self.array[:_SAMPLE].cast(pa.string()), missing) is None:
            return None
        if not pa.types.is_dictionary(self.array.type):
            return self._cast(self.array, missing)
        coded = self.array.combine_chunks()
        values = self._cast(pa.chunked_array([coded.dictionary]), missing)
        return None if values is None else gathered(values, coded.indices.to_numpy())

    def as_texts(self) -> Texts:
        coded = pc.dictionary_encode(self.array, null_encoding="encode").combine_chunks()
        texts = [spell(_unquoted(value)) for value in coded.dictionary.to_pylist()]
        return Texts(coded.indices.to_numpy(), texts, self.decimal)

    def are_empty(self) -> Bools:
        lengths = pc.binary_length(pc.ascii_trim_whitespace(self.array.cast(pa.string())))
        return np.asarray(lengths.to_numpy() == 0)

    def take(self, rows: Ints) -> "ArrowCells":
        if len(rows) > _SAMPLE:  # Arrow joins all the chunks first, however few the rows
            return replace(self, array=self.array.take(rows))
        chunks = [chunk for row in rows.tolist() for chunk in self.array[row : row + 1].chunks]
        return replace(self, array=pa.chunked_array(chunks, self.array.type).cast(pa.string()))

    def _cast(self, texts: pa.ChunkedArray, missing: Collection[str]) -> Floats | None:
        texts = pc.ascii_trim_whitespace(texts)
        is_missing = pc.is_in(texts, pa.array(list(missing), texts.type))
        if pc.any(is_missing).as_py():
            texts = pc.if_else(is_missing, pa.scalar(None, texts.type), texts)
        if self.decimal == ",":
            if pc.any(pc.match_substring(texts, ".")).as_py():
                return None
            texts = pc.replace_substring(texts, ",", ".")
        try:
            return finite_or_missing(texts.cast(pa.float64()))
        except pa.ArrowInvalid:
            return None


def finite_or_missing(numbers: pa.ChunkedArray) -> Floats | None:
    """Arrow also takes texts such as `inf` and `-nan` for numbers."""
    values: Floats = numbers.to_numpy()
    return values if np.count_nonzero(np.isfinite(values)) + numbers.null_count == len(values) else None


def _unquoted(value: object) -> object:
    """Arrow leaves the quotes on a cell that has a space before them."""
    quoted = re.fullmatch(r' +"(.*)" *', value) if isinstance(value, str) and value[:1] == " " else None
    return quoted[1].replace('""', '"') if quoted else value


def text_cells(values: Sequence[object], decimal: str) -> Cells:
    return ArrowCells(pa.chunked_array([values], pa.string()), decimal)
