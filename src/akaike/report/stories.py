"""What there is to say of the supported terms. The sentences are in `templates/report/findings.html`."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest

import numpy as np

from akaike.averaging.records import Averages, Curve, Effect, Outcome, Setting
from akaike.rounding import NEGLIGIBLE

MOST_TOLD = 8  # effects of one predictor; of more, only the extremes are told
STRAIGHT = 1e-4  # how far a straight curve may bend, as a share of its rise


@dataclass(frozen=True)
class Turn:
    """A peak or a dip, which a contrast between the quartiles would hide."""

    curve: Curve
    is_peak: bool
    index: int


@dataclass(frozen=True)
class Slope:
    """Of a curve that is straight: per unit, or between logarithms the exponent of a power law."""

    effect: Effect
    is_exponent: bool
    estimate: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Telling:
    """The effects of one predictor, perhaps at each setting of others."""

    predictor: str
    effects: list[Effect]
    total: int  # how many there are, of which `effects` may be only the extremes
    turns: list[Turn]
    slopes: list[Slope]

    @property
    def groups(self) -> list[list[Effect]]:
        return [list(same) for _, same in groupby(self.effects, lambda effect: (effect.at, effect.start))]


@dataclass(frozen=True)
class Story:
    """Of one predictor alone, or of an interaction."""

    outcome: Outcome
    columns: tuple[str, ...]  # the one whose effect is told first, and then those that it depends on
    tellings: list[Telling]
    difference: Effect | None  # the largest difference between the simple effects
    differences: int
    is_interaction: bool = False  # else a smooth holds its predictors' own curves too


def stories(averages: Averages, supported: Collection[str], most: int | None = None) -> list[Story]:
    """Interactions lead, and their predictors have no story alone. Of only `most`, each gets one in turn."""
    found = []
    for outcome, columns in supported_columns(averages, supported):
        own = [
            e for e in averages.contrasts if e.outcome == outcome and {e.predictor, *e.within} == set(columns)
        ]
        curves = [
            c for c in averages.curves if c.outcome == outcome and {c.predictor, *c.within} == set(columns)
        ]
        is_interaction = any(
            o == outcome and set(c) == set(columns) for o, c in interactions(averages, supported)
        )
        found.append(replace(_story(outcome, columns, own, curves), is_interaction=is_interaction))
    by_columns: dict[frozenset[str], list[Story]] = {}
    for story in sorted(_of_extreme_categories(found), key=lambda story: -len(story.columns)):
        by_columns.setdefault(frozenset(story.columns), []).append(story)
    groups = [sorted(own, key=lambda story: not story.outcome.is_relative) for own in by_columns.values()]
    in_turn = [story for turn in zip_longest(*groups) for story in turn if story]
    return [story for group in groups for story in group] if most is None else in_turn[:most]


def supported_columns(
    averages: Averages, supported: Collection[str]
) -> list[tuple[Outcome, tuple[str, ...]]]:
    """Each set of columns that act together in a supported term, unless a larger one holds it."""
    order = list(supported)
    outcomes = list(dict.fromkeys(i.outcome.name for i in averages.influences))
    influences = sorted(
        (i for i in averages.influences if i.term in order),
        key=lambda i: (outcomes.index(i.outcome.name), order.index(i.term)),  # occupancy before detection
    )
    sets = {(influence.outcome, frozenset(influence.columns)): influence.columns for influence in influences}
    return [
        (outcome, columns)
        for (outcome, own), columns in sets.items()
        if not any(own < other for same, other in sets if same == outcome)
    ]


def interactions(averages: Averages, supported: Collection[str]) -> list[tuple[Outcome, tuple[str, ...]]]:
    """Those of `supported_columns` that are shown to depend on one another."""
    return supported_columns(
        averages, [i.term for i in averages.influences if i.is_interaction and i.term in supported]
    )


def without_margins(averages: Averages, terms: Sequence[str], supported: Collection[str]) -> list[str]:
    """Less those whose columns are only some of a supported interaction's, since they do matter."""
    wholes = [(outcome, set(columns)) for outcome, columns in supported_columns(averages, supported)]
    margins = {
        i.term for i in averages.influences if any(o == i.outcome and set(i.columns) < c for o, c in wholes)
    }
    return [term for term in terms if term not in margins]


def direction(effect: Effect) -> int:
    """1 or -1, or 0 where the interval that a sentence quotes includes no change."""
    estimate, lower, upper = effect.estimate, effect.lower, effect.upper
    if effect.ratio_lower > 0:
        estimate, lower, upper = np.log([effect.ratio, effect.ratio_lower, effect.ratio_upper])
    is_clear = max(lower, -upper) > NEGLIGIBLE * (upper - lower)
    return int(np.sign(estimate)) if is_clear else 0


