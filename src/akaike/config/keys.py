"""A dataset's own keys: how each is read, and what it is for. Each kind of model declares more."""

import codecs
from collections.abc import Mapping
from typing import Any

from akaike.config.problems import shown
from akaike.config.settings import CRITERIA
from akaike.config.shapes import TEXT, Reader, either, keyed, named, one_or_more, takes, words
from akaike.config.values import (
    OFF,
    Readers,
    count,
    file_path,
    flag,
    is_switched_off,
    is_unset,
    items_of,
    lower_case,
    mapping,
    number_from,
    one_of,
    record,
    text,
    texts,
)
from akaike.errors import AkaikeError

MAX_RESAMPLES = 1_000_000
MAX_JOINS = 20
MAX_DERIVED = 100
MAX_SEED = 2**63 - 1

_TEXTS = one_or_more(TEXT)


@takes(_TEXTS)
def _files(value: object) -> tuple[str, ...]:
    return tuple(map(file_path, items_of(value)))


def _models(value: object) -> dict[str, object]:
    return mapping(value, "{null: y ~ 1, wet: y ~ moisture}")


@takes(one_or_more(_TEXTS))
def _exclusive(value: object) -> tuple[tuple[str, ...], ...]:
    items = items_of(value)
    groups = (texts(items),) if all(isinstance(item, str) for item in items) else tuple(map(texts, items))
    if items and min(map(len, groups)) < 2:
        raise AkaikeError("takes lists of two or more terms, as in [[a, b], [c, d]].")
    return groups if items else ()


@takes(named(_TEXTS))
def _levels(value: object) -> dict[str, tuple[str, ...]]:
    return {name: texts(levels) for name, levels in mapping(value, "{dose: [low, high]}").items()}


@takes(either(_TEXTS, named(_TEXTS)))
def _missing(value: object) -> tuple[str, ...] | dict[str, tuple[str, ...]]:
    return _levels(value) if isinstance(value, Mapping) else texts(value)


@takes(named(TEXT))
def _labels(value: object) -> dict[str, str]:
    return {name: text(label) for name, label in mapping(value, "{mass: Body mass (g)}").items()}


@takes(TEXT)
def _encoding(value: object) -> str:
    try:
        name = codecs.lookup(text(value)).name
        "a".encode(name)
    except (LookupError, ValueError):
        raise AkaikeError(f"cannot be {shown(text(value))}. Use a name such as utf-8 or cp1250.") from None
    return name.removesuffix("-sig")


@takes(either(_TEXTS, named(TEXT)))
def _join_key(value: object) -> tuple[str, ...] | dict[str, str]:
    if isinstance(value, Mapping):
        return {name: text(other) for name, other in mapping(value, "{site: site_code}").items()}
    return texts(value)


_JOIN: Readers = {"data": file_path, "key": _join_key, "sheet": text, "encoding": _encoding}


@takes(one_or_more(either(TEXT, keyed(_JOIN) | {"required": ["data"]})))
def _join(value: object) -> tuple[dict[str, Any], ...]:
    example = "{data: sites.csv, key: [site]}"
    entries = [value] if isinstance(value, Mapping) else items_of(value)
    found = tuple(record(e if isinstance(e, Mapping) else {"data": e}, _JOIN, example) for e in entries)
    if not all(entry.get("data") for entry in found) or len(found) > MAX_JOINS:
        raise AkaikeError(f"takes up to {MAX_JOINS} tables, each as sites.csv or as {example}.")
    return found


_GATHER: Readers = {"columns": texts, "names": text, "values": text}


@takes(keyed(_GATHER) | {"required": list(_GATHER)})
def _gather(value: object) -> dict[str, Any]:
    example = "{columns: [wren, robin], names: species, values: count}"
    found = record(value, _GATHER, example)
    if len(found) < len(_GATHER) or not all(found.values()) or found["names"] == found["values"]:
        raise AkaikeError(f"takes the columns, and two different names for the new ones, as in {example}.")
    return found


@takes(named(TEXT) | {"maxProperties": MAX_DERIVED})
def _derive(value: object) -> dict[str, str]:
    found = {name: text(item) for name, item in mapping(value, "{density: count / area}").items()}
    if len(found) > MAX_DERIVED:
        raise AkaikeError(f"has {len(found):,} entries, and the limit is {MAX_DERIVED}.")
    return found


@takes(_TEXTS)
def _filter(value: object) -> str | None:
    """A list of conditions means all of them."""
    if hasattr(value, "dtype"):
        raise AkaikeError('takes the condition as text, as in filter="year >= 2010".')
    conditions = texts(value)
    return conditions[0] if len(conditions) == 1 else " & ".join(f"({part})" for part in conditions) or None


_AVERAGE_OVER: Readers = {
    "delta": number_from(1e-9, 1e9, "a number above 0, such as 2"),
    "weight": number_from(1e-9, 1, "a number above 0 and up to 1, such as 0.95"),
}


@takes(either(keyed(_AVERAGE_OVER) | {"maxProperties": 1}, words(["all"])))
def _average_over(value: object) -> dict[str, float]:
    if isinstance(value, str) and lower_case(value) == "all":
        return {}
    found = record(value, _AVERAGE_OVER, "{delta: 2} or {weight: 0.95}")
    if len(found) > 1:
        raise AkaikeError("takes `delta` or `weight`, not both.")
    return found


