"""What Arrow's reader does not do: tell each row's line, and fill up rows of uneven length."""

import csv
import re
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from akaike.arrays import Ints

_LF, _CR, _QUOTE = b'\n\r"'
_MOST_EXTRA_CELLS = 100
_STRIDE = 1 << 20  # bytes searched at a time, which stay in the cache


class IrregularError(Exception):
    """The text needs the general reader."""


class Records:
    """The rows below the header. A row runs over several lines if a quoted cell does."""

    def __init__(self, data: bytes, header_end: int, separator: str, width: int) -> None:
        self.separator, self._data, self._width = separator, data, width
        self._bytes = np.frombuffer(data, np.uint8)
        if separator == " " and re.search(rb"[ \r\n] ", data):  # several spaces are one separator
            raise IrregularError
        breaks = self._line_ends()[header_end - 1 :]
        if len(breaks) < 2:
            raise IrregularError
        self._quotes = self._quoted_cells(int(breaks[0]))
        quotes_before = np.searchsorted(self._quotes, breaks)
        is_end = quotes_before % 2 == 0
        self.span_lines = not is_end.all()
        if self.span_lines:
            self._refuse_stray_quotes(quotes_before[~is_end] // 2)
        self.lines: Ints = np.flatnonzero(is_end)[:-1] + header_end + 1
        self._edges, self._quotes_before = breaks[is_end], quotes_before[is_end]
        self._rows = self._cut(self._edges)  # each begins with the end of the line before

    def filled(self) -> Ints:
        """Its first bytes settle nearly every row."""
        starts = self._edges[:-1] + 2  # past a line's end of one byte or two
        early = self._bytes.take([starts, starts + 1], mode="clip")
        is_content = (early > ord(" ")) & (early != _QUOTE) & (early != ord(self.separator))
        is_filled = is_content.any(axis=0) & (starts + 1 < self._edges[1:])
        empty_cell = r'[^\S{0}]*("\s*")?[^\S{0}]*'.format(rf"\x{ord(self.separator):02x}")
        pattern = rf"^[\r\n]*{empty_cell}(\x{ord(self.separator):02x}{empty_cell})*$"
        are_empty = pc.match_substring_regex(self._rows.filter(~is_filled), pattern)
        is_filled[~is_filled] = ~are_empty.to_numpy(zero_copy_only=False)
        return np.flatnonzero(is_filled)

    def cells(self, row: int) -> list[str]:
        text = self._rows[row].as_py().decode(errors="replace").lstrip("\r\n")
        return next(csv.reader([text], delimiter=self.separator, skipinitialspace=True))

    def text(self, rows: Ints) -> pa.Buffer:
        if rows[-1] - rows[0] + 1 == len(rows):
            return pa.py_buffer(self._data)[self._edges[rows[0]] : self._edges[rows[-1] + 1]]
        return _joined(self._rows.take(rows))

    def evened(self, rows: Ints) -> tuple[pa.Buffer, int]:
        """The text with as many cells in each row as the longest has, and that number."""
        in_quotes = np.diff(np.r_[0, np.cumsum(self._quoted_separators)][self._quotes_before // 2])
        widths = (np.diff(self._separators_before(self._edges)) - in_quotes + 1)[rows]
        width = max(self._width, int(widths.max()))
        if width > self._width + _MOST_EXTRA_CELLS:
            raise IrregularError
        separator, nothing = (pa.scalar(text, pa.large_binary()) for text in (self.separator.encode(), b""))
        kept = self._rows if len(rows) == len(self._rows) else self._rows.take(rows)
        return _joined(
            pc.binary_join_element_wise(kept, pc.binary_repeat(separator, width - widths), nothing)
        ), width

    def _positions(self, byte: int) -> Ints:
        if byte not in self._data:
            return np.zeros(0, dtype=np.intp)
        starts = range(0, len(self._bytes), _STRIDE)
        return np.concatenate([np.flatnonzero(self._bytes[at : at + _STRIDE] == byte) + at for at in starts])

    def _line_ends(self) -> Ints:
        """Where each line's text stops, whether at CR, LF, both, or the end of the file."""
        feeds, returns = self._positions(_LF), self._positions(_CR)
        ends = np.sort(np.r_[feeds[self._bytes[np.maximum(feeds - 1, 0)] != _CR], returns], kind="stable")
        return ends if self._data[-1] in (_LF, _CR) else np.append(ends, len(self._data))

    def _quoted_cells(self, start: int) -> Ints:
        """Where each stretch of quoted text opens and where it closes, in turn."""
        quotes = self._positions(_QUOTE)
        quotes = quotes[np.searchsorted(quotes, start) :]
        starts_a_cell = np.isin(self._bytes[quotes[::2] - 1], (_LF, _CR, _QUOTE, ord(self.separator)))
        if len(quotes) % 2 == 0 and starts_a_cell.all():
            return quotes
        # A mark within a cell, as in 5" deep, is plain text. After a space, only Arrow takes it so.
        edge = re.escape(self.separator).encode() + rb"\r\n"
        cells = re.compile(rb'"(?<=[%b]")[^"]*(?:""[^"]*)*("?)' % edge).finditer(self._data, start)
        spans = np.array([(cell.start(), cell.end() - 1 if cell[1] else -1) for cell in cells], dtype=np.intp)
        if (spans < 0).any() or re.search(rb'[%b] +"' % edge, self._data):
            raise IrregularError
        return spans.ravel()

    def _refuse_stray_quotes(self, cell_of_each_break: Ints) -> None:
        """A cell that holds whole rows began with a mark that was never closed."""
        breaks = np.bincount(cell_of_each_break, minlength=len(self._quoted_separators))
        is_full = self._quoted_separators >= (self._width - 1) * np.maximum(breaks - 1, 1)
        if (is_full & (breaks > 0)).any():
            raise IrregularError

    @cached_property
    def _quoted_separators(self) -> Ints:
        if not len(self._quotes):
            return self._quotes
        before = self._separators_before(self._quotes)
        return before[1::2] - before[::2]

    def _separators_before(self, positions: Ints) -> Ints:
        words, counts = self._separator_bits
        earlier_in_word = (np.uint64(1) << (positions & 63).astype(np.uint64)) - np.uint64(1)
        return np.asarray(counts[positions >> 6] + np.bitwise_count(words[positions >> 6] & earlier_in_word))

    @cached_property
    def _separator_bits(self) -> tuple[NDArray[np.uint64], Ints]:
        """A bit for each byte of the text, 64 to a word, and the number that are set before each word."""
        words = np.zeros(len(self._bytes) // 64 + 1, "<u8")
        for at in range(0, len(self._bytes), _STRIDE):
            bits = np.packbits(self._bytes[at : at + _STRIDE] == ord(self.separator), bitorder="little")
            words.view(np.uint8)[at // 8 :][: len(bits)] = bits
        return words, np.r_[0, np.cumsum(np.bitwise_count(words), dtype=np.intp)]

    def _cut(self, edges: Ints) -> pa.Array:
        """The text between each edge and the next, without a copy."""
        buffers = [None, pa.py_buffer(edges.astype(np.int64)), pa.py_buffer(self._data)]
        return pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, buffers)


def _joined(texts: pa.Array) -> pa.Buffer:
    """A new array holds its texts end to end."""
    return texts.buffers()[2][: pc.sum(pc.binary_length(texts)).as_py()]
