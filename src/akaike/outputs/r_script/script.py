"""Puts `check.R` together."""

import re
import textwrap
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec

from akaike.analysis import Analysis
from akaike.locations import WORKFLOW
from akaike.outputs.r_script.data import Data
from akaike.outputs.r_script.records import Leader, NoCounterpartError, Refit
from akaike.outputs.r_script.syntax import string, vector, wrapped
from akaike.report.templating import environment

MOST_SUBSETS, MOST_NAMED = 5, 10
_AT_BOUNDARY = "This fit is at a boundary, which R can only approach, so R may fall short by up to 0.05."


def check_files(analysis: Analysis, headers: Mapping[str, str], most: int = 0) -> dict[str, bytes]:
    """The script and whatever else it reads, by name. `headers` are rows.csv's, for each column."""
    ranking, data = analysis.ranking, Data(analysis.frame.table, headers)
    files: dict[str, bytes] = {}
    count = min(ranking.ranked, most or (MOST_SUBSETS if ranking.is_all_subsets else MOST_NAMED))
    models = [Leader(analysis, row, data, files) for row in range(count)]
    modules = [f"akaike.kinds.{model.spec.kind}.r_call" for model in models]
    if not any(map(find_spec, modules)):
        return {}
    blocks: list[str] = []
    refits: list[Refit] = []
    for model, module in zip(models, modules, strict=True):
        try:
            if not find_spec(module):
                raise NoCounterpartError("no R call is known for this kind of model")
            refit: Refit = import_module(module).refit(model)
        except NoCounterpartError as reason:
            blocks.append(f"skip({string(model.name)}, {string(str(reason))})")
            continue
        blocks.append(_block(model, refit, refits))
        refits.append(refit)
    packages = list(dict.fromkeys(package for refit in refits for package in refit.packages))
    columns = wrapped("\n".join(data.lines))
    text = (
        environment()
        .overlay(autoescape=False, bytecode_cache=None)
        .get_template("r/check.R")
        .render(
            packages=vector(map(string, packages)) if packages else "",
            helpers=_helpers("\n".join([columns, *blocks])),
            columns=columns,
            blocks=blocks,
        )
    )
    return {"check.R": text.encode("ascii")} | files


def _block(model: Leader, refit: Refit, earlier: list[Refit]) -> str:
    """A note is given once, and so is a line of setup that still holds."""
    notes = [note for note in refit.notes if all(note not in other.notes for other in earlier)]
    lines = [
        f"# {line}" for line in textwrap.wrap(" ".join(notes + [_AT_BOUNDARY] * model.is_at_boundary), 98)
    ]
    last_setup = next((other.setup for other in reversed(earlier) if other.setup), ())
    lines += map(wrapped, refit.setup if refit.setup != last_setup else ())
    arguments = list(refit.calls)
    arguments += [f"loglik = function(fit) {refit.loglik}"] * bool(refit.loglik)
    arguments += ["shortfall = 0.05"] * model.is_at_boundary
    lines.append(f"check({string(model.name)}, akaike = {model.loglik:.6f},")
    return "\n".join([*lines, wrapped(textwrap.indent(",\n".join(arguments), "  ")), ")"])


def _helpers(code: str) -> list[str]:
    """The functions of `templates/r/helpers/` that the code calls."""
    called = set(re.findall(r"([\w.]+)\(", code))
    paths = sorted((WORKFLOW / "templates" / "r" / "helpers").glob("*.R"))
    return [path.read_text(encoding="ascii").strip() for path in paths if path.stem in called]
