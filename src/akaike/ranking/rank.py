"""From fits to a ranking."""

import numpy as np

from akaike.arrays import Floats
from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits, Trouble
from akaike.boundary.model import Dispersion, FittedModel
from akaike.boundary.quantities import Predictive
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.fitting.global_model import choose_global, place
from akaike.fitting.records import Restarts
from akaike.fitting.settling import OVERDISPERSED_P, Settlement
from akaike.ranking.criteria import Criterion, akaike_weights, check_criterion, quasi_obstacle
from akaike.ranking.lead import leads
from akaike.ranking.likelihood_ratios import Tester
from akaike.ranking.records import Alternative, Ranking, Selection, TermWeight
from akaike.ranking.selection import select

CONFIDENCE = 0.95
C_HATS = (1.0, 1.5, 2.0, 3.0, 4.0)


def rank(
    candidates: Candidates, fits: Fits, settings: Settings, settlement: Settlement, restarts: Restarts
) -> Ranking:
    wanted = settings.criterion
    check_criterion(wanted, candidates)
    criterion = Criterion(
        ("AICc" if candidates.n else "AIC") if wanted == "auto" else wanted.removeprefix("Q")
    )
    scores = _scores(candidates, fits, criterion)
    global_spec, whole = choose_global(candidates, fits, scores)
    # Where there is a wider family, `auto` has already tried it.
    may_go_quasi = wanted == "auto" and not any(space.wider_families for space in candidates.spaces)
    is_needed = may_go_quasi or (wanted.startswith("Q") and not settings.c_hat) or settings.resamples != 0
    dispersion = None if quasi_obstacle(candidates) else whole.dispersion(settings.seed, is_needed)
    if wanted.startswith("Q") or (may_go_quasi and dispersion and dispersion.p_value < OVERDISPERSED_P):
        if not (c_hat := settings.c_hat or (dispersion and float(np.fmax(dispersion.ratio, 1)))):
            raise AkaikeError(
                f"`criterion: {wanted}` needs a c-hat, and these models give none. Set `c_hat`."
            )
        criterion = Criterion(f"Q{criterion.name}", c_hat)
        scores = _scores(candidates, fits, criterion)

    weights = akaike_weights(scores)
    tester = Tester(candidates, fits, criterion, None if settings.c_hat else dispersion)
    selection = select(tester, scores, weights)
    importance = _importance(tester, whole, selection, weights, scores)
    ranked, confidence_set = int(np.isfinite(scores).sum()), _confidence_set(selection, weights)
    del scores, weights  # each may be 128 MB
    other_criteria, other_c_hats = (
        tuple(filter(None, (_alternative(candidates, fits, other, selection) for other in others)))
        for others in _other_criteria(criterion, dispersion)
    )
    repeats = np.array(list(candidates.repeats(fits).items()), dtype=np.intp).reshape(-1, 2)
    return Ranking(
        criterion=criterion.name,
        automatic=wanted == "auto",
        is_all_subsets=candidates.subsets is not None,
        n=candidates.n,
        unit=candidates.unit,
        first_part=whole.space.quantities[0].name if isinstance(whole.space, Predictive) else "mean",
        candidates=len(candidates),
        ranked=ranked,
        unconverged=int(np.count_nonzero(fits.has(Trouble.UNCONVERGED) & fits.has_failed(candidates.n))),
        c_hat=criterion.c_hat,
        dispersion=dispersion,
        confidence_set=confidence_set,
        settlement=settlement,
        restarts=restarts,
        global_spec=global_spec,
        global_fit=whole.fit,
        duplicates=tuple(zip(*map(candidates.names, repeats.T), strict=True)),
        selection=selection,
        importance=importance,
        tests=tester.between_named(selection.index[:ranked]),
        leads=leads(tester, selection, ranked),
        other_criteria=other_criteria,
        other_c_hats=other_c_hats,
    )


def criterion_of(ranking: Ranking) -> Criterion:
    return Criterion(ranking.criterion, ranking.c_hat)


