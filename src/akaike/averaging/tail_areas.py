"""Model-averaged tail-area intervals (Turek and Fletcher 2012)."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from akaike.arrays import Floats, Ints
from akaike.families.links import LINKS, Link
from akaike.parallel import pieces

TOLERANCE = 1e-7  # of the spread of the estimates
SECANT_STEPS = 8
MOST_STEPS = 70
TABLE_HALF = 4096
TILE_CELLS = 1 << 15


class Component(NamedTuple):
    """Wald distributions on one link's scale, as models by targets."""

    link: Link
    centre: Floats
    se: Floats
    df: Floats  # one column, or one for each target
    weights: Floats  # one for each model, or like `centre`


def tail_limits(
    components: Sequence[Component], fit: Floats, se: Floats, confidence: float
) -> tuple[Floats, Floats]:
    """On the response scale. `fit` and `se` are the average's, from which the search starts."""
    links = dict.fromkeys(component.link for component in components)
    if components[0].centre.size < TILE_CELLS:
        components = [_joined([c for c in components if c.link is link]) for link in links]
    scale = components[0].link if len(links) == 1 else LINKS["identity"]
    total = sum(component.weights.sum(axis=0) for component in components)
    if len(links) == 1:
        fit = np.asarray(sum(_summed(c.weights, c.centre) for c in components) / total)
        se = np.sqrt(sum(_summed(c.weights, c.se**2 + (c.centre - fit) ** 2) for c in components) / total)
    totals = np.broadcast_to(total, fit.shape)
    tails = [_Tails(component, scale, se) for component in components]

    def area(x: Floats, targets: Ints) -> Floats:
        return np.asarray(sum(tail.below(x, targets) for tail in tails) / totals[targets])

    limits = []
    for share in ((1 - confidence) / 2, (1 + confidence) / 2):
        low, high = zip(*(tail.bracket(share) for tail in tails), strict=True)
        limits.append(_solve(area, share, fit, se, np.min(low, axis=0), np.max(high, axis=0)))
    return _on_response_scale(scale, *limits)


def _summed(weights: Floats, values: Floats) -> Floats:
    return np.asarray(weights @ values if weights.ndim == 1 else np.einsum("mt,mt->t", weights, values))


def _joined(components: Sequence[Component]) -> Component:
    """Named models come one by one, and each would pay a step's overhead."""
    if len(components) == 1:
        return components[0]
    width = max(component.df.shape[1] for component in components)
    links, *arrays = zip(
        *(c._replace(df=np.broadcast_to(c.df, (len(c.df), width))) for c in components), strict=True
    )
    return Component(links[0], *map(np.concatenate, arrays))


def _on_response_scale(link: Link, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    if link.increasing:
        return link.inverse(low), link.inverse(high)
    return link.inverse(high), np.where((low <= 0) & (high > 0), np.inf, link.inverse(low))


class _Tails:
    def __init__(self, component: Component, scale: Link, spread: Floats) -> None:
        self._component, self._is_own_scale = component, component.link is scale
        # A model without the predictor has an effect of exactly zero: a step, kept finite.
        self._precision = 1 / np.maximum(component.se, 1e-12 * spread * self._is_own_scale + 1e-290)
        self._dfs, codes = np.unique(component.df, return_inverse=True)
        self._codes = codes.reshape(component.df.shape)
        self._table = None
        if component.centre.size > len(self._dfs) * TABLE_HALF // 8:
            self._table = np.concatenate([_t_table(float(df)) for df in self._dfs], axis=1)

    def bracket(self, share: float) -> tuple[Floats, Floats]:
        """The average's limit lies among the models' own."""
        link, centre, se, *_ = self._component
        flips = not (self._is_own_scale or link.increasing)
        own = centre + se * stdtrit(self._dfs, 1 - share if flips else share)[self._codes]
        if not self._is_own_scale:
            own = np.where(flips & (own <= 0), 1e30, np.minimum(link.inverse(own), 1e30))
        return own.min(axis=0), own.max(axis=0)

    def below(self, x: Floats, targets: Ints) -> Floats:
        link, centre, _, _, weights = self._component
        sign = 1 if self._is_own_scale or link.increasing else -1
        if not self._is_own_scale:
            x = link.apply(np.clip(x, link.lowest + 1e-200, link.highest - 1e-16))
        which = slice(None) if len(targets) == centre.shape[1] else targets
        area = np.zeros(len(targets))
        for tile in pieces(len(weights), TILE_CELLS // len(targets)):
            t = (sign * x - sign * centre[tile][:, which]) if sign < 0 else x - centre[tile][:, which]
            t *= self._precision[tile][:, which]
            codes = self._codes[tile][:, which if self._codes[0].size > 1 else slice(None)]
            area += _summed(
                weights[tile] if weights.ndim == 1 else weights[tile][:, which], self._cdf(t, codes)
            )
        return area

    def _cdf(self, t: Floats, codes: Ints) -> Floats:
        if self._table is None:
            return np.asarray(stdtr(self._dfs[codes], t))
        t /= 1 + np.abs(t)
        t *= TABLE_HALF
        t += TABLE_HALF + codes * (2 * TABLE_HALF + 1)
        cells = t.astype(np.intp)
        t -= cells
        t *= self._table[1].take(cells, mode="clip")
        t += self._table[0].take(cells, mode="clip")
        return t


@lru_cache(maxsize=256)
def _t_table(df: float) -> Floats:
    """Student's distribution over t / (1 + |t|), and its steps, for quick interpolation good to 1e-7."""
    grid = np.arange(-TABLE_HALF, 1) / TABLE_HALF
    lower = stdtr(df, grid / (1 + grid))
    cdf = np.concatenate([lower, 1 - lower[-2::-1]])
    return np.stack([cdf, np.diff(cdf, append=1)])


def _solve(
    area: Callable[[Floats, Ints], Floats], share: float, fit: Floats, se: Floats, low: Floats, high: Floats
) -> Floats:
    """Secants on the area's normal quantile, which is nearly straight, with bisection to fall back on."""
    wanted = float(ndtri(share))
    x = np.clip(fit + wanted * se, low, high)
    todo = np.flatnonzero(high - low > TOLERANCE * se)
    last_x, last_miss = np.full_like(x, np.nan), np.full_like(x, np.nan)
    for step in range(MOST_STEPS):
        if not todo.size:
            break
        here = x[todo]
        miss = ndtri(area(here, todo)) - wanted
        low[todo], high[todo] = np.where(miss < 0, here, low[todo]), np.where(miss < 0, high[todo], here)
        run = (here - last_x[todo]) / (miss - last_miss[todo]) if step else se[todo]
        guess = here - miss * run
        is_good = (
            (guess >= low[todo]) & (guess <= high[todo]) & ((step < SECANT_STEPS) | (np.abs(miss) < 1e-3))
        )
        x[todo] = np.where(is_good, guess, 0.5 * (low[todo] + high[todo]))
        # A secant's error is about the product of the last two misses.
        is_close = is_good & (np.abs(miss) * np.fmin(np.abs(last_miss[todo]), 1) < TOLERANCE)
        last_x[todo], last_miss[todo] = here, miss
        todo = todo[~is_close & (high[todo] - low[todo] > TOLERANCE * se[todo])]
    return np.where(np.abs(x) < TOLERANCE * se, 0, x)