def from_reference(effects: Sequence[Effect]) -> list[Effect]:
    """Of the contrasts of one predictor."""
    return [effect for effect in effects if effect.start == effects[0].start]


def in_telling_order(columns: Sequence[str], effects: Sequence[Effect]) -> list[str]:
    """Numbers first, and then the factors of fewest levels."""

    def size(name: str) -> int:
        return len({e.end for e in effects if e.predictor == name and e.span == "levels"})

    return sorted(columns, key=size)


def turn_of(curve: Curve) -> Turn | None:
    """The highest or lowest point, if its interval is clear of those at both ends of the curve."""
    band, ends = curve.averaged, [0, -1]
    top, bottom = int(np.argmax(band.fit)), int(np.argmin(band.fit))
    is_peak = bool(band.lower[top] > band.upper[ends].max())
    if curve.levels or not (is_peak or band.upper[bottom] < band.lower[ends].min()):
        return None
    return Turn(curve, is_peak, top if is_peak else bottom)


def _story(outcome: Outcome, columns: Sequence[str], effects: list[Effect], curves: list[Curve]) -> Story:
    order = in_telling_order(columns, effects)
    tellings: list[Telling] = []
    for name in order[: 2 if len(order) == 2 else 1]:
        simple = [effect for effect in effects if effect.predictor == name and not effect.is_difference]
        telling = _telling(name, simple, [curve for curve in curves if curve.predictor == name])
        if simple and (not tellings or telling.total == len(telling.effects)):
            tellings.append(telling)
    differences = [e for e in effects if e.predictor == order[0] and e.within and None not in e.against]
    known = [effect for effect in differences if np.isfinite(effect.se) and effect.se > 0]
    largest = max(known, key=lambda effect: (abs(direction(effect)), abs(_size(effect))), default=None)
    return Story(outcome, tuple(order), tellings, largest, len(differences))


def _telling(name: str, pairs: list[Effect], curves: list[Curve]) -> Telling:
    effects = from_reference(pairs)
    total, known = len(effects), [effect for effect in effects if np.isfinite(effect.estimate)]
    widest = max((e for e in pairs if direction(e)), key=lambda effect: abs(_size(effect)), default=None)
    if total > MOST_TOLD and known:
        is_many_levels = widest is not None and not widest.within
        extremes = [min(known, key=_size), max(known, key=_size)]
        effects = [widest] if widest and is_many_levels else list(dict.fromkeys(extremes))
    elif widest and not any(map(direction, effects)):  # the reference lies between the levels that differ
        effects, total = [*effects, widest], total + 1
    curve_at: dict[tuple[Setting, ...], Curve] = {curve.at: curve for curve in curves}
    slopes = [slope for e in effects if e.at in curve_at and (slope := _slope(e, curve_at[e.at]))]
    turns = [turn for curve in curves[:MOST_TOLD] if (turn := turn_of(curve))]
    return Telling(name, effects, total, turns, slopes if len(slopes) == len(effects) else [])


def _size(effect: Effect) -> float:
    return float(np.log(effect.ratio)) if effect.ratio > 0 else effect.estimate


def _slope(effect: Effect, curve: Curve) -> Slope | None:
    outcome = effect.outcome
    if isinstance(effect.start, str) or isinstance(effect.end, str) or not np.isfinite(effect.se):
        return None
    if curve.is_logged and outcome.ratio == "ratio":
        x, y = np.log(curve.x), curve.averaged.fit if outcome.log_unit else np.log(curve.averaged.fit)
        values = np.log([effect.ratio, effect.ratio_lower, effect.ratio_upper]) / np.log(
            effect.end / effect.start
        )
    elif not outcome.ratio:
        x, y = curve.x, curve.averaged.fit
        values = np.array([effect.estimate, effect.lower, effect.upper]) / (effect.end - effect.start)
    else:
        return None
    is_straight = np.abs(y - np.interp(x, x[[0, -1]], y[[0, -1]])).max() < STRAIGHT * np.ptp(y)
    return Slope(effect, bool(outcome.ratio), *values.tolist()) if is_straight else None


def _of_extreme_categories(found: list[Story]) -> Iterator[Story]:
    """Of a response's categories, the one that gains most and the one that loses most."""
    alike: dict[tuple[str, frozenset[str]], list[Story]] = {}
    for story in found:
        alike.setdefault((story.outcome.name, frozenset(story.columns)), []).append(story)
    for same in alike.values():
        if len(same) <= 2 or not all(story.tellings for story in same):
            yield same[-1]  # one of two mirrors the other
            continue
        changes = [
            {(e.at, e.start, e.end): np.nan_to_num(e.estimate) for e in s.tellings[0].effects} for s in same
        ]
        biggest = max((item for own in changes for item in own.items()), key=lambda item: abs(item[1]))[0]
        order = np.argsort([own.get(biggest, 0) for own in changes])
        yield from (same[order[-1]], same[order[0]])
