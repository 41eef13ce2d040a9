"""The named curves."""

from typing import NamedTuple


class Entry(NamedTuple):
    mean: str  # in x
    meanings: dict[str, str]  # of its parameters, in order
    positive: tuple[str, ...]  # those that must be above zero for the curve to have its usual shape
    landmark: str = ""  # the one that is a place along x, which the data should surround


ASYMPTOTE = "the asymptote"
_SIGMOID = {"Linf": ASYMPTOTE, "K": "the rate of growth", "t0": "where growth is fastest"}
_FEEDING = {"a": "the attack rate", "h": "the handling time"}
_RECRUITS = {"a": "the slope at the origin", "b": "the strength of density dependence"}

CATALOGUE = {
    "von_bertalanffy": Entry(
        "Linf * (1 - exp(-K * (x - t0)))",
        {"Linf": ASYMPTOTE, "K": "the rate of approach to it", "t0": "where the curve is zero"},
        ("Linf", "K"),
    ),
    "gompertz": Entry("Linf * exp(-exp(-K * (x - t0)))", _SIGMOID, ()),
    "logistic": Entry("Linf / (1 + exp(-K * (x - t0)))", _SIGMOID, ()),
    "ricker": Entry("a * x * exp(-b * x)", _RECRUITS, ("a", "b")),
    "beverton_holt": Entry("a * x / (1 + b * x)", _RECRUITS, ("a", "b")),
    "power": Entry("c * x^z", {"c": "the value at 1", "z": "the exponent"}, ()),
    "michaelis_menten": Entry(
        "top * x / (half + x)", {"top": ASYMPTOTE, "half": "where half of it is reached"}, ("top", "half")
    ),
    "holling2": Entry("a * x / (1 + a * h * x)", _FEEDING, ("a", "h")),
    "holling3": Entry("a * x^2 / (1 + a * h * x^2)", _FEEDING, ("a", "h")),
    "exponential": Entry("a * exp(b * x)", {"a": "the value at 0", "b": "the rate of change"}, ()),
    "gaussian_peak": Entry(
        "top * exp(-(x - optimum)^2 / (2 * width^2))",
        {"top": "the height of the peak", "optimum": "where it lies", "width": "its standard deviation"},
        ("top",),
        "optimum",
    ),
    "breakpoint": Entry(
        "height + slope1 * pmin(x - at, 0) + slope2 * pmax(x - at, 0)",
        {
            "at": "the threshold",
            "height": "the value there",
            "slope1": "the slope below it",
            "slope2": "the slope above it",
        },
        (),
        "at",
    ),
}
