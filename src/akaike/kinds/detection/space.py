"""An occupancy or N-mixture model, as later stages see it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from akaike.arrays import Bools, Floats, Ints, any_of
from akaike.boundary.estimates import (
    Coefficients,
    Estimates,
    design_coefficients,
    from_information,
)
from akaike.boundary.fits import Fits, Trouble, flag, join_shards
from akaike.boundary.model import FittedModel
from akaike.boundary.newton_space import NewtonSpace
from akaike.boundary.predictors import Grid
from akaike.boundary.quantities import Means, Quantity, Targets
from akaike.boundary.replicates import Replicates, Sample, Shortcut, Units
from akaike.boundary.space import ModelSpace
from akaike.design.subsets import Subsets
from akaike.formula.spec import ModelSpec
from akaike.frame.table import Table
from akaike.kinds.detection import DETECTION, TRANSITIONS, WIDE_ROW, ZEROS, fitting, quantities
from akaike.kinds.detection.likelihood import Likelihood
from akaike.kinds.detection.limits import has_run_away, levelled_out
from akaike.kinds.detection.model import FittedDetection
from akaike.kinds.detection.parts import THETA
from akaike.kinds.detection.penalised import AtLimit, with_finite_fits
from akaike.kinds.detection.quantities import Matrices
from akaike.parallel import pieces
from akaike.solvers.information import flat_directions
from akaike.solvers.newton import Point

EVALUATIONS = 4  # in a warm-started fit
STEP_SECONDS = 5e-6  # for one model, beside its likelihood
AT_A_LIMIT = "at a limit: the data give it no finite estimate"


class Space(NewtonSpace):
    unit, quasi_obstacle, has_one_optimum, may_bar_terms = "site", "", False, True

    def __init__(self, spec: ModelSpec, table: Table, subsets: Subsets | None) -> None:
        self.spec, self.table, self.terms = spec, table, subsets.terms if subsets else spec.terms
        self.visits = visits = Likelihood(spec, table, subsets)
        self.response, self.quantities = visits.response, quantities.quantities_of(visits)
        self.likelihood = f"summed over each site's {visits.state_name}"
        forms = {
            "dynamic": spec.details.season,
            "negbin": spec.details.is_negbin,
            "zero-inflated": ZEROS in spec.parts,
        }
        form = ", ".join(name for name, applies in forms.items() if applies)
        self.label = spec.family + f" ({form})" * bool(form)
        self.origin = np.zeros(visits.size)
        places = {term: t for t, term in enumerate(self.terms)}
        self._term_of = [
            places.get(part.design.terms[t].of_part(name), -1) if t >= 0 else -1
            for name, part in visits.parts.items()
            for t in part.design.term_of
        ]

    @classmethod
    def lay_out(cls, spec: ModelSpec, table: Table, subsets: Subsets | None) -> Sequence[ModelSpace]:
        return [cls(spec, table, subsets)]

    @property
    def n(self) -> int:
        return self.visits.survey.sites

    @property
    def trouble_words(self) -> Mapping[Trouble, str]:
        state = "occupancy is 0 or 1" if self.visits.is_occupancy else "abundance is 0"
        others = [part for part in (DETECTION, *TRANSITIONS, ZEROS) if part in self.spec.parts]
        return {
            Trouble.SEPARATED: f"boundary: {state} at some sites",
            Trouble.PART_AT_LIMIT: f"boundary: the chance of {' or '.join(others)} is 0 or 1 somewhere",
            Trouble.SHAPE_AT_LIMIT: "boundary: theta is at the end of its range",
            Trouble.RIDGE: "runaway: abundance has no upper limit, as detection goes to 0",
        }

    def active(self, included: Bools) -> Bools:
        return np.column_stack([included, np.ones(len(included), dtype=bool)])[:, self._term_of]

    def free(self, included: Bools) -> Bools:
        """Without aliased columns."""
        return self.estimable(self.active(included), self.data, np.zeros(len(included), dtype=np.intp))

    def capacity(self, sample: Sample) -> Floats:
        if sample.weights is None:
            return self.visits.gram.repeat(len(sample), axis=0)
        return self.visits.grams(sample.weights)

    def point(self, parameters: Floats, sample: Sample, is_curved: bool = True) -> Point:
        data = self.visits.observed if sample is self.data else self.visits.observations(sample)
        return self.visits.at(parameters, data, np.arange(len(parameters)) % len(sample))

    def fit(self, included: Bools, guide: Fits | None = None) -> Fits:
        free = self.free(included)
        fits = fitting.fit(self.visits, free, guide)
        is_aliased = any_of(free != self.active(included))
        return replace(fits, trouble=fits.trouble | flag(is_aliased, Trouble.ALIASED))

    def fit_seconds(self, share: float = 1) -> float:
        return EVALUATIONS * (self.visits.seconds + STEP_SECONDS)

    def model(self, included: Bools, fit: Fits) -> FittedDetection:
        return FittedDetection(self, self.visits, included, self.free(included), fit)

    def estimates(self, included: Bools, fits: Fits, c_hat: float | None = None) -> Estimates:
        active, free, size = self.active(included), self.free(included), self.visits.size
        found = from_information(included, free, fits, self.n, c_hat)
        if np.any(free != active):
            found = replace(found, aliased=flat_directions(self.own_capacity, active))
        if fits.has(~Trouble.ALIASED).any():
            runaway = levelled_out(self.visits, fits.information[:, :size, :size], free)
            return with_finite_fits(self.visits, found, runaway, c_hat or 1)
        return found

    def stand_ins(self, estimates: Estimates) -> Estimates | None:
        return estimates.finite if isinstance(estimates, AtLimit) else None

    def coefficients(self, estimates: Estimates) -> Iterator[Coefficients]:
        for name, part in self.visits.parts.items():
            if name != THETA:
                found = design_coefficients(estimates, part.design, part.place, name)
                yield found._replace(runaway_reason=AT_A_LIMIT)

    @property
    def coefficient_scale(self) -> Mapping[str, object]:
        zeros = "only some candidates have a zero part, so their coefficients mean different things"
        seasons = "only some candidates have seasons, so their coefficients mean different things"
        return {zeros: ZEROS in self.spec.parts, seasons: self.spec.details.season}

    def explained(self, included: Bools, fits: Fits) -> Floats:
        """An R² would lump what explains the animal with what explains its detection."""
        return np.full(len(fits), np.nan)

    def rows(self, table: Table) -> Matrices:
        return Matrices({name: part.rows(table) for name, part in self.visits.parts.items()})

    def value(self, quantity: Quantity, parameters: Floats, rows: Matrices) -> Floats:
        return quantities.evaluated(self.visits, quantity, parameters, rows)[0]

    def jacobian(self, quantity: Quantity, parameters: Floats, rows: Matrices) -> Floats:
        jacobian = np.zeros((len(parameters), len(rows), self.visits.size))
        for part, slopes, columns in quantities.evaluated(self.visits, quantity, parameters, rows)[1]:
            jacobian[:, :, part.place] = slopes[:, :, None] * columns
        return jacobian

    def predict(self, quantity: Quantity, estimates: Estimates, rows: Matrices) -> Targets:
        df = self.interval_rule(estimates, None)[0][:, None]
        if ZEROS in self.visits.parts:
            targets = super().predict(quantity, estimates, rows)
        else:
            targets = quantities.of_one_part(self.visits, quantity, estimates, rows, df)
        targets.estimate[has_run_away(self.visits, estimates.parameters, estimates.runaway)] = np.nan
        return targets

    def rows_of_mean(self, quantity: Quantity) -> Ints | None:
        return quantities.rows_of_mean(self.visits, quantity)

    def means(self, quantity: Quantity, estimates: Estimates, grid: Grid) -> Means:
        over = self.rows_of_mean(quantity)
        tables = grid.tables(self.table if over is None else self.table.take(over))
        each = (quantities.mean_over(self.visits, quantity, estimates.parameters, table) for table in tables)
        value, gradient, direction = (np.concatenate(parts, axis=1) for parts in zip(*each, strict=True))
        is_lost = has_run_away(self.visits, estimates.parameters, estimates.runaway)
        value[is_lost], direction[is_lost] = np.nan, gradient[is_lost]
        return Means(value, gradient, direction)

    def units(self) -> list[Units]:
        column = self.spec.details.site * (self.spec.details.site != WIDE_ROW)
        return [Units(column or "site", self.visits.survey.site_of, column, may_split=False)]

    def sizes(self, sample: Sample) -> Floats:
        if sample.weights is None:
            return np.full(len(sample), float(self.n))
        return np.asarray(self.visits.site_weights(sample.weights).sum(axis=1))

    def refit(self, included: Bools, replicate: Ints, replicates: Replicates, guides: Fits) -> Fits:
        free = self.estimable(self.active(included), replicates.sample, replicate)
        data, parts = self.visits.observations(replicates.sample), []
        for at in pieces(len(free), self.chunk_size):
            batch = fitting.Batch(self.visits, free[at], data, replicate[at])
            parts.append(fitting.refit(batch, guides.take(at)).without_information())
        return join_shards(parts)

    def shortcut(self, subsets: Subsets, whole: FittedModel) -> Shortcut | None:
        """Wald's statistic collapses at a limit, and is poor where the estimates are loose."""
        found = None if whole.fit.has(~Trouble.ALIASED)[0] else super().shortcut(subsets, whole)
        is_firm = fitting.is_firm(whole.fit, self.free(whole.included))[0]
        return found and found._replace(is_doubtful=not is_firm)

    def held_out(self, parameters: Floats, rows: Ints) -> Floats:
        return self.visits.expected(parameters)[:, rows]
