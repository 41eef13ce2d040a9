"""The cached output of a stage: an NPZ file that holds JSON and arrays, and no pickles."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from akaike.workflow.codec import decode, encode
from akaike.workflow.files import replacing


def save(path: Path, value: object) -> None:
    arrays: list[Any] = []
    text = json.dumps(encode(value, arrays)).encode()
    with replacing(path) as file:
        np.savez(file, *arrays, np.frombuffer(text, np.uint8), allow_pickle=False)


def load(path: Path) -> Any:
    with np.load(path, allow_pickle=False) as archive:
        *arrays, text = archive.values()
    return decode(json.loads(text.tobytes()), arrays)
