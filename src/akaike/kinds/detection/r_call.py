"""Occupancy and N-mixture models in R, by unmarked's occu, colext and pcount."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from akaike.formula.structure import Expression, Formula, Term
from akaike.formula.syntax import number as literal
from akaike.kinds.detection import DETECTION, OCCUPANCY, TRANSITIONS, ZEROS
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
    data, details, survey = model.data, model.spec.details, Survey(model.space.spec, model.table)
    site, season = f"d${data.group(details.site)}", ""
    if details.season:
        names = dict(zip(survey.season_of.tolist(), model.table.columns[details.season].texts(), strict=True))
        order = (cell(names[at]) if at in names else string(f"skipped {at}") for at in range(survey.seasons))
        season = "d$" + data.derived("season", f"factor(d${data.factor(details.season)}, {vector(order)})")
    whole = model.space.spec
    by_site = _columns([whole.formula])
    by_season = [
        name for name in _columns(whole.parts[p] for p in TRANSITIONS if season) if name not in by_site
    ]
    by_site += [name for name in by_season if _is_constant(model, name, survey)]
    by_season = [name for name in by_season if name not in by_site]
    by_visit = [name for name in _columns([whole.parts[DETECTION]]) if name not in by_site + by_season]

    def covariates(rows: str, names: list[str]) -> str:
        own = [string(found) for name in names for found in data.names_of(name)]
        return f"d[{rows}, {vector(own)}, drop = FALSE]" if own else ""

    for formula in whole.formulas:  # so that every subset shares one frame
        data.formula(formula)
    response = model.space.response
    y = data.outcome(whole.formula.outcomes[0], response.success)
    frame = "MultFrame" if season else "FrameOccu" if whole.family == OCCUPANCY else "FramePCount"
    visits = call(
        f"unmarked{frame}",
        y=f"matrix(with(d, {y})[at], nrow(at))",
        siteCovs=covariates(f"match(levels({site}), {site})", by_site),
        yearlySiteCovs=covariates(f"season_rows({site}, {season})", by_season),
        obsCovs=covariates("c(t(at))", by_visit),
        numPrimary=season and str(survey.seasons),
    )
    return f"at <- {call('visit_rows', site, season)}", f"visits <- {visits}"


def _columns(formulas: Iterable[Formula]) -> list[str]:
    nodes = (node for formula in formulas for node in (*formula.predictors, *formula.offsets))
    return list(dict.fromkeys(name for node in nodes for name in node.columns))


def _is_constant(model: Leader, name: str, survey: Survey) -> bool:
    codes = np.asarray(model.table.columns[name].as_factor().codes)
    return bool(np.array_equal(codes, codes[survey.first_of_site][survey.site_of]))
