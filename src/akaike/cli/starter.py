"""A first config for a user's own table."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml

from akaike.config.problems import Problems, shown
from akaike.config.settings import Settings
from akaike.errors import AkaikeError, listed, printable
from akaike.formula.spec import Use
from akaike.formula.structure import spelled
from akaike.frame.records import Sampling
from akaike.frame.table import Column
from akaike.ingest.names import Names, is_row_names
from akaike.ingest.preparation.prepared import Prepared
from akaike.ingest.sampling import SamplingReader, sampled_on
from akaike.ingest.sources.files import read_sheet
from akaike.ingest.sources.sheet import Stack
from akaike.rounding import datum, day

_MOST_COLUMNS = 200
_MOST_PREDICTORS = 4
_MOST_LEVELS = 10
_LIKELY_RESPONSE = re.compile(
    r"^y$|(?<![a-z])(response|counts?|abundance|richness|biomass|mass|weight|density|presence|present|survival"
    r"|survived|growth|yield)(?![a-z])",
    re.IGNORECASE,
)


def starter_config(data: Path, folder: Path) -> str:
    settings = Settings("", ())
    sheet = read_sheet(str(data), settings, ())
    if not len(sheet.lines):
        raise AkaikeError(f"There are no rows of data in {sheet.title}.")
    table = Prepared.of(Stack([sheet]), settings)
    columns = dict(_columns(table))
    whole = SamplingReader(Names(table), table.column, settings, Problems()).sampling([])
    sampling = sampled_on(whole, None, settings)
    if any(name.lower() == "y" for name in sampling.space):  # more often a response than a coordinate
        sampling = Sampling(sampling.groups, sampling.times)
    width = min(max(map(len, columns), default=0), 30)
    path = Path(os.path.relpath(data.absolute(), folder.absolute())).as_posix()
    lines = [
        "# Edit the formula, and then:",
        "#",
        "#   akaike check config.yaml    shows how the data is read, and fits nothing",
        "#   akaike run config.yaml      writes the tables and reports",
        "#",
        _comment(f"{data.name} has {len(table):,} rows, and these columns:"),
        *(_comment(f"  {name:<{width}}  {_described(column)}") for name, column in columns.items()),
        "datasets:",
        f"  {_scalar(_dataset_name(data))}:",
        f"    data: {_scalar(path)}",
        *(f"    {line}" for line in (*_model_lines(columns, sampling), *_sampling_lines(sampling))),
    ]
    return "\n".join(lines) + "\n"


def _columns(table: Prepared) -> Iterator[tuple[str, Column | AkaikeError]]:
    for index, name in enumerate(table.header.names[:_MOST_COLUMNS]):
        if not is_row_names(table, index):
            try:
                yield name, table.column(name, Use.AS_IT_IS)
            except AkaikeError as error:
                yield name, error


def _described(column: Column | AkaikeError) -> str:
    if isinstance(column, AkaikeError):
        return f"needs attention before a model can use it: {column.problems[0]}"
    if column.is_missing.all():
        return "empty"
    gaps = f"; {column.is_missing.sum():,} missing" * bool(column.is_missing.any())
    if column.values is None:
        return f"factor: {listed(map(shown, column.levels), 4)}{gaps}"
    write = day if column.kind == "date" else datum
    return f"{column.kind}: {write(np.nanmin(column.values))} to {write(np.nanmax(column.values))}{gaps}"


def _model_lines(columns: dict[str, Column | AkaikeError], sampling: Sampling) -> list[str]:
    taken = {*sampling.groups, *sampling.times, *sampling.space}
    usable = {
        name: c
        for name, c in columns.items()
        if isinstance(c, Column) and name not in taken and _is_usable(c)
    }
    numbers = [name for name, column in usable.items() if column.kind == "number"]
    if not numbers:
        return ["all_subsets: y ~ a + b # put your response and predictors here"]
    response = next(filter(_LIKELY_RESPONSE.search, numbers), numbers[-1])
    predictors = [spelled(name) for name in usable if name != response][:_MOST_PREDICTORS]
    formula = f"{spelled(response)} ~ {' + '.join(predictors) or 1}"
    return [
        "# A guess. Name your response, and the predictors that you have a reason to expect.",
        f"all_subsets: {_scalar(formula)}",
        f"family: {_family(usable[response])} # such as gaussian, gamma, poisson or binomial",
    ]


def _is_usable(column: Column) -> bool:
    """Mostly filled, and neither constant nor a name or number for each row."""
    if column.kind == "date" or 2 * column.is_missing.sum() > len(column.is_missing):
        return False
    if column.values is None:
        return 1 < len(column.levels) <= min(_MOST_LEVELS, len(column.is_missing) // 2)
    return bool(np.nanmin(column.values) < np.nanmax(column.values) and (np.diff(column.values) != 1).any())


def _family(response: Column) -> str:
    values = np.asarray(response.values)[~response.is_missing]
    if np.isin(values, (0, 1)).all():
        return "binomial"
    return "poisson" if 0 <= values.min() < 10 and not (values % 1).any() else "gaussian"


def _sampling_lines(sampling: Sampling) -> list[str]:
    parts = {"groups": [*sampling.groups], "time": [*sampling.times][:1], "space": [*sampling.space]}
    about = "# How the rows were sampled, so that akaike can look for dependence among them."
    if not any(parts.values()):
        return [about, "# sampling: {groups: [site], time: year, space: [lon, lat]}"]
    found = [f"  {part}: {_flow(names)}" for part, names in parts.items() if names]
    return [about, "sampling:", *found]


def _dataset_name(data: Path) -> str:
    return re.sub(r"[^\w-]+", "-", data.stem).strip("-")[:50] or "data"


def _flow(texts: list[str]) -> str:
    return f"[{', '.join(_scalar(text, '[]{},') for text in texts)}]"


def _scalar(text: str, signs: str = "") -> str:
    """On one line, in quotes if YAML needs them."""
    style = '"' if not text.isprintable() else "'" if set(signs) & set(text) else None
    return yaml.safe_dump(text, default_style=style, allow_unicode=True, width=1_000_000).split("\n")[0]


def _comment(text: str) -> str:
    return "# " + "".join(letter if letter.isprintable() else " " for letter in printable(text))
