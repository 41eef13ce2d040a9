"""The cached output of a stage: an NPZ file that holds JSON and arrays, and no pickles."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from akaike.storage.codec import decode, encode
from akaike.storage.files import replacing

_SMALL_BYTES = 100_000
_ALIGNMENT = 16


def save(path: Path, value: object) -> None:
    """Small arrays share one entry, since many species have thousands and each entry has a price."""
    arrays: list[Any] = []
    record = encode(value, arrays)
    small, large = bytearray(), {}
    places: list[object] = []
    for number, array in enumerate(arrays):
        if array.nbytes > _SMALL_BYTES or array.dtype.hasobject:
            large[str(number)] = array
            places.append(None)
        else:
            places.append((array.shape, array.dtype.str, len(small)))
            small += array.tobytes() + bytes(-array.nbytes % _ALIGNMENT)
    shared = {"small": bytes(small), "json": json.dumps([record, places]).encode()}
    entries = large | {name: np.frombuffer(content, np.uint8) for name, content in shared.items()}
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **entries)


def load(path: Path) -> Any:
    with np.load(path, allow_pickle=False) as archive:
        (record, places), small = json.loads(archive["json"].tobytes()), archive["small"]
        arrays = [
            archive[str(number)] if place is None else _view(small, *place)
            for number, place in enumerate(places)
        ]
    return decode(record, arrays)


def _view(small: Any, shape: list[int], dtype: str, start: int) -> Any:
    return np.frombuffer(small, dtype, math.prod(shape), start).reshape(shape)
