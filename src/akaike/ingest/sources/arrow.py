"""Cells of text in an Arrow array, which turns them into numbers far faster than Python can."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from akaike.arrays import Bools, Floats, Ints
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
        coded = self._coded()
        values = self._cast(pa.chunked_array([coded.dictionary]), missing)
        return None if values is None else values[coded.indices.to_numpy()]

    def as_texts(self) -> Texts:
        coded = pc.dictionary_encode(self.array, null_encoding="encode").combine_chunks()
        texts = [spell(value) for value in coded.dictionary.to_pylist()]
        return Texts(coded.indices.to_numpy(), texts, self.decimal)

    def are_empty(self) -> Bools:
        return self._where(lambda texts: pc.equal(pc.ascii_trim_whitespace(texts), ""))

    def matching(self, pattern: str) -> Ints:
        return np.flatnonzero(
            self._where(lambda texts: pc.match_substring_regex(texts, pattern, ignore_case=True))
        )

    def take(self, rows: Ints) -> "ArrowCells":
        if len(rows) > _SAMPLE:  # Arrow joins all the chunks first, however few the rows
            return replace(self, array=self.array.take(rows))
        chunks = [chunk for row in rows.tolist() for chunk in self.array[row : row + 1].chunks]
        return replace(self, array=pa.chunked_array(chunks, self.array.type).cast(pa.string()))

    def _coded(self) -> pa.DictionaryArray:
        return self.array.chunk(0) if self.array.num_chunks == 1 else self.array.combine_chunks()

    def _where(self, test: Callable[[pa.ChunkedArray], pa.ChunkedArray]) -> Bools:
        if not pa.types.is_dictionary(self.array.type):
            return np.asarray(test(self.array).to_numpy(), dtype=bool)
        coded = self._coded()
        return np.asarray(test(pa.chunked_array([coded.dictionary])).to_numpy()[coded.indices.to_numpy()])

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


def text_cells(values: Sequence[object], decimal: str) -> Cells:
    return ArrowCells(pa.chunked_array([values], pa.string()), decimal)
