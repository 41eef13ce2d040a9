"""Adopts the remedy that gains most, looks at the residuals again, and goes on until none gains clearly."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from akaike.arrays import Ints
from akaike.boundary.model import Diagnosable, FittedModel, HasResiduals
from akaike.boundary.scores import HasScores
from akaike.config.kinds import kind_of
from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError
from akaike.formula.hierarchy import are_alternatives
from akaike.frame.records import Sampling
from akaike.repairs.config_lines import dataset_lines
from akaike.repairs.dependence import Dependence
from akaike.repairs.records import DEPENDENCE, Problem, Repair, Search
from akaike.repairs.remedies import Remedy, Sign
from akaike.repairs.scatter import scatter_signs
from akaike.repairs.scores import with_clusters
from akaike.repairs.trials import Trial, Trials

WORTH_A_FIT, UNDENIABLE = 0.05, 0.001  # p-values, allowing for the number of signs of one fault
# Dependence needs less, because it does more harm, and because a variance cannot be below zero.
CLEAR_GAIN, CLEAR_GAIN_OF_DEPENDENCE = 6.0, 4.0
DECISIVE_GAIN = 2.0  # is enough if a claim falls with the repair, which on sound data it seldom does
DECISIVE_GAIN_OF_PLOTS = 0.5  # since the design itself says that they are the treatment's replicates
MOST_ADOPTED = 6
MOST_OF_A_FAULT = 3  # signs that are fitted in one round


class Step(NamedTuple):
    problem: Problem
    remedy: Remedy
    gain: float
    needed: float
    before: tuple[Remedy, ...]


def search_repairs(trials: Trials, whole: FittedModel) -> Search:
    """`whole` is the global model."""
    typed = trials.settings.models[0]
    if isinstance(whole, HasScores) and (whole.space.clusters or not isinstance(whole, HasResiduals)):
        return with_clusters(trials, Search(), Trial(trials.whole, whole, np.arange(len(trials.frame.table))))
    if not isinstance(whole, HasResiduals) or kind_of(typed).stands_for_models(typed.options):
        return Search()
    sampling = trials.frame.sampling
    rows: Ints = np.arange(len(trials.frame.table))
    adopted: list[Step] = []
    tried: dict[str, Step] = {}
    model: FittedModel = whole
    while True:
        remedies = tuple(step.remedy for step in adopted)
        signs = _signs(trials, model, rows)
        steps: list[Step] = []
        for sign, count in sorted(signs, key=lambda one: one[0].problem.fault != "offset"):
            steps += _steps(trials, sign, count, remedies)
            if sign.problem.fault == "offset" and any(step.gain > step.needed for step in steps):
                break  # a wrong offset upsets every other sign
        steps += _still_promising(trials, tried.values(), steps, remedies)
        tried |= {repr(step.remedy): step for step in reversed(steps)}
        clear = [step for step in steps if step.gain > step.needed]
        # A wiggly curve can mimic sites, years or places, so it waits until they are allowed for.
        clear = [step for step in clear if step.problem.fault != "curve"] or clear
        if not clear or len(adopted) == MOST_ADOPTED:
            break
        adopted.append(max(clear, key=lambda step: step.gain))
        trial = trials.fit(trials.whole, (*remedies, adopted[-1].remedy))
        assert trial is not None
        model, rows = trial.fitted, trial.rows
    unfitted = {step.problem for step in steps} - {step.problem for step in steps if np.isfinite(step.gain)}
    unrepaired = [sign.problem for sign, _ in signs if sign.p_value < UNDENIABLE and sign.problem in unfitted]
    searched = tuple(dict.fromkeys([*sampling.groups, *sampling.times, *sampling.space, *sampling.species]))
    search = Search(searched, unrepaired=tuple(one for one in unrepaired if one.fault in DEPENDENCE))
    adopted = _still_needed(trials, adopted)
    search = _with_repairs(trials, search, adopted, list(tried.values()))
    last = (
        trials.fit(trials.whole, [step.remedy for step in adopted]) if isinstance(whole, HasScores) else None
    )
    return with_clusters(trials, search, last) if last else search


def _signs(trials: Trials, model: FittedModel, rows: Ints) -> list[tuple[Sign, int]]:
    """Those worth a fit, the strongest first, each with the number of its fault that were looked for."""
    if not isinstance(model, HasResiduals):
        return []
    is_normal = isinstance(model, Diagnosable) and model.family.is_normal
    residuals, sampling = (
        np.nan_to_num(model.pearson[0], posinf=0, neginf=0),
        _on(trials.frame.sampling, rows),
    )
    signs = list(
        Dependence(
            residuals, model.spec, model.space.table, sampling, is_normal, trials.settings.tree, trials.claims
        ).signs()
    )
    if isinstance(model, Diagnosable):
        specs = [model.spec] + [*trials.frame.specs] * (not trials.ranking.is_all_subsets)
        signs += scatter_signs(model, specs, trials.ranking.is_quasi)
    if isinstance(model, HasScores):  # whose scores show slopes that vary
        signs = [sign for sign in signs if sign.problem.fault != "slopes"]
    kinds: dict[object, list[Sign]] = {}
    for sign in sorted(signs, key=lambda sign: sign.p_value):
        kinds.setdefault((sign.problem.fault, sign.bears_on_a_claim), []).append(sign)
    return [
        (sign._replace(p_value=sign.p_value * len(alike)), len(alike))
        for alike in kinds.values()
        for sign in alike[:MOST_OF_A_FAULT]
        if sign.p_value * len(alike) < WORTH_A_FIT
    ]


def _on(sampling: Sampling, rows: Ints) -> Sampling:
    groups, times, space, species = (
        {name: column.take(rows) for name, column in columns.items()}
        for columns in (sampling.groups, sampling.times, sampling.space, sampling.species)
    )
    return replace(sampling, groups=groups, times=times, space=space, species=species)


def _steps(trials: Trials, sign: Sign, count: int, before: tuple[Remedy, ...]) -> Iterator[Step]:
    is_dependence, remedies = sign.problem.fault in DEPENDENCE, sign.remedies
    # The best of many gains more by chance.
    needed = (CLEAR_GAIN_OF_DEPENDENCE if is_dependence else CLEAR_GAIN) + 2 * np.log(count)
    widening = trials.ranking.settlement.widening
    if is_dependence and widening and not any(remedy.family for remedy in before):
        # Counts that seemed overdispersed may be no more than clustered.
        remedies = [
            *remedies,
            *(replace(r, family=widening.written, is_written_family=True) for r in remedies),
        ]
    kept = trials.frame.constraints.keep if trials.frame.constraints else ()
    for remedy in remedies:
        if remedy in before or any(are_alternatives(new, term) for new in remedy.terms for term in kept):
            continue
        gain, decisive = (
            _gain(trials, before, remedy),
            DECISIVE_GAIN_OF_PLOTS if remedy.outer else DECISIVE_GAIN,
        )
        trial = (
            trials.fit(trials.whole, (*before, remedy))
            if is_dependence and decisive < gain <= needed
            else None
        )
        is_decisive = trial is not None and trials.overturns_a_claim(trial)
        yield Step(sign.problem, remedy, gain, decisive if is_decisive else needed, before)


def _still_promising(
    trials: Trials, tried: Iterable[Step], steps: list[Step], before: tuple[Remedy, ...]
) -> list[Step]:
    """A repair can hide another fault's sign, so what gained clearly before it is fitted again."""
    taken = {key for remedy in before for key in remedy.replaced}
    return [
        step._replace(gain=_gain(trials, before, step.remedy), before=before)
        for step in tried
        if step.gain > step.needed
        and step.problem.fault != "curve"  # it may have gained only by mimicking what is now allowed for
        and str(step.remedy) not in map(str, (*before, *(other.remedy for other in steps)))
        and taken.isdisjoint(step.remedy.replaced)
    ]


