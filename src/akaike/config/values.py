"""Checks the value of each key, whether it is text from YAML or a Python value given to `compare`."""

import codecs
import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from numbers import Real

from akaike.config.problems import shown
from akaike.config.settings import CRITERIA
from akaike.errors import AkaikeError, suggestion

MAX_RESAMPLES = 1_000_000
MAX_SEED = 2**63 - 1

_SWITCHED_OFF = ("none", "no", "false", "off")


def is_unset(value: object) -> bool:
    return value is None or (isinstance(value, str) and value in ("", "~", "null"))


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


def texts(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(text, items_of(value))))


def file_path(value: object) -> str:
    return text(value).replace("\\", "/")


def lower_case(value: object) -> str:
    return text(value).lower()


def whole_number(value: object, most: int, others: str = "") -> int:
    digits = re.fullmatch(r"\+?([0-9]{1,20})(?:\.0*)?", text(value).replace("_", ""))
    if not digits or int(digits[1]) > most:
        raise AkaikeError(f"takes {others}a whole number from 0 to {most:,}, not {shown(text(value))}.")
    return int(digits[1])


def one_of(choices: Mapping[str, str]) -> Callable[[object], str]:
    def choose(value: object) -> str:
        for name, meaning in choices.items():
            if lower_case(value) in (name.lower(), meaning):
                return meaning
        raise AkaikeError(f"cannot be {shown(text(value))}. {suggestion(text(value), choices)}")

    return choose


def is_switched_off(value: object) -> bool:
    return isinstance(value, str | bool) and lower_case(value) in _SWITCHED_OFF


def part_formula(value: object) -> str:
    if lower_case(value) in ("true", "yes", "on", "0"):
        raise AkaikeError("takes a formula, such as ~ 1, or none.")
    return text(value)


def _exclusive(value: object) -> tuple[tuple[str, ...], ...]:
    items = items_of(value)
    groups = (texts(items),) if all(isinstance(item, str) for item in items) else tuple(map(texts, items))
    if items and min(map(len, groups)) < 2:
        raise AkaikeError("takes lists of two or more terms, as in [[a, b], [c, d]].")
    return groups if items else ()


def _levels(value: object) -> dict[str, tuple[str, ...]]:
    return {name: texts(levels) for name, levels in mapping(value, "{dose: [low, high]}").items()}


def _labels(value: object) -> dict[str, str]:
    return {name: text(label) for name, label in mapping(value, "{mass: Body mass (g)}").items()}


def _encoding(value: object) -> str:
    try:
        name = codecs.lookup(text(value)).name
        "a".encode(name)
    except (LookupError, ValueError):
        raise AkaikeError(f"cannot be {shown(text(value))}. Use a name such as utf-8 or cp1250.") from None
    return name.removesuffix("-sig")


def _resamples(value: object) -> int | None:
    return None if lower_case(value) == "auto" else whole_number(value, MAX_RESAMPLES, "auto or ")


Readers = Mapping[str, Callable[[object], object]]

FAMILY_KEYS: Readers = {"family": lower_case, "link": lower_case}
DATASET_KEYS: Readers = {
    "data": lambda value: tuple(map(file_path, items_of(value))),
    "models": lambda value: mapping(value, "{null: y ~ 1, wet: y ~ moisture}"),
    "all_subsets": text,
    **FAMILY_KEYS,
    "keep": texts,
    "max_terms": lambda value: whole_number(value, 1_000_000),
    "exclusive": _exclusive,
    "criterion": one_of({name: name for name in ("auto", *CRITERIA)}),
    "predict": file_path,
    "levels": _levels,
    "missing": texts,
    "labels": _labels,
    "title": text,
    "sheet": text,
    "encoding": _encoding,
    "decimal": one_of({"point": ".", "comma": ","}),
    "date_order": one_of({order: order for order in ("dmy", "mdy", "ymd")}),
    "resamples": _resamples,
    "seed": lambda value: whole_number(value, MAX_SEED),
    "leave_out": texts,
    "responses": texts,
    "by": text,
}