def global_model(candidates: Candidates, ranking: Ranking) -> FittedModel:
    space, included = place(candidates, ranking.global_spec)
    return space.model(included, ranking.global_fit)


def _scores(candidates: Candidates, fits: Fits, criterion: Criterion) -> Floats:
    scores = criterion.scores(candidates, fits)
    if np.isfinite(scores.min()):
        return scores
    if fits.is_sound.any():
        fewest = criterion.counted(fits.k[fits.is_sound]).min()
        cause = (
            f"{criterion.name} needs more rows than k + 1, and there are {candidates.n} rows for a smallest "
            f"k of {fewest:.3g}. Add data, or add simpler models."
        )
    elif not fits.has_failed(candidates.n).any():
        cause = (
            f"each has more parameters than the {candidates.n} rows allow. Add data, or add simpler models."
        )
    elif fits.has(Trouble.EXACT).any():
        cause = "the response is an exact function of the predictors. Check that none is a copy of it."
    else:
        cause = "no fit converged. Add simpler models, or try the family's default link."
    raise AkaikeError(f"No model can be ranked: {cause}")


def _importance(
    tester: Tester, whole: FittedModel, selection: Selection, weights: Floats, scores: Floats
) -> tuple[TermWeight, ...]:
    candidates, is_ranked = tester.candidates, np.isfinite(scores)
    if subsets := candidates.subsets:
        summed, counts = subsets.sums(weights), subsets.sums(is_ranked)
    else:
        held = np.array([candidates.holding(t) for t in range(len(candidates.terms))]).reshape(
            -1, len(weights)
        )
        summed, counts = held @ weights, held @ is_ranked.astype(float)
    ranked, terms = int(is_ranked.sum()), []
    for term, weight, count in zip(candidates.terms, summed, counts, strict=True):
        test = tester.of_term(term, whole, selection.index[:ranked])
        outcome = (test.p_value, test.test) if test else (np.nan, "")
        terms.append(
            TermWeight(str(term), min(float(weight), 1.0), int(count), bool(count == ranked), *outcome)
        )
    return tuple(sorted(terms, key=lambda term: -round(term.summed_weight, 12)))


def _confidence_set(selection: Selection, weights: Floats) -> int:
    cumulative = selection.cumulative_weight
    if np.nanmax(cumulative) < CONFIDENCE:  # the set is longer than the listing
        cumulative = weights[weights > 0.01 / len(weights)]
        cumulative[::-1].sort()
        np.cumsum(cumulative, out=cumulative)
    return int(np.count_nonzero(cumulative < CONFIDENCE)) + 1


def _other_criteria(
    chosen: Criterion, dispersion: Dispersion | None
) -> tuple[list[Criterion], list[Criterion]]:
    others = [Criterion(name) for name in ("AIC", "AICc", "BIC")]
    if chosen.is_quasi:  # criteria that ignore the overdispersion are no second opinion
        others = [Criterion(name, chosen.c_hat) for name in ("QAIC", "QAICc")] + others[2:]
    c_hats = sorted({*C_HATS, *(chosen.c_hat * f for f in (0.5, 1, 1.5) if chosen.c_hat * f > C_HATS[-1])})
    quasi = "QAIC" if chosen.name.endswith("AIC") else "QAICc"
    return [c for c in others if c.name != chosen.name], [Criterion(quasi, c) for c in c_hats if dispersion]


def _alternative(
    candidates: Candidates, fits: Fits, other: Criterion, selection: Selection
) -> Alternative | None:
    if not candidates.n and not other.name.endswith("AIC"):
        return None
    scores = other.scores(candidates, fits)
    best, chosen = int(np.argmin(scores)), int(selection.index[0])
    if not np.isfinite(scores[best]):
        return None
    weights, (name,) = akaike_weights(scores), candidates.names(np.array([best]))
    return Alternative(
        other.name, other.c_hat, name, float(weights[best]), float(weights[chosen]), best == chosen
    )
