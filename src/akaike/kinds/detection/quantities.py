"""What the models predict: the animal's state and its detection, each from its own predictors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.estimates import Estimates, is_loose
from akaike.boundary.quantities import Means, Quantity, Targets
from akaike.families.links import LINKS
from akaike.frame.table import Table
from akaike.kinds.detection import DETECTION, TRANSITIONS, ZEROS
from akaike.kinds.detection.likelihood import Likelihood
from akaike.kinds.detection.parts import Part
from akaike.kinds.detection.state import logistic
from akaike.solvers.linalg import CrossProducts


class Slope(NamedTuple):
    """Of a quantity in one part's linear predictor, as models by rows, with that part's columns."""

    part: Part
    values: Floats
    columns: Floats


@dataclass(frozen=True)
class Matrices:
    """Some rows: each part's design matrix and offset."""

    of_part: dict[str, tuple[Floats, Floats]]

    def __len__(self) -> int:
        return len(next(iter(self.of_part.values()))[1])

    def take(self, rows: Ints | slice) -> "Matrices":
        return Matrices({name: (x[rows], offset[rows]) for name, (x, offset) in self.of_part.items()})


def quantities_of(likelihood: Likelihood) -> tuple[Quantity, ...]:
    logit, steps = LINKS["logit"], [part for part in TRANSITIONS if part in likelihood.parts]
    if not likelihood.is_occupancy:
        return (
            Quantity("abundance", LINKS["log"], words="abundance at a site", parts=("", ZEROS)),
            Quantity(DETECTION, logit, words="chance of detecting an individual", parts=(DETECTION,)),
        )
    first = "probability of occupancy" + " in the first season" * bool(steps)
    return (
        Quantity("occupancy", logit, words=first, parts=("",)),
        *(Quantity(part, logit, words=f"probability of {part}", parts=(part,)) for part in steps),
        Quantity(DETECTION, logit, words="chance of detection on a visit", parts=(DETECTION,)),
    )


def rows_of_mean(likelihood: Likelihood, quantity: Quantity) -> Ints | None:
    survey = likelihood.survey
    if quantity.name in TRANSITIONS:
        rows = survey.visits[: -survey.sites, 0]
        return rows[rows >= 0]
    return None if quantity.name == DETECTION else survey.first_of_site


def evaluated(
    likelihood: Likelihood, quantity: Quantity, parameters: Floats, matrices: Matrices
) -> tuple[Floats, list[Slope]]:
    part, *others = (likelihood.parts[name] for name in quantity.parts or () if name in likelihood.parts)
    rows = matrices.of_part[part.name]
    value = np.exp(part.eta(parameters, rows))
    if quantity.link.name == "logit":
        # This slope never rounds to 0, so it still shows which way a chance of 1 has run.
        return value / (1 + value), [Slope(part, value / (1 + value) ** 2, rows[0])]
    slopes = []
    for zeros in others:
        own = matrices.of_part[zeros.name]
        unsuitable = logistic(zeros.eta(parameters, own))[0]
        value = value * (1 - unsuitable)
        slopes.append(Slope(zeros, -value * unsuitable, own[0]))
    return value, [Slope(part, value, rows[0]), *slopes]


def of_one_part(
    likelihood: Likelihood, quantity: Quantity, estimates: Estimates, matrices: Matrices, df: Floats
) -> Targets:
    """Where the quantity's link is a linear predictor, no Jacobian is needed."""
    value, ((part, slope, columns),) = evaluated(likelihood, quantity, estimates.parameters, matrices)
    variance = np.maximum(
        CrossProducts(columns).quadratic(estimates.covariance[:, part.place, part.place]), 0
    )
    eta = part.eta(estimates.parameters, matrices.of_part[part.name])
    troubles = (
        is_loose(estimates.runaway, columns, part.place),
        is_loose(estimates.aliased, columns, part.place),
    )
    return Targets(value, variance * slope**2, quantity.link, eta, np.sqrt(variance), df, *troubles)


def mean_over(likelihood: Likelihood, quantity: Quantity, parameters: Floats, table: Table) -> Means:
    """With one setting."""
    own = {
        name: part.rows(table) for name, part in likelihood.parts.items() if name in (quantity.parts or ())
    }
    value, slopes = evaluated(likelihood, quantity, parameters, Matrices(own))
    gradient, direction = np.zeros((2, len(parameters), 1, likelihood.size))
    for part, values, columns in slopes:
        gradient[:, 0, part.place] = values @ columns / len(table)
    direction[:, 0, slopes[0].part.place] = slopes[0].columns.mean(axis=0)
    return Means(value.mean(axis=1, keepdims=True), gradient, direction)
