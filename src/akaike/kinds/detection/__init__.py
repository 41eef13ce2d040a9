"""Occupancy and abundance under imperfect detection, from repeated visits to each site."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from akaike.config import values
from akaike.config.kinds import Kind, Vocabulary
from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError
from akaike.formula.hierarchy import is_smooth
from akaike.formula.spec import ModelSpec, Use, Variable
from akaike.formula.structure import Expression, Formula
from akaike.kinds.regression import Regression

if TYPE_CHECKING:
    from akaike.frame.table import Column, Table

OCCUPANCY, N_MIXTURE = "occupancy", "n_mixture"
DETECTION, COLONISATION, EXTINCTION, ZEROS = "detection", "colonisation", "extinction", "zero inflation"
TRANSITIONS = (COLONISATION, EXTINCTION)
WIDE_ROW = ".row"  # ingest numbers the rows of a wide file

_LINKS = {OCCUPANCY: "logit", N_MIXTURE: "log"}
_OWN_KEYS = {OCCUPANCY: ("season", *TRANSITIONS), N_MIXTURE: ("abundance", "zero_inflation", "also_vary")}


@dataclass(frozen=True)
class Details:
    site: str
    season: str = ""  # with one, occupancy is dynamic
    is_negbin: bool = False


def _visits(value: object) -> dict[str, tuple[str, ...]]:
    example = "{seen: [y1, y2, y3], wind: [wind1, wind2, wind3]}"
    named = values.mapping(value, example)
    found = {name: tuple(map(values.text, values.items_of(columns))) for name, columns in named.items()}
    if not found or not all(columns and all(columns) for columns in found.values()):
        raise AkaikeError(f"takes a name and its column for each visit, as in {example}.")
    return found


class Detection(Kind):
    name = "detection"
    families = (OCCUPANCY, N_MIXTURE)
    side_parts = (DETECTION, *TRANSITIONS)
    keys = {  # noqa: RUF012
        **dict.fromkeys((DETECTION, *TRANSITIONS, "zero_inflation"), values.part_formula),
        "also_vary": Regression.keys["also_vary"],
        "site": values.text,
        "season": values.text,
        "visits": _visits,
        "abundance": values.one_of({"poisson": "poisson", "negbin": "negbin"}),
    }

    def parse(self, model: ModelSettings, words: Vocabulary) -> ModelSpec:
        _check_keys(model)
        spec, options = super().parse(model, words), dict(model.options)
        _check_formula(spec.formula, model.family)
        season = options.get("season", "")
        varied = (*(TRANSITIONS if season else ()), DETECTION)
        keys = {ZEROS: "zero_inflation"} if "zero_inflation" in options else {}
        parts = {}
        for part, key in (keys | {part: part for part in varied}).items():
            try:
                parts[part] = words.reader.part_formula(options.pop(key, "~ 1"), spec.formula)
            except AkaikeError as error:
                raise AkaikeError(f"under `{key}`, {error}") from None
        if options.pop("also_vary", ()) or (keys and not words.is_all_subsets):
            varied = (ZEROS, *varied)
        details = Details(
            words.resolve(options.get("site", WIDE_ROW).strip("`")),
            season and words.resolve(season.strip("`")),
            options.get("abundance") == "negbin",
        )
        if details.site == details.season:
            raise AkaikeError("`site` and `season` name the same column. Give each its own.")
        return replace(spec, link=None, parts=parts, varied=varied, options=options, details=details)

    def variables(self, spec: ModelSpec) -> Iterator[Variable]:
        yield from super().variables(spec)
        for role, column in (("site", spec.details.site), ("season", spec.details.season)):
            if column:
                yield Variable(Expression("name", column), role, Use.LEVELS)

    def own_columns(self, spec: ModelSpec, table: "Table") -> tuple[dict[str, "Column"], list[str]]:
        from akaike.kinds.detection.steps import values_by_season  # the registry loads no NumPy

        return values_by_season(spec, table) if spec.details.season else {}, []


def _check_keys(model: ModelSettings) -> None:
    family, options = model.family, model.options
    for other, keys in _OWN_KEYS.items():
        for key in keys:
            if key in options and other != family:
                raise AkaikeError(f"`{key}` goes with `family: {other}`, not with {family}. Remove it.")
    if model.link not in (None, _LINKS[family]):
        raise AkaikeError(f"the family {family} has only the {_LINKS[family]} link. Remove `link`.")
    if "site" not in options and "visits" not in options:
        raise AkaikeError(
            f"the family {family} needs to know which visits were to the same site. Name that column, as in "
            "`site: plot`, or, if each site has one row, list its columns, as in `visits: {seen: [y1, y2]}`."
        )
    if (varied := options.get("also_vary")) and not {*varied} <= {"zero_inflation"} & options.keys():
        raise AkaikeError("`also_vary` can add only a `zero_inflation` that is set. Detection always varies.")
    for key in TRANSITIONS:
        if key in options and "season" not in options:
            raise AkaikeError(f"`{key}` happens between seasons. Name their column, as in `season: year`.")


def _check_formula(formula: Formula, family: str) -> None:
    if formula.failures:
        raise AkaikeError(
            f"the family {family} takes the result of each visit, not cbind(). Give each visit a row, or a "
            "column under `visits`."
        )
    if formula.random or any(map(is_smooth, formula.terms)):
        raise AkaikeError(
            f"the family {family} takes no random effects or smooths. Use a plain factor for a group, and "
            "poly(x, 2) for a curve."
        )


KIND = Detection()
