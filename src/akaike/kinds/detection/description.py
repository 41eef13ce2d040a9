"""What the report says of the surveys: the histories, and the naive estimate beside the corrected one."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.averaging.combine import TROUBLED_WEIGHT, average
from akaike.averaging.ensemble import Members, gather
from akaike.averaging.records import Band
from akaike.boundary.quantities import Targets, differences, on_link_scale
from akaike.checks.subject import Subject
from akaike.families.links import LINKS, Link
from akaike.kinds.detection import DETECTION, TRANSITIONS
from akaike.kinds.detection.checks import Doubts
from akaike.kinds.detection.goodness import LONGEST_HISTORY, REPLICATES
from akaike.kinds.detection.likelihood import Likelihood
from akaike.kinds.detection.limits import has_run_away, loose_parts
from akaike.kinds.detection.penalised import AtLimit
from akaike.kinds.detection.state import logistic

SURE = 0.95
MOST_AVERAGED = 256
MOST_HISTORIES, LONGEST_SHOWN = 8, 4


@dataclass(frozen=True)
class Facts:
    state: str  # "occupancy" or "abundance"
    sites: int
    visits: int
    visits_each: tuple[int, int, int]  # the fewest, the median and the most, to a site in a season
    seasons: tuple[str, ...]  # none for a single one
    histories: tuple[tuple[str, int], ...]  # the commonest, or else the numbers of visits with a detection
    are_histories_tallied: bool
    other_histories: int
    naive: Floats  # by season: the share of sites with a detection, or the mean largest count
    corrected: Band  # by season
    chances: dict[str, Band]  # of detection, colonisation and extinction, as means
    visits_needed: Floats  # with the fewest and the most that detection's interval allows
    doubts: Doubts
    replicates: int
    are_histories_pooled: bool  # in the test of fit
    has_lent_intervals: bool  # from penalised fits, to models at a limit
    confidence: float


def describe(subject: Subject, visits: Likelihood, doubts: Doubts) -> Facts:
    survey, settings = visits.survey, subject.settings
    ensemble = gather(subject.candidates, subject.fits, subject.ranking, settings.average_over)
    members = [
        m
        for m in ensemble.thinned(MOST_AVERAGED).members
        if _of(m).survey.details.season == survey.details.season
    ]

    def averaged(mean: Callable[[Likelihood, Floats], Floats], link: Link, part: str) -> Band:
        votes = [m.votes(partial(_targets, mean=mean, link=link, part=part)) for m in members]
        return average(votes, None, settings.confidence)

    logit, steps = LINKS["logit"], [part for part in TRANSITIONS if part in visits.parts]
    chances = {part: averaged(_mean_chance(part), logit, part) for part in (DETECTION, *steps)}
    detection = chances[DETECTION]
    chance = np.concatenate([detection.fit, detection.upper, detection.lower])
    counts, y = survey.visit_counts, np.append(visits.response.y, 0)[survey.visits]
    made, is_tallied = counts[counts > 0], counts.max() > LONGEST_SHOWN
    histories = _histories(y, counts, is_tallied, "" if visits.is_occupancy else " ")
    with np.errstate(all="ignore"):
        naive = np.divide(*(v.reshape(survey.seasons, -1).sum(axis=1) for v in (y.max(axis=1), counts > 0)))
        needed = np.maximum(np.ceil(np.log1p(-SURE) / np.log1p(-chance)), 1)
    return Facts(
        state=visits.state_name,
        sites=survey.sites,
        visits=len(survey.table),
        visits_each=(int(made.min()), int(np.median(made)), int(made.max())),
        seasons=survey.season_names if steps else (),
        histories=histories,
        are_histories_tallied=bool(is_tallied),
        other_histories=len(made) - sum(sites for _, sites in histories),
        naive=naive,
        corrected=averaged(_mean_state, logit if visits.is_occupancy else LINKS["log"], ""),
        chances=chances,
        visits_needed=needed,
        doubts=doubts,
        replicates=REPLICATES,
        are_histories_pooled=visits.is_occupancy and bool(made.max() > LONGEST_HISTORY),
        has_lent_intervals=sum(map(_weight_at_limit, members)) > TROUBLED_WEIGHT,
        confidence=settings.confidence,
    )


def _histories(y: Floats, counts: Ints, is_tallied: bool, gap: str) -> tuple[tuple[str, int], ...]:
    if is_tallied:
        tally = np.bincount(np.count_nonzero(y[counts > 0], axis=1))[:MOST_HISTORIES]
        return tuple((str(detections), int(sites)) for detections, sites in enumerate(tally))
    rows = zip(y.astype(int).tolist(), counts.tolist(), strict=True)
    return tuple(Counter(gap.join(map(str, row[:n])) for row, n in rows if n).most_common(MOST_HISTORIES))


def _weight_at_limit(members: Members) -> float:
    own = members.estimates
    return float(members.weights @ own.is_lent) if isinstance(own, AtLimit) else 0.0


def _of(members: Members) -> Likelihood:
    return cast(Likelihood, cast(Any, members.space).visits)


def _mean_state(visits: Likelihood, parameters: Floats) -> Floats:
    by_season = visits.state.expected(parameters).reshape(len(parameters), visits.survey.seasons, -1)
    return np.asarray(by_season.mean(axis=2))


def _mean_chance(part: str) -> Callable[[Likelihood, Floats], Floats]:
    """Over the visits to occupied sites, or over the sites that could be colonised or lost."""

    def mean(visits: Likelihood, parameters: Floats) -> Floats:
        state, chance = visits.state.expected(parameters), logistic(visits.parts[part].eta(parameters))[0]
        at_risk = state[:, visits.survey.occasion_of] if part == DETECTION else state[:, : chance.shape[1]]
        at_risk = (1 - at_risk if part == TRANSITIONS[0] else at_risk) + 1e-12
        return np.asarray(np.vecdot(chance, at_risk) / at_risk.sum(axis=1))[:, None]

    return mean


def _targets(
    members: Members, mean: Callable[[Likelihood, Floats], Floats], link: Link, part: str
) -> Targets:
    visits, estimates = _of(members), members.estimates
    value = mean(visits, estimates.parameters)
    jacobian = differences(lambda moved: mean(visits, moved), estimates.parameters)
    variance = np.maximum(np.vecdot(jacobian @ estimates.covariance, jacobian), 0)
    centre, link_variance = on_link_scale(link, value, variance)
    is_loose = np.zeros(value.shape, dtype=bool)
    if estimates.runaway is not None:
        is_loose |= loose_parts(visits, estimates.runaway)[part][:, None]
    value[has_run_away(visits, estimates.parameters, estimates.runaway)] = np.nan
    df = members.space.interval_rule(estimates, None)[0][:, None]
    return Targets(value, variance, link, centre, np.sqrt(link_variance), df, is_loose, is_loose & False)
