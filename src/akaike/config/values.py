"""Readers for the values of keys, whether they are text from YAML or Python values given to `compare`."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from numbers import Real
from typing import Any

from akaike.config.problems import Problems, shown
from akaike.config.shapes import TEXT, Reader, either, one_or_more, takes, words
from akaike.errors import AkaikeError, suggestion

Readers = Mapping[str, Reader]

_SWITCHED_ON = ("true", "yes", "on")
_SWITCHED_OFF = ("none", "no", "false", "off")
OFF = either({"const": False}, words(_SWITCHED_OFF))


def is_unset(value: object) -> bool:
    return value is None or (isinstance(value, str) and value in ("", "~", "null"))


@takes(TEXT)
def text(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, os.PathLike):
        return str(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise AkaikeError("takes a single value here. Put quotes around one that starts with [ or {.")
    if not isinstance(value, str | Real | date) and not hasattr(value, "dtype"):
        raise AkaikeError(f"takes text, not a {type(value).__name__}.")
    if "\0" in str(value):
        raise AkaikeError("holds a control character. Remove it.")
    return str(value).strip()


def mapping(value: object, example: str) -> dict[str, object]:
    if not isinstance(value, Mapping):
        raise AkaikeError(f"takes names, each with a colon and a value, as in {example}.")
    named = {text(key): item for key, item in value.items()}
    if len(named) < len(value) or "" in named:
        raise AkaikeError("has a name that is empty or is there twice. Give each its own.")
    return named


def items_of(value: object) -> list[object]:
    if isinstance(value, Mapping):
        raise AkaikeError("takes a list, as in [a, b]. Write an interaction as a:b, with no space.")
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


@takes(one_or_more(TEXT))
def texts(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(text, items_of(value))))


@takes(TEXT)
def file_path(value: object) -> str:
    return text(value).replace("\\", "/")


@takes(TEXT)
def lower_case(value: object) -> str:
    return text(value).lower()


def count(least: int, most: int, others: Mapping[str, object] | None = None) -> Reader:
    """A reader of whole numbers, and of any `others` words."""
    meanings = others or {}
    shape = {"type": "integer", "minimum": least, "maximum": most}

    @takes(either(shape, words(meanings)) if meanings else shape)
    def read(value: object) -> object:
        if lower_case(value) in meanings:
            return meanings[lower_case(value)]
        digits = re.fullmatch(r"\+?([0-9]{1,20})(?:\.0*)?", text(value).replace("_", ""))
        if not digits or not least <= int(digits[1]) <= most:
            choices = " or ".join([*meanings, f"a whole number from {least} to {most:,}"])
            raise AkaikeError(f"takes {choices}, not {shown(text(value))}.")
        return int(digits[1])

    return read


def number_from(least: float, most: float, example: str) -> Reader:
    shape = {"type": "number", "minimum": least, "maximum": most}
    return takes(shape)(lambda value: number(value, least, most, example))


def number(value: object, least: float, most: float, example: str) -> float:
    try:
        found = float(text(value))
    except ValueError:
        found = math.nan
    if not least <= found <= most:
        raise AkaikeError(f"takes {example}, not {shown(text(value))}.")
    return found


@takes(either({"type": "boolean"}, words([*_SWITCHED_ON, *_SWITCHED_OFF])))
def flag(value: object) -> bool:
    if lower_case(value) not in (*_SWITCHED_ON, *_SWITCHED_OFF):
        raise AkaikeError(f"takes true or false, not {shown(text(value))}.")
    return lower_case(value) in _SWITCHED_ON


def record(value: object, readers: Readers, example: str) -> dict[str, Any]:
    """A set of keys, each with its own reader."""
    found, problems = {}, Problems()
    for key, item in mapping(value, example).items():
        if key not in readers:
            problems.add(f"has no key {shown(key)}. {suggestion(key, readers)}")
            continue
        with problems.gathered(f"has `{key}`, which "):
            found[key] = readers[key](item)
    problems.raise_any()
    return found


def one_of(choices: Mapping[str, str]) -> Callable[[object], str]:
    @takes(words(choices))
    def choose(value: object) -> str:
        for name, meaning in choices.items():
            if lower_case(value) in (name.lower(), meaning):
                return meaning
        raise AkaikeError(f"cannot be {shown(text(value))}. {suggestion(text(value), choices)}")

    return choose


def is_switched_off(value: object) -> bool:
    return isinstance(value, str | bool) and lower_case(value) in _SWITCHED_OFF


@takes(TEXT)
def part_formula(value: object) -> str:
    if lower_case(value) in (*_SWITCHED_ON, "0"):
        raise AkaikeError("takes a formula, such as ~ 1, or none.")
    return text(value)
