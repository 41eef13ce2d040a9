"""Which effects, means and curves the report shows. A supported interaction replaces its pooled ones."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TypeVar

from akaike.averaging.records import Averages, Curve, Effect, Mean, Outcome
from akaike.report.stories import from_reference, in_telling_order, supported_columns

Item = TypeVar("Item", Curve, Effect, Mean)


@dataclass(frozen=True)
class Panel:
    """A line for each setting of the first of `within`, or else for each category of the response."""

    curves: list[Curve]

    @property
    def is_by_category(self) -> bool:
        return len({curve.outcome for curve in self.curves}) > 1


@dataclass(frozen=True)
class Display:
    """Of one quantity, with all its categories."""

    outcome: Outcome
    effects: list[Effect]
    differences: list[Effect]
    means: list[Mean]
    interactions: list[Panel]
    panels: list[Panel]  # of the other predictors
    unsupported: set[str]  # the predictors whose every term was judged, and found wanting


def displays(
    averages: Averages, supported: Collection[str], unsupported: Collection[str], coordinates: Collection[str]
) -> list[Display]:
    crossed = {(o.name, frozenset(c)): c for o, c in supported_columns(averages, supported) if len(c) > 1}
    found = []
    for name in dict.fromkeys(effect.outcome.name for effect in averages.effects):
        contrasts = [effect for effect in averages.contrasts if effect.outcome.name == name]
        orders = [in_telling_order(c, contrasts) for (own, _), c in crossed.items() if own == name]
        orders = [order for order in orders if any(_is_of(effect, order) for effect in contrasts)]
        taken = {column for order in orders for column in order}
        # East at the quartiles of north is mostly unsampled ground.
        orders = [order for order in orders if not set(order) <= set(coordinates)]
        effects, differences, means = [], [], []
        for order in orders:
            own = [effect for effect in contrasts if _is_of(effect, order)]
            for predictor in order[: 2 if len(order) == 2 else 1]:
                effects += from_reference(
                    [e for e in own if e.predictor == predictor and not e.is_difference]
                )
            differences += [e for e in own if e.predictor == order[0] and None not in e.against]
            cells = [mean for mean in averages.means if mean.outcome.name == name and _is_of(mean, order)]
            means += [mean for mean in cells if mean.predictor == cells[0].predictor]
        curves = [
            c for order in orders for c in averages.curves if c.outcome.name == name and _is_of(c, order)
        ]
        standing = (i for i in averages.influences if i.outcome.name == name and i.term not in unsupported)
        found.append(
            Display(
                contrasts[0].outcome,
                effects + _pooled(averages.effects, name, taken),
                differences,
                means + _pooled(averages.means, name, taken),
                _panels(curves),
                _panels(_pooled(averages.curves, name, taken)),
                {effect.predictor for effect in contrasts} - {c for one in standing for c in one.columns},
            )
        )
    return found


def _is_of(item: Curve | Effect | Mean, columns: Collection[str]) -> bool:
    return {item.predictor, *item.within} == set(columns)


def _pooled(items: Iterable[Item], name: str, taken: Collection[str]) -> list[Item]:
    return [
        one for one in items if one.outcome.name == name and not one.within and one.predictor not in taken
    ]


def _panels(curves: Iterable[Curve]) -> list[Panel]:
    together: dict[object, list[Curve]] = {}
    for curve in curves:
        key = curve.predictor, curve.within, curve.at[1:], curve.within and curve.outcome.level
        together.setdefault(key, []).append(curve)
    return [Panel(own) for own in together.values()]
