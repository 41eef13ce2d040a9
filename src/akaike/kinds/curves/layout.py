"""One curve laid over the data, and the starts from which it is fitted."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from akaike.arrays import Bools, Floats
from akaike.design.matrix import Design
from akaike.design.response import response_of
from akaike.errors import AkaikeError, suggestion
from akaike.families.distribution import distribution_of
from akaike.families.registry import FAMILIES
from akaike.formula.spec import ModelSpec
from akaike.frame import variables
from akaike.frame.table import Table
from akaike.kinds.curves.definition import Curve
from akaike.kinds.curves.guesses import guesses
from akaike.kinds.curves.likelihood import Likelihood
from akaike.kinds.curves.mean import MeanFunction, Rows
from akaike.kinds.curves.search import search, settle, thinned

MOST_COEFFICIENTS = 200
MOST_CELLS = 24  # groups of rows that are also fitted one by one, for starts
PROBES = 300


class Layout:
    def __init__(self, spec: ModelSpec, table: Table) -> None:
        if spec.family not in FAMILIES:
            raise AkaikeError(f"There is no family '{spec.family}'. {suggestion(spec.family, FAMILIES)}")
        self.curve: Curve = spec.details
        self.table, self.start = table, spec.options.get("start", {})
        self.distribution = distribution_of(FAMILIES[spec.family], None)
        self.response = response_of(spec.formula, self.distribution.family, table, self.curve.weights)
        self.designs = {
            name: Design(f.terms, f.intercept, table) for name, f in spec.parts.items() if f.terms
        }
        self.mean = MeanFunction(self.curve, {name: len(design) for name, design in self.designs.items()})
        response, ones = self.response, np.ones(len(table))
        multipliers, precisions = (
            ones if w is None else w for w in (response.multipliers, response.precisions)
        )
        seen = response.y[None], response.trials, multipliers[None], precisions * np.mean(1 / precisions)
        self.likelihood = Likelihood(self.mean, self.distribution, self.rows(table), *seen)

    @property
    def location(self) -> str:
        """What the curve is of the response."""
        if self.distribution.family.is_normal:
            return "median" if self.distribution.link.name == "log" else "mean"
        return "mean" if self.distribution.family.is_located_at_mean else "mean before truncation"

    def rows(self, table: Table) -> Rows:
        inputs = [variables.numbers(piece, table, self.table)[:, 0] for piece in self.curve.inputs]
        designs = {name: design.raw(table) for name, design in self.designs.items()}
        return Rows(len(table), dict(zip(self.curve.input_names, inputs, strict=True)), designs)

    def check(self) -> None:
        """Refuses a curve that no values of its parameters could fit."""
        for piece in self.curve.inputs:
            kind = self.table.columns[piece.text].kind if piece.kind == "name" else "number"
            if kind == "date":
                raise AkaikeError(
                    f"a curve needs a number, and {piece} holds dates, which have no zero. Use "
                    f"yday({piece}), or a column of days since the start."
                )
        if self.mean.size > MOST_COEFFICIENTS:
            raise AkaikeError(
                f"its parameters have {self.mean.size:,} coefficients, and a curve's limit is "
                f"{MOST_COEFFICIENTS}. Merge groups, or fit each by itself with `by`."
            )
        whole, probes = self.likelihood.pooled(), self._probes[:: PROBES // 30]
        is_lost = ~np.isfinite(whole.densities(whole.mean(probes, whole.rows), whole.shape(probes))).any(
            axis=0
        )
        if is_lost.any():
            family, link = self.distribution.family, self.distribution.link
            limits = {0: "", 1: " or not above 0", 2: " or not between 0 and 1"}
            raise AkaikeError(
                f"whatever its parameters, the curve {self.curve} is undefined"
                f"{limits[int(np.isfinite([link.lowest, link.highest]).sum())]} in "
                f"{self.table.locate(np.flatnonzero(is_lost))}, so the family {family.name} cannot give "
                f"{self.response.name} there. Choose another curve or family, or leave those rows out."
            )

    @cached_property
    def typical(self) -> Floats:
        """A size for each coefficient that is ordinary for these data, whatever the fit."""
        probes = self._probes[: PROBES // 3, : len(self.curve.parameters)]
        sizes = np.median(np.abs(np.nan_to_num(probes)), axis=0) + 1e-300
        designs = self.likelihood.rows.designs
        spans = [np.abs(designs[n]).max(axis=0) if n in designs else np.ones(1) for n in self.mean.places]
        return np.concatenate([size / np.where(s > 0, s, 1) for size, s in zip(sizes, spans, strict=True)])

    def rank(self, fitted: Floats, free: Bools) -> int:
        """How many coefficients the rows could ever tell apart, which a fit on a ridge would understate."""
        size, rows, ranks = self.mean.size, self.likelihood.rows, [0]
        if len(rows) > 20 * MOST_COEFFICIENTS:
            rows = rows.take(np.random.default_rng(0).permutation(len(rows))[: 20 * MOST_COEFFICIENTS])
        places = self.mean.places.items()
        is_step = np.concatenate([np.full(p.stop - p.start, self.mean.is_step(name)) for name, p in places])
        smooth = free[:size] & ~is_step
        for parameters in [fitted, *self.spread(self._probes[: PROBES // 3 : 5], free)]:
            jacobian = self.mean.jacobian(parameters[None], rows)[0, smooth]
            jacobian /= np.abs(jacobian).max(axis=1, keepdims=True) + 1e-300
            ranks.append(int(np.linalg.matrix_rank(jacobian, rtol=1e-11)) if smooth.any() else 0)
            if ranks[-1] == smooth.sum():
                break
        return max(ranks) + int((free[:size] & is_step).sum())

    def starts(self, free: Bools) -> Floats:
        """The best fits with no groups, and the fits of each group by itself."""
        starts = self.spread(self._pooled, free)
        if not self.designs:
            return starts
        own = np.array(list(self._from_cells(free))).reshape(-1, self.mean.size)
        return np.concatenate([starts, self.likelihood.completed(own, free)[0]]) if len(own) else starts

    def spread(self, pooled: Floats, free: Bools) -> Floats:
        """From one value of each parameter to the coefficients that give it to every row."""
        count = len(self.curve.parameters)
        values = dict(zip(self.curve.parameters, np.nan_to_num(pooled.T[:count, :, None]), strict=True))
        return np.hstack([self.mean.coefficients_for(values, self.likelihood.rows, free), pooled[:, count:]])

    def adopted(self, source: "Layout", parameters: Floats, free: Bools) -> Floats:
        """Another layout's fit of the same curve, in this one's coefficients."""
        values = source.mean.values(parameters, source.likelihood.rows)
        coefficients = self.mean.coefficients_for(values, self.likelihood.rows, free)
        return np.hstack([coefficients, parameters[:, source.mean.size : source.likelihood.size]])

    @cached_property
    def _probes(self) -> Floats:
        """Guesses with no groups, best first."""
        pooled, rng = thinned(self.likelihood.pooled()), np.random.default_rng(1)
        guessed = guesses(pooled, PROBES, rng, {})
        if self.start:
            given = {name: np.full(1, value) for name, value in self.start.items()}
            guessed[:10] = guesses(pooled, 10, rng, given)
        parameters, value = pooled.completed(guessed, np.ones(pooled.size, dtype=bool))
        return parameters[np.argsort(-value, kind="stable")]

    @cached_property
    def _pooled(self) -> Floats:
        return search(self.likelihood.pooled(), self.start)

    @cached_property
    def _by_cell(self) -> Floats | None:
        """Parameters by rows, from fitting by itself each group that has rows enough."""
        pooled, count = self.likelihood.pooled(), len(self.curve.parameters)
        stacked = np.hstack(list(self.likelihood.rows.designs.values()))
        cells = np.unique(stacked, axis=0, return_inverse=True)[1].ravel()
        if cells.max() >= MOST_CELLS or self.designs.keys().isdisjoint(self.mean.nonlinear):
            return None
        values = self._pooled[:1, :count].T.repeat(len(cells), axis=1)
        for rows in (np.flatnonzero(cells == cell) for cell in range(cells.max() + 1)):
            if len(rows) > count + 1 and np.ptp((own := pooled.on_rows(rows)).observed):
                best = settle(own, search(own, self.start), np.ones(own.size, dtype=bool)).parameters
                values[:, rows] = best[0, :count, None]
        return np.nan_to_num(values)

    def _from_cells(self, free: Bools) -> Iterator[Floats]:
        if self._by_cell is None:
            return
        own = dict(zip(self.curve.parameters, self._by_cell[:, None], strict=True))
        shared = {n: self._pooled[:1, [j]] for j, n in enumerate(own) if free[self.mean.places[n]].sum() == 1}
        for values in (own, own | shared):
            yield self.mean.coefficients_for(values, self.likelihood.rows, free)[0]