def _gain(trials: Trials, before: tuple[Remedy, ...], remedy: Remedy) -> float:
    """NaN unless every candidate can take the remedy."""
    try:
        for model in trials.models:
            trials.rewriter.parse(trials.remedied(model, (*before, remedy), is_global=False))
        return trials.gain(trials.remedied(trials.whole, before), trials.fit(trials.whole, (*before, remedy)))
    except AkaikeError:
        return np.nan


def _still_needed(trials: Trials, adopted: list[Step]) -> list[Step]:
    """An early remedy may only have stood in for a later one."""
    for step in adopted[:-1]:
        others = [other for other in adopted if other is not step]
        rivals = [
            other.remedy
            for other in others
            if other.problem.fault != "curve" or step.problem.fault not in DEPENDENCE
        ]
        fuller, simpler = (trials.fit(trials.whole, some) for some in ([*rivals, step.remedy], rivals))
        is_within = fuller and simpler and fuller.model == simpler.model and step.remedy.random
        if simpler and not is_within and trials.gain(simpler.model, fuller) <= 0:
            adopted = others
    return adopted


def _with_repairs(trials: Trials, search: Search, adopted: list[Step], tried: list[Step]) -> Search:
    remedies = tuple(step.remedy for step in adopted)
    steps = [
        step._replace(before=remedies[:place], gain=_gain(trials, remedies[:place], step.remedy))
        for place, step in enumerate(adopted)
    ]
    # Of a remedy in two families, only the better is told.
    tried = list(
        {str(s.remedy): s for s in sorted(tried, key=lambda s: np.nan_to_num(s.gain, nan=-1e9))}.values()
    )
    others = sorted(
        (s for s in tried if str(s.remedy) not in map(str, remedies)),
        key=lambda s: -np.nan_to_num(s.gain, nan=-1e9),
    )
    last = trials.remedied(trials.whole, remedies).options

    def repair(step: Step) -> Repair:
        setting = _lines(trials, (*step.before, step.remedy))[0] if np.isfinite(step.gain) else ""
        is_adopted, told = step.remedy in remedies, step.remedy
        if is_adopted:  # a later remedy may have changed it
            told = replace(told, keys={key: last.get(key, value) for key, value in told.keys.items()})
        return Repair(step.problem, str(told), setting, step.gain, is_adopted)

    search = replace(search, tried=tuple(map(repair, [*steps, *others])))
    if not adopted:
        return search
    lines, models = _lines(trials, remedies)
    return replace(search, models=models, lines=lines)


def _lines(trials: Trials, remedies: tuple[Remedy, ...]) -> tuple[str, tuple[ModelSettings, ...]]:
    models = tuple(trials.remedied(model, remedies, is_global=False) for model in trials.models)
    return dataset_lines(trials.rewriter, models), models
