"""Records to JSON values and back. Arrays are set aside in a list, so this needs no NumPy."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import Any

_PLAIN = frozenset({str, int, float, bool, type(None)})
_COLLECTIONS: dict[str, Callable[[Any], Any]] = {"list": list, "tuple": tuple, "frozenset": frozenset}


def encode(value: Any, arrays: list[Any]) -> Any:
    """Anything but a plain value becomes a mapping with one key, which names its type."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind.__name__ in _COLLECTIONS:
        return {kind.__name__: [encode(item, arrays) for item in value]}
    if kind is dict:
        return {"dict": [[encode(key, arrays), encode(item, arrays)] for key, item in value.items()]}
    if is_dataclass(value):
        items = [encode(getattr(value, field.name), arrays) for field in fields(value) if field.init]
        return {f"{kind.__module__}:{kind.__name__}": items}
    if kind.__name__ == "ndarray":
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if kind.__module__ == "numpy":
        return value.item()
    raise TypeError(f"a record cannot hold a {kind.__name__}")


def decode(value: Any, arrays: Sequence[Any]) -> Any:
    if type(value) is not dict:
        return value
    [(kind, content)] = value.items()
    if kind == "array":
        return arrays[content]
    if kind == "dict":
        return {decode(key, arrays): decode(item, arrays) for key, item in content}
    items = [decode(item, arrays) for item in content]
    return _COLLECTIONS[kind](items) if kind in _COLLECTIONS else _record_class(kind)(*items)


def _record_class(name: str) -> type:
    """Only our own dataclasses, so that opening someone's results folder cannot run code."""
    module, _, attribute = name.partition(":")
    found = getattr(import_module(module), attribute) if module.startswith("akaike.") else None
    if not (isinstance(found, type) and is_dataclass(found)):
        raise TypeError(f"{name} is not a record")
    return found
