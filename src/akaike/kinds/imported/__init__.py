"""Tables of likelihoods from other software, such as MARK or Distance: a row for each model."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from akaike.config import values
from akaike.config.kinds import Kind, Vocabulary
from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError, listed
from akaike.formula.spec import ModelSpec, Use, Variable
from akaike.formula.structure import Expression, Formula

# Matched against a header in lower case, without spaces or punctuation but with any minus sign.
_LOGLIK = r"(log|ln)(l|lik|like|likelihood)|ll"
_HEADERS = {
    "model": r"model(names?)?|modnames",
    "k": r"k|npar|numpar|nopar",
    "loglik": _LOGLIK,
    "-2logL": rf"(-|x|neg|minus)2({_LOGLIK})",
    **{role: role for role in ("n", "terms", "estimate", "se")},
}


@dataclass(frozen=True)
class Listing:
    columns: dict[str, str]  # by their roles
    row: int | None = None  # None for the whole table


class Imported(Kind):
    name = "imported"
    keys = {"likelihoods": values.flag}  # noqa: RUF012

    def claims(self, model: ModelSettings) -> bool:
        return bool(model.options.get("likelihoods"))

    def stands_for_models(self, options: Mapping[str, Any]) -> str | None:
        return "loglik ~ 1" if options.get("likelihoods") else None

    def parse(self, model: ModelSettings, words: Vocabulary) -> ModelSpec:
        headers = _headers_by_role(words.headers) if words.headers else {"loglik": "loglik"}
        columns = {role: words.resolve(header) for role, header in headers.items()}
        formula = Formula(Expression("name", columns.get("loglik") or columns["-2logL"]))
        return ModelSpec(model.name, self.name, formula, "", options=model.options, details=Listing(columns))

    def variables(self, spec: ModelSpec) -> Iterator[Variable]:
        for role, name in spec.details.columns.items():
            use = Use.TEXT if role in ("model", "terms") else Use.NUMBERS
            yield Variable(Expression("name", name), role, use, is_optional=True)


def _headers_by_role(headers: Sequence[str]) -> dict[str, str]:
    found = {}
    for role, pattern in _HEADERS.items():
        matches = [header for header in headers if re.fullmatch(pattern, _plain(header))]
        if len(matches) > 1:
            raise AkaikeError(f"the columns {listed(matches)} could each be `{role}`. Keep one.")
        if matches:
            found[role] = matches[0]
    absent = [f"`{role}`" for role in ("model", "k") if role not in found]
    if "loglik" in found:
        found.pop("-2logL", None)
    elif "-2logL" not in found:
        absent.append("`loglik` or `-2logL`")
    if ("estimate" in found) != ("se" in found):
        absent.append("both `estimate` and `se`, or neither")
    if absent:
        raise AkaikeError(
            f"a table of likelihoods needs the column{'s' * (len(absent) > 1)} {listed(absent)}. "
            f"This one has {listed(headers, most=12)}. Rename or add columns."
        )
    return found


def _plain(header: str) -> str:
    signed = re.sub("^[\N{MINUS SIGN}\N{EN DASH}]", "-", header.strip().lower())
    return re.sub(r"(?!^-)[\W_]", "", signed)


KIND = Imported()
