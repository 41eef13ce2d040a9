"""A curve, as later stages see it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.estimates import Coefficients, Estimates
from akaike.boundary.fits import Fits, Trouble, best_of, join_shards
from akaike.boundary.model import FittedModel
from akaike.boundary.quantities import Predictive, Quantity, differences
from akaike.boundary.replicates import Replicates, Resamplable
from akaike.boundary.space import ModelSpace, Structure
from akaike.design.subsets import Subsets
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Expression, Term
from akaike.frame.table import Table
from akaike.kinds.curves.definition import Curve
from akaike.kinds.curves.layout import Layout
from akaike.kinds.curves.marquardt import climb
from akaike.kinds.curves.mean import Rows
from akaike.kinds.curves.model import FittedCurve
from akaike.kinds.curves.precision import UNDETERMINED, covariance_of, is_undetermined
from akaike.kinds.curves.search import settle
from akaike.solvers.newton import Optimum

MOST_SUBSETS = 2**12
LARGEST = 1e130  # past which the squares of a coefficient's derivatives overflow
THRESHOLD_STARTS = (0.1, 0.3, 0.5, 0.7, 0.9)  # quantiles, for refits


class Space(Predictive, Resamplable):
    can_drop_terms = False

    def __init__(self, spec: ModelSpec, table: Table, terms: tuple[Term, ...]) -> None:
        self.spec, self.table, self.terms, self.layout = spec, table, terms, Layout(spec, table)
        distribution, self.response = self.layout.distribution, self.layout.response
        self.label, self.likelihood = distribution.label, distribution.likelihood(self.response.y)
        self.quantities = (Quantity("mean", distribution.link),)
        self.quasi_obstacle = distribution.quasi_obstacle(self.response.is_binary)
        self.wider_families = () if self.quasi_obstacle else distribution.family.wider

    @classmethod
    def lay_out(cls, spec: ModelSpec, table: Table, subsets: Subsets | None) -> Sequence[ModelSpace]:
        space = cls(spec, table, subsets.terms if subsets else spec.terms)
        space.layout.check()
        return [space]

    @classmethod
    def most_subsets(cls, spec: ModelSpec) -> int:
        return MOST_SUBSETS

    @classmethod
    def kept_terms(cls, spec: ModelSpec) -> tuple[Term, ...]:
        return spec.formula.terms

    def free(self, included: Bools) -> Bools:
        """Models by parameters."""
        free = np.ones((len(included), self.layout.likelihood.size), dtype=bool)
        for name, design in self.layout.designs.items():
            held = included[:, [self.terms.index(term.of_part(name)) for term in design.terms]]
            free[:, self.layout.mean.places[name]] = design.columns_of(held)
        return free

    def fit(self, included: Bools, guide: Fits | None = None) -> Fits:
        return join_shards([self._fit(self.layout.starts(free), free) for free in self.free(included)])

    def pilot_fit(self) -> None:
        return None

    def restart(self, included: Bools, source: ModelSpace, nested: Fits) -> Fits | None:
        if not isinstance(source, Space):
            return None
        pairs = zip(nested.parameters[:, None], self.free(included), strict=True)
        return join_shards(
            [self._fit(self.layout.adopted(source.layout, p, free), free) for p, free in pairs]
        )

    def _fit(self, starts: Floats, free: Bools) -> Fits:
        layout = self.layout
        best, size = settle(layout.likelihood, starts, free), layout.mean.size
        k = layout.rank(best.parameters[0], free) + len(free) - size
        fits, shape = self._fits(best, np.array([float(k)])), layout.likelihood.shape(best.parameters)
        is_loose = is_undetermined(layout, best.parameters, best.information, free[None]).any()
        fits.trouble[:] |= Trouble.ALIASED if k < free.sum() else Trouble.RIDGE * bool(is_loose)
        fits.trouble[:] |= Trouble.SHAPE_AT_LIMIT * bool(
            np.any(layout.distribution.family.at_boundary(shape))
        )
        return fits

    def _fits(self, best: Optimum, k: Floats) -> Fits:
        family, sizes = self.layout.distribution.family, np.abs(best.parameters[:, : self.layout.mean.size])
        has_overflowed = ((sizes > LARGEST) | ((sizes > 0) & (sizes < 1 / LARGEST))).any(axis=1)
        trouble = np.where(best.converged & ~has_overflowed, 0, int(Trouble.UNCONVERGED))
        if family.is_scaled:
            spread = np.std(family.working(self.response.y)) if family.is_normal else 100
            trouble[np.exp(best.parameters[:, -1]) < 1e-10 * spread] = Trouble.EXACT
        return Fits(best.value, k, trouble, best.parameters, best.information, np.zeros((len(k), 0)))

    def fit_seconds(self, share: float = 1) -> float:
        mean = self.layout.mean
        starts = 1 + len(THRESHOLD_STARTS) * bool(mean.kinked)
        return starts * (2e-5 + 2e-7 * len(self.table) * (mean.size + self.layout.distribution.family.cost))

    def subsets_seconds(self, count: int) -> float:
        return count * (0.02 + 10 * self.fit_seconds())

    def model(self, included: Bools, fit: Fits) -> FittedCurve:
        return FittedCurve(self, self.layout, included, self.free(included)[0], fit)

    def null_model(self) -> FittedModel:
        constant = Curve(Expression("name", "mean"), ("mean",), (), weights=self.layout.curve.weights)
        formula = replace(self.spec.formula, terms=())
        space = Space(
            ModelSpec("null", "curves", formula, self.spec.family, details=constant), self.table, ()
        )
        return space.fit_model(space.every_term)

    @cached_property
    def structure(self) -> Structure:
        """A parameter with no formula is one with no terms."""
        spec = self.spec
        through_zero = frozenset(name for name, part in spec.parts.items() if not part.intercept)
        return Structure(
            (spec.kind, self.label, spec.details, through_zero), frozenset(self.terms), frozenset()
        )

    @property
    def trouble_words(self) -> Mapping[Trouble, str]:
        is_far = any(np.abs(x).min() > 5 * np.ptp(x) for x in self.layout.likelihood.rows.inputs.values())
        way_out = (
            "count the predictor from its first value, as in I(year - 1990)" if is_far else "give a `start`"
        )
        return {
            Trouble.UNCONVERGED: f"did not converge: {way_out}",
            Trouble.SHAPE_AT_LIMIT: f"boundary: {self.layout.distribution.family.limit}",
            Trouble.RIDGE: "boundary: the data do not determine all its parameters",
            Trouble.ALIASED: "some parameters cannot be told apart",
        }

    def estimates(self, included: Bools, fits: Fits, c_hat: float | None = None) -> Estimates:
        free, size, family = self.free(included), self.layout.likelihood.size, self.layout.distribution.family
        df = np.maximum(self.n - fits.k + len(family.shapes), 1)
        inflation = self.n / df if family.is_scaled else np.full_like(df, c_hat or 1)
        covariance = covariance_of(fits.information[:, :size, :size], free) * inflation[:, None, None]
        uses_t = family.is_scaled or c_hat is not None
        return Estimates(included, free, fits.parameters[:, :size], covariance, df, uses_t)

    def coefficients(self, estimates: Estimates) -> Iterator[Coefficients]:
        layout, parameters = self.layout, estimates.parameters
        information = layout.likelihood.point(parameters.copy()).information
        is_loose = is_undetermined(layout, parameters, information, estimates.active)
        variance = estimates.covariance.diagonal(0, 1, 2)
        for name, place in layout.mean.places.items():
            design = layout.designs.get(name)
            for j, column in enumerate(design.names if design else [name]):
                term = (
                    design.terms[design.term_of[j]].of_part(name)
                    if design and design.term_of[j] >= 0
                    else None
                )
                # An intercept is the value at the reference of whatever else the formula holds.
                meaning = self._meaning + (
                    f", with {name} {self.spec.parts[name]}" if design and not term else ""
                )
                at = [place.start + j]
                own = parameters[:, at], variance[:, at], is_loose[:, at], np.zeros_like(is_loose[:, at])
                yield Coefficients(
                    name * bool(design), [column], [term], *own, meaning=meaning, runaway_reason=UNDETERMINED
                )

    @property
    def _meaning(self) -> str:
        curve = self.layout.curve
        title = f"{curve.name} of {curve.inputs[0]}" if curve.name else str(curve)
        return title if self.layout.location == "mean" else f"{title}, as a {self.layout.location}"

    def acting_together(self, quantity: Quantity) -> dict[Term, tuple[str, ...]]:
        along = tuple(name for term in self.spec.formula.terms for name in term.columns)
        return {t: tuple(dict.fromkeys((*along, *t.columns))) if t.part else t.columns for t in self.terms}

    def rows(self, table: Table) -> Rows:
        return self.layout.rows(table)

    def value(self, quantity: Quantity, parameters: Floats, rows: Rows) -> Floats:
        return self._expected(self.layout.mean(parameters, rows), parameters)

    def jacobian(self, quantity: Quantity, parameters: Floats, rows: Rows) -> Floats:
        layout, size = self.layout, self.layout.mean.size
        curve, slopes = layout.mean(parameters, rows), layout.mean.jacobian(parameters, rows).mT
        # Only in a few families, such as the lognormal, does the mean differ from the curve.
        step = 1e-6 * np.minimum(np.abs(curve), np.abs(layout.distribution.link.highest - curve))
        change = self._expected(curve + step, parameters) - self._expected(curve - step, parameters)
        gain = np.where(step > 1e-90, change / (2 * step), 1)
        blocks = [slopes * gain[:, :, None]]
        if shape := list(layout.likelihood.shape(parameters)):
            coefficients = parameters[:, :size]
            blocks += [
                differences(lambda s: self._expected(curve, np.hstack([coefficients, s])), np.hstack(shape))
            ]
        return np.concatenate(blocks, axis=2)

    def _expected(self, curve: Floats, parameters: Floats) -> Floats:
        likelihood = self.layout.likelihood
        expected = likelihood.distribution.mean(likelihood.eta(curve), likelihood.shape(parameters))
        return np.where(np.abs(expected) < 1e-90, 0, expected)

    def refit(self, included: Bools, replicate: Ints, replicates: Replicates, guides: Fits) -> Fits:
        layout, sample = self.layout, replicates.sample
        starts = [guides.parameters[:, : layout.likelihood.size]]
        for name, inputs in layout.mean.kinked.items():
            if inputs and name not in layout.designs:
                for place in np.quantile(layout.likelihood.rows.inputs[inputs[0]], THRESHOLD_STARTS):
                    starts.append(starts[0].copy())
                    starts[-1][:, layout.mean.places[name]] = place
        frequencies = layout.likelihood.frequencies * (1 if sample.weights is None else sample.weights)
        owner = np.tile(np.arange(len(included)), len(starts))
        resampled = replace(layout.likelihood, y=sample.y, frequencies=frequencies).of_models(
            replicate[owner]
        )
        found = climb(resampled, np.concatenate(starts), self.free(included)[owner], 40, 1e-3)
        best = found.take(best_of(owner, found.value, found.converged))
        # One that is still creeping along a ridge is near enough, and leaving it out would bias the count.
        return self._fits(best._replace(converged=np.isfinite(best.value)), guides.k)

    def held_out(self, parameters: Floats, rows: Ints) -> Floats:
        return self.value(self.quantities[0], parameters, self.layout.likelihood.rows.take(rows))
