"""What each key's reader takes, in the words of JSON Schema, so that editors can complete and check it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

Shape = dict[str, Any]
Reader = Callable[[object], object]

TEXT: Shape = {"type": ["string", "number", "boolean", "null"]}  # an editor does not keep `2024` as typed

_R = TypeVar("_R", bound=Reader)


def takes(shape: Shape) -> Callable[[_R], _R]:
    def declare(reader: _R) -> _R:
        vars(reader)["shape"] = shape
        return reader

    return declare


def shape_of(reader: Reader) -> Shape:
    """Anything, for a reader that declares nothing."""
    return getattr(reader, "shape", {})


def either(*shapes: Shape) -> Shape:
    return {"anyOf": list(shapes)}


def one_or_more(shape: Shape) -> Shape:
    return either(shape, {"type": "array", "items": shape})


def named(shape: Shape) -> Shape:
    return {"type": "object", "additionalProperties": shape}


def keyed(readers: Mapping[str, Reader]) -> Shape:
    shapes = {key: shape_of(reader) for key, reader in readers.items()}
    return {"type": "object", "properties": shapes, "additionalProperties": False}


def words(choices: Iterable[str]) -> Shape:
    """Offered as they are, and accepted in any case."""
    choices = list(choices)
    spellings = ("".join(f"[{c.lower()}{c.upper()}]" for c in choice) for choice in choices)
    return either({"enum": choices}, {"type": "string", "pattern": f"^({'|'.join(spellings)})$"})
