"""What the report says of a model's correlation, and whether any is left in its residuals."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy

from akaike.arrays import Floats
from akaike.checks.records import Check, KindSection
from akaike.checks.subject import Subject, p_text
from akaike.frame.table import Table
from akaike.kinds.correlated.correlogram import Correlogram, correlogram
from akaike.kinds.correlated.fitting.fitter import NO_CORRELATION
from akaike.kinds.correlated.notation import Correlation

if TYPE_CHECKING:
    from akaike.kinds.correlated.model import CorrelatedModel

NAMES = {
    "corAR1": "phi",
    "corCAR1": "phi",
    "corExp": "range",
    "corGaus": "range",
    "corPagel": "lambda",
    "corMartins": "alpha",
}
TIME_UNITS = ("year", "month", "week", "day", "hour", "minute", "season", "visit")
SLIGHT_A_ROW = 0.02
FADED = 0.05
WIDEST_SE = 1.0  # of a parameter of theta, for its interval to mean anything
LEFT_OVER_P, NOTABLE = 0.005, 0.1


@dataclass(frozen=True)
class Estimate:
    name: str
    estimate: float
    lower: float  # NaN at an edge, or where the data say little
    upper: float


@dataclass(frozen=True)
class Facts:
    model: str
    is_best: bool
    structure: str
    setting: str
    along: str
    axes: tuple[str, ...]
    groups: tuple[str, ...]
    unit: str  # of distance, where it is known
    is_latent: bool
    has_vanished: bool
    estimates: dict[str, Estimate]
    reach: float  # the distance at which the process's correlation has faded
    widest: float  # the largest distance within a group
    correlogram: Correlogram
    confidence: float


def parameters_of(model: "CorrelatedModel", confidence: float = 0.95) -> list[Estimate]:
    """Wald's intervals, on the scale of theta."""
    dependence, place = model.dependence, model.own_space.fitter.theta
    correlation = dependence.places.correlation
    readers: dict[str, Callable[[Floats], Floats]] = {}
    if dependence.process.size:
        readers[NAMES[correlation.structure]] = lambda at: dependence.process.natural(
            dependence.parameter(at)
        )
    if correlation.has_nugget:
        readers["nugget"] = dependence.nugget
    if dependence.is_latent:
        readers["SD"] = lambda at: np.sqrt(dependence.variance(at))
    errors = np.sqrt(np.abs(model.estimates.covariance[0, place, place]))
    steps, estimates = np.linspace(-1, 1, 21) * scipy.special.ndtri(0.5 + 0.5 * confidence), []
    for j, (name, read) in enumerate(readers.items()):
        values = read(model.theta + np.outer(steps * errors[j], np.arange(dependence.size) == j))
        is_known = errors[j] < WIDEST_SE and np.all(np.diff(values, 1) * (values[-1] - values[0]) > 0)
        limits = (values.min(), values.max()) if is_known else (np.nan, np.nan)
        estimates.append(Estimate(name, float(values[10]), float(limits[0]), float(limits[1])))
    return estimates


def review(model: "CorrelatedModel", subject: Subject, row: int) -> Iterator[Check | KindSection]:
    dependence, table, confidence = model.dependence, model.space.table, subject.settings.confidence
    places, correlation = dependence.places, dependence.places.correlation
    spread = np.sqrt(1 / model.departures.precision + dependence.variance(model.theta))
    found = correlogram(places, model.departures.values / spread, model.pearson)
    widest = dependence.process.widest
    distances = np.geomspace(dependence.process.nearest / 100, 100 * widest, 4000)
    if correlation.structure == "corAR1":
        distances = np.ceil(distances)
    alike = np.abs(dependence.process.correlation(dependence.parameter(model.theta), distances))
    facts = Facts(
        model=subject.ranking.selection.model[row],
        is_best=row == 0,
        structure=correlation.structure,
        setting=str(correlation),
        along=correlation.along,
        axes=correlation.axes,
        groups=correlation.groups,
        unit=_unit(correlation, table),
        is_latent=dependence.is_latent,
        has_vanished=bool(model.fit.has(NO_CORRELATION)[0]),
        estimates={one.name: one for one in parameters_of(model, confidence)},
        reach=float(np.min(distances, where=alike < FADED, initial=np.inf)),
        widest=widest,
        correlogram=found,
        confidence=confidence,
    )
    yield KindSection("correlated", "Correlation", facts)
    if row == 0 and len(found.pairs):
        yield _left_over(found, correlation.along)


def integration(error: float, rows: int) -> Check:
    """An error that is slight in each row is much the same in every model, and leaves the ranking alone."""
    facts = f"Laplace's approximation puts the best model's log-likelihood out by about {abs(error):.1f}"
    if abs(error) <= 1:
        return Check("integration", "pass", error, f"{facts}, which is too little to matter.")
    if abs(error) <= SLIGHT_A_ROW * rows:
        message = (
            f"{facts}. That matters little between models with this correlation, and more against others."
        )
        return Check("integration", "note", error, message)
    message = (
        f"{facts}, because each row holds few events. The correlated effect may be overstated, and close "
        "rankings wrong. See whether the conclusions hold with neighbouring rows pooled."
    )
    return Check("integration", "fail", error, message)


def _unit(correlation: Correlation, table: Table) -> str:
    if correlation.along != "time":
        return "km" * correlation.is_geographic
    if not correlation.axes:
        return "row"
    name = correlation.axes[0]
    return "day" if table.columns[name].kind == "date" else name.lower() * (name.lower() in TIME_UNITS)


def _left_over(found: Correlogram, along: str) -> Check:
    """As in Box and Pierce's test, since products of independent residuals are uncorrelated."""
    scores = found.after * np.sqrt(found.pairs)
    p_value, worst = float(scipy.special.chdtrc(len(scores), scores @ scores)), np.argmax(np.abs(scores))
    where = "along the tree" if along == "tree" else f"in {along}"
    if p_value > LEFT_OVER_P or abs(found.after[worst]) < NOTABLE:
        return Check("correlation left", "pass", p_value, f"The best model leaves no correlation {where}.")
    way_out = {
        "time": "Look for a cycle or a trend that the predictors miss, or try nugget = TRUE.",
        "space": "Look for a gradient that the predictors miss, or try corExp or corGaus with a nugget.",
        "tree": "Name models with corPagel and corMartins, and rank them beside it.",
    }
    message = (
        f"The best model's residuals are still correlated {where} once its own correlation is taken out: by "
        f"{found.after[worst]:.2f} at a distance of {found.distance[worst]:.3g} ({p_text(p_value)}). "
        f"{way_out[along]}"
    )
    return Check("correlation left", "fail", p_value, message)
