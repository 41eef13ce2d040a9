"""Takes the figures' long paths past the PDF renderer, which spends microseconds of Python on each point."""

import re
from typing import Any

import pydyf

# As matplotlib writes them: a move or a line on each row.
_LONG_PATH = re.compile(rb'(?<=<path d=")(?:[ML] -?[\d.]+ -?[\d.]+ \n){10,}(?=")')
_FAR_AWAY = -98_765


class LongPaths:
    """The renderer paints a stand-in, with the path's place and style, and the points are put back after."""

    def __init__(self) -> None:
        self._operators: dict[bytes, bytes] = {}  # by the operator of their stand-in

    def set_aside(self, svg: bytes) -> bytes:
        return _LONG_PATH.sub(self._stand_in, svg)

    def put_back(self, _: object, pdf: Any) -> None:
        missing = set(self._operators)
        for content in (part.stream for part in pdf.objects if isinstance(part, pydyf.Stream)):
            for at, operator in enumerate(content):
                if isinstance(operator, bytes) and operator in self._operators:
                    content[at] = self._operators[operator]
                    missing.discard(operator)
        if missing:  # the renderer only logs an error in a figure
            raise RuntimeError("a figure is missing from the PDF")

    def _stand_in(self, path: re.Match[bytes]) -> bytes:
        place, expected = (_FAR_AWAY, len(self._operators)), pydyf.Stream()
        expected.move_to(*place)
        words = path[0].lower().split()
        words[0::3], words[1::3], words[2::3] = words[1::3], words[2::3], words[0::3]
        self._operators[expected.stream[0]] = b" ".join(words)
        return b"M %d %d" % place
