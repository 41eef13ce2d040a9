"""Checks the value of each key, whether it is text from YAML or a Python value given to `compare`."""

import codecs
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from numbers import Real
from typing import Any

from akaike.config.problems import Problems, shown
from akaike.config.settings import CRITERIA
from akaike.errors import AkaikeError, suggestion

MAX_RESAMPLES = 1_000_000
MAX_JOINS = 20
MAX_DERIVED = 100
MAX_SEED = 2**63 - 1

_SWITCHED_ON = ("true", "yes", "on")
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


def number(value: object, least: float, most: float, example: str) -> float:
    try:
        found = float(text(value))
    except ValueError:
        found = math.nan
    if not least <= found <= most:
        raise AkaikeError(f"takes {example}, not {shown(text(value))}.")
    return found


def flag(value: object) -> bool:
    if lower_case(value) not in (*_SWITCHED_ON, *_SWITCHED_OFF):
        raise AkaikeError(f"takes true or false, not {shown(text(value))}.")
    return lower_case(value) in _SWITCHED_ON


def record(value: object, readers: "Readers", example: str) -> dict[str, Any]:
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
    def choose(value: object) -> str:
        for name, meaning in choices.items():
            if lower_case(value) in (name.lower(), meaning):
                return meaning
        raise AkaikeError(f"cannot be {shown(text(value))}. {suggestion(text(value), choices)}")

    return choose


def is_switched_off(value: object) -> bool:
    return isinstance(value, str | bool) and lower_case(value) in _SWITCHED_OFF


def part_formula(value: object) -> str:
    if lower_case(value) in (*_SWITCHED_ON, "0"):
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


def _missing(value: object) -> tuple[str, ...] | dict[str, tuple[str, ...]]:
    if isinstance(value, Mapping):
        return {name: texts(marks) for name, marks in mapping(value, "{depth: [999]}").items()}
    return texts(value)


def _earliest_year(value: object) -> int:
    return int(number(value, 1000, 2999, "a year, such as 1950"))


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


def _join(value: object) -> tuple[dict[str, Any], ...]:
    def key(item: object) -> tuple[str, ...] | dict[str, str]:
        if isinstance(item, Mapping):
            return {name: text(other) for name, other in mapping(item, "{site: site_code}").items()}
        return texts(item)

    readers: Readers = {"data": file_path, "key": key, "sheet": text, "encoding": _encoding}
    example = "{data: sites.csv, key: [site]}"
    entries = [value] if isinstance(value, Mapping) else items_of(value)
    found = tuple(record(e if isinstance(e, Mapping) else {"data": e}, readers, example) for e in entries)
    if not all(entry.get("data") for entry in found) or len(found) > MAX_JOINS:
        raise AkaikeError(f"takes up to {MAX_JOINS} tables, each as sites.csv or as {example}.")
    return found


def _gather(value: object) -> dict[str, Any]:
    example = "{columns: [wren, robin], names: species, values: count}"
    found = record(value, {"columns": texts, "names": text, "values": text}, example)
    if len(found) < 3 or not all(found.values()) or found["names"] == found["values"]:
        raise AkaikeError(f"takes the columns, and two different names for the new ones, as in {example}.")
    return found


def _derive(value: object) -> dict[str, str]:
    found = {name: text(item) for name, item in mapping(value, "{density: count / area}").items()}
    if len(found) > MAX_DERIVED:
        raise AkaikeError(f"has {len(found):,} entries, and the limit is {MAX_DERIVED}.")
    return found


def _filter(value: object) -> str:
    """A list of conditions means all of them."""
    conditions = texts(value)
    return conditions[0] if len(conditions) == 1 else " & ".join(f"({part})" for part in conditions)


def _confidence(value: object) -> float:
    return number(value, 0.5, 0.9999, "a level from 0.5 to 0.9999, such as 0.95")


def _average_over(value: object) -> dict[str, float]:
    if isinstance(value, str) and lower_case(value) == "all":
        return {}
    readers = {
        "delta": lambda item: number(item, 1e-9, 1e9, "a number above 0, such as 2"),
        "weight": lambda item: number(item, 1e-9, 1, "a number above 0 and up to 1, such as 0.95"),
    }
    found = record(value, readers, "{delta: 2} or {weight: 0.95}")
    if len(found) > 1:
        raise AkaikeError("takes `delta` or `weight`, not both.")
    return found


def _standardise(value: object) -> str | None:
    return None if is_switched_off(value) else one_of({"sd": "sd", "2sd": "2sd"})(value)


def _sampling(value: object) -> dict[str, tuple[str, ...]]:
    def columns(item: object) -> tuple[str, ...]:
        return () if is_unset(item) or is_switched_off(item) else texts(item)

    parts = dict.fromkeys(("groups", "time", "space"), columns)
    if is_switched_off(value):
        return dict.fromkeys(parts, ())
    found = record(value, parts, "{groups: [site], time: year, space: [lon, lat]}")
    if len(found.get("space", ())) not in (0, 2):
        raise AkaikeError("takes two columns under `space`, as in [lon, lat] or [easting, northing].")
    return found


def _figures(value: object) -> dict[str, Any]:
    file_format = one_of({name: name for name in ("svg", "pdf", "png")})
    readers: Readers = {
        "formats": lambda item: tuple(dict.fromkeys(map(file_format, items_of(item)))),
        "width": lambda item: number(item, 50, 500, "a width from 50 to 500, in millimetres"),
    }
    return record(value, readers, "{formats: [svg, pdf, png], width: 85}")


def _table_rows(value: object) -> int | str:
    if lower_case(value) == "all":
        return "all"
    if not (rows := whole_number(value, 1_000_000, "all or ")):
        raise AkaikeError("must be at least 1, or all.")
    return rows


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
    "missing": _missing,
    "labels": _labels,
    "title": text,
    "sheet": text,
    "encoding": _encoding,
    "decimal": one_of({"point": ".", "comma": ","}),
    "date_order": one_of({order: order for order in ("dmy", "mdy", "ymd")}),
    "earliest_year": _earliest_year,
    "total_rows": one_of({"drop": "drop", "keep": "keep"}),
    "repeated_rows": one_of({"drop": "drop", "keep": "keep"}),
    "resamples": _resamples,
    "seed": lambda value: whole_number(value, MAX_SEED),
    "leave_out": texts,
    "responses": texts,
    "by": text,
    "join": _join,
    "gather": _gather,
    "derive": _derive,
    "filter": _filter,
    "frequencies": text,
    "confidence": _confidence,
    "average_over": _average_over,
    "standardise": _standardise,
    "c_hat": lambda value: number(value, 1, 1e6, "a number of at least 1, such as 1.8"),
    "sampling": _sampling,
    "repairs": flag,
    "pdf": flag,
    "figures": _figures,
    "table_rows": _table_rows,
}
