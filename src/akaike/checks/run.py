"""Every check, in the order of the report."""

from collections.abc import Iterator

from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits
from akaike.boundary.model import Diagnosable
from akaike.boundary.needs import lack
from akaike.boundary.replicates import Resamplable
from akaike.checks import soundness
from akaike.checks.dispersion import dispersion, model_dispersions
from akaike.checks.influence import influence
from akaike.checks.records import Check, Checks, InfluentialRow, KindSection, ModelSummary
from akaike.checks.residuals import residual_checks, residuals_to_draw
from akaike.checks.simulation import simulate
from akaike.checks.smooths import smooth_checks, smooth_summaries
from akaike.checks.structure import structure_checks
from akaike.checks.subject import SelfChecking, Subject
from akaike.checks.summary import absolute_fit, summarise
from akaike.checks.zeros import rootogram, zeros
from akaike.formula.spec import ModelSpec
from akaike.repairs.records import Search
from akaike.repairs.trials import Trials


def run_checks(candidates: Candidates, fits: Fits, trials: Trials, search: Search) -> Checks:
    ranking, settings = trials.ranking, trials.settings
    subject = Subject(candidates, fits, ranking, settings, trials)
    best, dispersions, smooths = summarise(subject, 0), model_dispersions(subject), smooth_summaries(subject)
    model, own = subject.best, list(_reviews(subject))
    # The rest rests on data and on fits of our own, which a table of likelihoods has neither of.
    has_data = not lack(candidates.spaces, Resamplable)
    items = [soundness.same_response(subject), soundness.sample_size(subject)] if has_data else []
    if has_data:
        items += [soundness.convergence(subject), *soundness.troubled_fits(subject)]
        items += [*soundness.collinearity(subject), *soundness.group_counts(subject)]
    items += structure_checks(search, ranking.criterion)
    items += dispersion(subject, dispersions)
    residuals, bars = None, None
    influential: tuple[InfluentialRow, ...] = ()
    if isinstance(model, Diagnosable):
        simulation = simulate(model, ranking.c_hat, settings.seed)
        influence_check, influential = influence(subject, simulation)
        items += [*zeros(subject, simulation), *residual_checks(subject, simulation), influence_check]
        residuals, bars = residuals_to_draw(subject, simulation), rootogram(subject, simulation)
    items += smooth_checks(subject, smooths)
    items += [absolute_fit(best, bool(model.terms))] if best.fit_measures else []
    own_checks = [one for one in own if isinstance(one, Check)]
    if any(check.status == "fail" for check in own_checks):  # then the fit cannot be called sound
        items = [check for check in items if check.check != "boundary fits"]
    return Checks(
        items=(*items, *own_checks),
        best=best,
        best_mixed=_leading_mixed(subject),
        dispersions=dispersions,
        smooths=smooths,
        residuals=residuals,
        rootogram=bars,
        influential=influential,
        search=search,
        sections=tuple(one for one in own if isinstance(one, KindSection)),
    )


def _named_rows(subject: Subject) -> Iterator[tuple[int, ModelSpec]]:
    """The ranked models, or of all subsets the best."""
    rows = subject.ranked_rows[: 1 if subject.candidates.subsets else None]
    return ((row, subject.spec(row)) for row in rows)


def _reviews(subject: Subject) -> Iterator[Check | KindSection]:
    leaders = {spec.kind: row for row, spec in reversed(list(_named_rows(subject)))}
    for row in sorted(leaders.values()):
        if isinstance(model := subject.model(row) if row else subject.best, SelfChecking):
            yield from model.review(subject, row)


def _leading_mixed(subject: Subject) -> ModelSummary | None:
    row = next((row for row, spec in _named_rows(subject) if spec.formula.random), 0)
    return summarise(subject, row) if row else None