_DEVIATIONS = {"sd": "sd", "2sd": "2sd"}


@takes(either(words(_DEVIATIONS), OFF))
def _standardise(value: object) -> str | None:
    return None if is_switched_off(value) else one_of(_DEVIATIONS)(value)


@takes(_TEXTS)
def _columns_or_none(value: object) -> tuple[str, ...]:
    return () if is_unset(value) or is_switched_off(value) else texts(value)


_SAMPLING: Readers = dict.fromkeys(("groups", "time", "space"), _columns_or_none)


@takes(either(keyed(_SAMPLING), OFF))
def _sampling(value: object) -> dict[str, tuple[str, ...]]:
    if is_switched_off(value):
        return dict.fromkeys(_SAMPLING, ())
    found = record(value, _SAMPLING, "{groups: [site], time: year, space: [lon, lat]}")
    if len(found.get("space", ())) not in (0, 2):
        raise AkaikeError("takes two columns under `space`, as in [lon, lat] or [easting, northing].")
    return found


_FORMATS = {name: name for name in ("svg", "pdf", "png")}


@takes(one_or_more(words(_FORMATS)))
def _formats(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(one_of(_FORMATS), items_of(value))))


_FIGURES: Readers = {
    "formats": _formats,
    "width": number_from(50, 500, "a width from 50 to 500, in millimetres"),
}


@takes(keyed(_FIGURES))
def _figures(value: object) -> dict[str, Any]:
    return record(value, _FIGURES, "{formats: [svg, pdf, png], width: 85}")


_DROP_OR_KEEP = one_of({"drop": "drop", "keep": "keep"})

KEYS: dict[str, tuple[Reader, str]] = {
    "data": (_files, "A table file, or a list or glob of files to stack."),
    "models": (_models, "Named hypotheses: each is a formula, or a formula with keys of its own."),
    "all_subsets": (text, "A global formula, all of whose sub-models are fitted."),
    "family": (lower_case, "The response's distribution; gaussian by default."),
    "link": (lower_case, "The link function, if it is not the family's usual one."),
    "keep": (texts, "Terms that are in every subset."),
    "max_terms": (count(0, 1_000_000), "The most terms in a subset, kept ones included."),
    "exclusive": (_exclusive, "Lists of terms, of each of which at most one enters."),
    "criterion": (one_of({name: name for name in ("auto", *CRITERIA)}), "What ranks the models."),
    "c_hat": (number_from(1, 1e6, "a number of at least 1, such as 1.8"), "Sets c-hat for QAIC or QAICc."),
    "predict": (file_path, "A table of new rows to predict."),
    "levels": (_levels, "A column's levels in order, the reference first."),
    "missing": (_missing, "Cell texts that mean missing, for all the columns or by column."),
    "labels": (_labels, "Display names of columns, with their units."),
    "title": (text, "The report's title."),
    "sheet": (text, "A workbook's sheet, by name or by position from 1."),
    "encoding": (_encoding, "A text file's encoding, such as cp1250."),
    "decimal": (one_of({"point": ".", "comma": ","}), "The decimal mark."),
    "date_order": (one_of({o: o for o in ("dmy", "mdy", "ymd")}), "The order of day, month and year."),
    "earliest_year": (count(1000, 2999), "Two-digit years fall in the hundred years from this one."),
    "total_rows": (_DROP_OR_KEEP, "What to do with rows that look like totals."),
    "repeated_rows": (_DROP_OR_KEEP, "What to do with rows that one stacked file repeats from another."),
    "join": (_join, "Tables whose columns are added, by a key."),
    "gather": (_gather, "Turns several columns into one, with a row for each cell."),
    "derive": (_derive, "New columns, each worked out from others."),
    "filter": (_filter, "The condition that a row must meet to be analysed."),
    "frequencies": (text, "A column that says how often each row was seen."),
    "responses": (texts, "One analysis for each of these columns, in place of the word response."),
    "by": (text, "One analysis for each level of this column."),
    "sampling": (_sampling, "The groups, time and coordinates, where the columns' names do not show them."),
    "repairs": (flag, "false takes the models as written."),
    "resamples": (count(0, MAX_RESAMPLES, {"auto": None}), "Replicates for resampling, or 0 for none."),
    "seed": (count(0, MAX_SEED), "The seed of every simulation."),
    "leave_out": (texts, "Columns whose levels the robustness check leaves out in turn."),
    "confidence": (
        number_from(0.5, 0.9999, "a level from 0.5 to 0.9999, such as 0.95"),
        "The level of every interval.",
    ),
    "average_over": (_average_over, "Averages only the best models, up to a delta or a cumulative weight."),
    "standardise": (_standardise, "Gives coefficients per one or two standard deviations."),
    "pdf": (flag, "false writes no PDF."),
    "figures": (_figures, "The figures' file formats, and their width in millimetres."),
    "table_rows": (count(1, 1_000_000, {"all": "all"}), "How many models the manuscript's tables hold."),
}
DATASET_KEYS: Readers = {key: reader for key, (reader, _) in KEYS.items()}
FAMILY_KEYS: Readers = {key: DATASET_KEYS[key] for key in ("family", "link")}
