"""Occupancy and N-mixture models in R, by unmarked's occu, colext and pcount."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product

from akaike.formula.structure import Expression, Formula, Term
from akaike.formula.syntax import number as literal
from akaike.kinds.detection import DETECTION, OCCUPANCY, TRANSITIONS, ZEROS
from akaike.kinds.detection.steps import copy_name, differs_within
from akaike.kinds.detection.survey import Survey
from akaike.outputs.r_script.data import cell
from akaike.outputs.r_script.records import Leader, NoCounterpartError, Refit
from akaike.outputs.r_script.syntax import call, string, vector

_BOUND = "unmarked sums over abundances up to K, and akaike over all of them, so K is raised if need be."
MOST_INDIVIDUALS = 2000


def refit(model: Leader) -> Refit:
    spec, data = model.spec, model.data
    formulas = {"": spec.formula} | {p: spec.parts[p] for p in (*TRANSITIONS, DETECTION) if p in spec.parts}
    starts = [value for part, formula in formulas.items() for value in model.starts(formula, part)]
    texts = [data.formula(_with_gaps(formula)) for formula in formulas.values()]
    setup, packages, loglik = _survey(model), ("unmarked",), "-fit@negLogLike"
    if spec.details.season:
        calls = call("colext", *texts, data="visits", se="FALSE"), call("again", starts=vector(starts))
        return Refit(calls, packages, loglik, setup=setup)
    both = " ".join(reversed(texts))
    if spec.family == OCCUPANCY:
        calls = call("occu", both, data="visits", se="FALSE"), call("again", starts=vector(starts))
        return Refit(calls, packages, loglik, setup=setup)
    mixture = "NB" if spec.details.is_negbin else "P"
    if zeros := spec.parts.get(ZEROS):
        if zeros != Formula(None) or spec.details.is_negbin:
            raise NoCounterpartError(
                "unmarked's extra zeros have one chance for all sites, and Poisson counts"
            )
        mixture = "ZIP"
    starts += model.starts(zeros, ZEROS) if zeros else ["0"] * spec.details.is_negbin
    bound = int(model.space.response.y.max()) + 100
    first = call("pcount", both, data="visits", K=str(bound), mixture=string(mixture), se="FALSE")
    again = call("again", K=str(max(MOST_INDIVIDUALS, 5 * bound)), starts=vector(starts))
    return Refit((first, again), packages, loglik, (_BOUND,), setup)


def _with_gaps(formula: Formula) -> Formula:
    """Visits that were not made are missing values, which R's `poly` takes only if it is raw."""

    def raw(node: Expression) -> Expression:
        if not node.calls("poly") or node.arguments[2] == literal(1):
            return node
        scaled = Expression("call", "c", (Expression("call", "scale", node.arguments[:1]),))
        return replace(node, arguments=(scaled, node.arguments[1], literal(1)))

    return replace(formula, terms=tuple(Term(tuple(map(raw, term.variables))) for term in formula.terms))


def _survey(model: Leader) -> tuple[str, ...]:
    """Each predictor goes to the coarsest of sites, seasons and visits at which it is constant."""
    data, whole = model.data, model.space.spec
    survey = Survey(whole, model.table)
    for formula in whole.formulas:  # so that every subset shares one frame
        data.formula(formula)
    site, season = f"d${data.group(whole.details.site)}", _season(model, survey)
    of_steps = _columns(whole.parts[part] for part in TRANSITIONS if season)
    copies = {name: _copies(name, survey) for name in of_steps}
    by_season = [
        n for n in of_steps if copies[n] or differs_within(model.table.columns[n], survey.site_of).any()
    ]
    by_site = [name for name in dict.fromkeys(_columns([whole.formula]) + of_steps) if name not in by_season]
    by_visit = [name for name in _columns([whole.parts[DETECTION]]) if name not in by_site + by_season]

    def covariates(rows: str, names: list[str]) -> str:
        own = [string(found) for name in names for found in data.names_of(name)]
        return f"d[{rows}, {vector(own)}, drop = FALSE]" if own else ""

    lines = [f"at <- {call('visit_rows', site, season)}", f"sites <- match(levels({site}), {site})"]
    if by_season:
        lines.append(f"seasons <- {covariates(f'season_rows({site}, {season})', by_season)}")
    for name in by_season:
        for own, (number, copy) in product(data.names_of(name), copies[name].items()):
            lines.append(
                f"seasons${own} <- fill_season(seasons${own}, {number}, d${data.column(copy)}[sites])"
            )
    y = data.outcome(whole.formula.outcomes[0], model.space.response.success)
    visits = call(
        "unmarked" + ("MultFrame" if season else "FrameOccu" if whole.family == OCCUPANCY else "FramePCount"),
        y=f"matrix(with(d, {y})[at], nrow(at))",
        siteCovs=covariates("sites", by_site),
        yearlySiteCovs="seasons" * bool(by_season),
        obsCovs=covariates("c(t(at))", by_visit),
        numPrimary=season and str(survey.seasons),
    )
    return *lines, f"visits <- {visits}"


def _season(model: Leader, survey: Survey) -> str:
    """A factor in the order of time, with a level also for a year that was skipped."""
    if not (name := model.spec.details.season):
        return ""
    levels = dict(zip(survey.season_of.tolist(), model.table.columns[name].texts(), strict=True))
    order = (cell(levels.get(at, f"skipped {at}")) for at in range(survey.seasons))
    return "d$" + model.data.derived("season", f"factor(d${model.data.factor(name)}, {vector(order)})")


def _copies(name: str, survey: Survey) -> dict[int, str]:
    """The columns that keep what a site had in a season whose rows were lost, by that season's number."""
    names = (copy_name(name, season) for season in survey.season_names)
    return {number: copy for number, copy in enumerate(names, 1) if copy in survey.table.columns}


def _columns(formulas: Iterable[Formula]) -> list[str]:
    nodes = (node for formula in formulas for node in (*formula.predictors, *formula.offsets))
    return list(dict.fromkeys(name for node in nodes for name in node.columns))
