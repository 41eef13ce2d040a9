"""Every check, in the order of the report."""

from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits
from akaike.checks import soundness
from akaike.checks.dispersion import dispersion, model_dispersions
from akaike.checks.influence import influence
from akaike.checks.records import Checks, ModelSummary
from akaike.checks.refit import independent_refit
from akaike.checks.residuals import residual_checks, residuals_to_draw
from akaike.checks.simulation import simulate
from akaike.checks.smooths import smooth_checks, smooth_summaries
from akaike.checks.subject import Subject
from akaike.checks.summary import absolute_fit, summarise
from akaike.checks.zeros import rootogram, zeros
from akaike.ranking.records import Ranking


def run_checks(candidates: Candidates, fits: Fits, ranking: Ranking, seed: int) -> Checks:
    subject = Subject(candidates, fits, ranking)
    best, dispersions, smooths = summarise(subject, 0), model_dispersions(subject), smooth_summaries(subject)
    simulation = simulate(subject, seed)
    influence_check, influential = influence(subject, simulation)
    items = (
        soundness.same_response(subject),
        soundness.sample_size(subject),
        soundness.convergence(subject),
        *soundness.troubled_fits(subject),
        *soundness.collinearity(subject),
        *soundness.group_counts(subject),
        *dispersion(subject, dispersions),
        *zeros(subject, simulation),
        *residual_checks(subject, simulation),
        influence_check,
        *smooth_checks(subject, smooths),
        absolute_fit(best),
        independent_refit(subject.best),
    )
    return Checks(
        items=items,
        best=best,
        best_mixed=_leading_mixed(subject),
        dispersions=dispersions,
        smooths=smooths,
        residuals=residuals_to_draw(subject, simulation),
        rootogram=rootogram(subject, simulation),
        influential=influential,
    )


def _leading_mixed(subject: Subject) -> ModelSummary | None:
    if subject.candidates.subsets or subject.best.blueprint.groupings:
        return None
    return next(
        (summarise(subject, row) for row in subject.ranked_rows if subject.model(row).blueprint.groupings),
        None,
    )
