"""The predictors of each step between seasons, also where a site had no usable visit."""

from dataclasses import replace

import numpy as np

from akaike.arrays import Bools, Ints
from akaike.errors import AkaikeError
from akaike.formula.spec import ModelSpec, formula_variables
from akaike.frame.table import Column, Table
from akaike.kinds.detection import TRANSITIONS
from akaike.kinds.detection.survey import MOST_SEASONS, Survey


def values_by_season(spec: ModelSpec, table: Table) -> dict[str, Column]:
    """Copies to all of a site's rows what it had in each season, since some rows are about to be dropped."""
    used = (v for part in TRANSITIONS for v in formula_variables(spec.parts[part]))
    names = dict.fromkeys(name for variable in used for name in variable.expression.columns)
    sites, seasons = (table.columns[name].as_factor() for name in (spec.details.site, spec.details.season))
    if len(seasons.levels) > MOST_SEASONS or not any(c.is_missing.any() for c in table.columns.values()):
        return {}
    site_of, copies = np.asarray(sites.codes), {}
    for name in (name for name in names if name != spec.details.season):
        column = table.columns[name]
        known = np.flatnonzero(~column.is_missing & ~sites.is_missing)
        if differs_within(column.take(known), site_of[known]).any():
            for code, season in enumerate(seasons.levels):
                rows, own = (
                    np.full(len(sites.levels) + 1, -1),
                    known[np.asarray(seasons.codes)[known] == code],
                )
                rows[site_of[own]] = own
                copies[copy_name(name, season)] = _taken(column, rows[site_of])
    return copies


def between_seasons(part: str, names: list[str], survey: Survey) -> Table:
    """A row for each site in each season but the last: a step has the values of the season it leaves."""
    season, site = np.divmod(np.arange(survey.sites * (survey.seasons - 1)), survey.sites)
    last_visited = np.zeros(survey.sites, dtype=np.intp)
    np.maximum.at(last_visited, survey.site_of, survey.season_of)
    columns = {}
    for name in names:
        _refuse_if_of_visits(part, name, survey)
        column = _at_steps(name, survey, season, site)
        if (is_unknown := column.is_missing & (season < last_visited[site])).any():
            step = int(is_unknown.argmax())
            raise AkaikeError(
                f"{part.capitalize()} needs {name} for {survey.site_text(site[step])} in "
                f"{survey.season_names[season[step]]}, when it has no usable visit. Add a row that gives it, "
                "with the response empty, or leave such sites out with `filter`."
            )
        # Steps after a site's last visit leave the likelihood as it is, so any value will do.
        rows = np.where(column.is_missing, column.is_missing.argmin(), np.arange(len(site)))
        columns[name] = column.take(rows).without_unused_levels()
    return replace(survey.table.take(survey.first_of_site[site]), columns=columns)


def _refuse_if_of_visits(part: str, name: str, survey: Survey) -> None:
    if (differs := differs_within(survey.table.columns[name], survey.occasion_of)).any():
        row = int(differs.argmax())
        raise AkaikeError(
            f"{name} differs between visits to {survey.site_text(survey.site_of[row])} within a season "
            f"({survey.table.locate(survey.occasion_of == survey.occasion_of[row])}), so it cannot explain "
            f"{part}. Move it to `detection`, or give each site one value a season."
        )


def _at_steps(name: str, survey: Survey, season: Ints, site: Ints) -> Column:
    column, first_visits = survey.table.columns[name], survey.visits[:, 0]
    copies = [survey.table.columns.get(copy_name(name, one)) for one in survey.season_names[:-1]]
    if not differs_within(column, survey.site_of).any() and not any(copies):
        return column.take(survey.first_of_site[site])
    rows = first_visits[: len(site)]
    if not differs_within(column, survey.season_of).any():
        rows = first_visits.reshape(survey.seasons, -1).max(axis=1)[season]
    found = _taken(column, rows)
    for at, copy in enumerate(copies):
        if copy and (gaps := found.is_missing & (season == at)).any():
            known = coded_like(copy, column).take(survey.first_of_site[site[gaps]])
            for cells, filling in ((found.values, known.values), (found.codes, known.codes)):
                if cells is not None:
                    cells[gaps] = np.asarray(filling)
    return found


def copy_name(name: str, season: str) -> str:
    return f"{name} in {season}"


def _taken(column: Column, rows: Ints) -> Column:
    """Missing where a row is -1."""
    values = None if column.values is None else np.append(column.values, np.nan)
    codes = None if column.codes is None else np.append(column.codes, -1)
    return replace(column, values=values, codes=codes).take(rows)


def differs_within(column: Column, groups: Ints) -> Bools:
    """The rows that differ from the first of their group."""
    cells = np.asarray(column.codes if column.values is None else column.values)
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return np.asarray(np.abs(cells - cells[first][inverse]) > 1e-12 * np.abs(cells))


def coded_like(column: Column, model: Column) -> Column:
    """A level that the model lacks becomes missing."""
    if column.codes is None or column.levels == model.levels:
        return column
    codes = [model.levels.index(level) if level in model.levels else -1 for level in column.levels]
    return replace(column, codes=np.array([*codes, -1])[column.codes], levels=model.levels)
