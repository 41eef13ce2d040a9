"""Simulated data for `curves.py`."""

# ruff: noqa: C408

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from akaike.formula.reader import FormulaReader
from akaike.frame.variables import evaluate
from akaike.kinds.curves.catalogue import CATALOGUE


class Case(NamedTuple):
    keys: dict
    family: str
    mean: Callable
    truth: np.ndarray
    x: np.ndarray
    y: np.ndarray


# True values for x up to X and y of about Y. u(low, high) draws evenly on the log scale.
CATALOGUE_CASES = {
    "von_bertalanffy": lambda X, Y, u: (Y, u(0.7, 8) / X, -u(0.01, 0.3) * X),
    "gompertz": lambda X, Y, u: (Y, u(2, 10) / X, u(0.1, 0.35) * X),
    "logistic": lambda X, Y, u: (Y, u(3, 20) / X, u(0.2, 0.8) * X),
    "ricker": lambda X, Y, u: (5 * Y / X, u(0.5, 6) / X),
    "beverton_holt": lambda X, Y, u: ((b := u(0.7, 20) / X) * Y, b),
    "power": lambda X, Y, u: (Y / X ** (z := u(0.15, 3)), z),
    "michaelis_menten": lambda X, Y, u: (Y, u(0.03, 1.5) * X),
    "holling2": lambda X, Y, u: (u(0.7, 20) * Y / X, 1 / Y),
    "holling3": lambda X, Y, u: (u(2, 100) * Y / X**2, 1 / Y),
    "exponential": lambda X, Y, u: (Y, np.sign(np.log(u(0.5, 2))) * u(0.4, 4) / X),
    "gaussian_peak": lambda X, Y, u: (Y, u(0.2, 0.9) * X, u(0.08, 0.5) * X),
    "breakpoint": lambda X, Y, u: (u(0.25, 0.75) * X, Y, u(0.1, 1) * Y / X, u(2, 5) * Y / X),
}

# The formula, its true values, the ends of x, the rows, and the noise as a share of the curve's SD.
HARD_CASES = {
    "two decays": ("a*exp(-b*x) + c*exp(-d*x)", dict(a=9e3, b=0.4, c=800, d=0.012), 0, 200, 60, 0.01),
    "three decays": (
        "a*exp(-b*x) + c*exp(-d*x) + e*exp(-f*x)",
        dict(a=0.3, b=0.8, c=1.1, d=3.5, e=2, f=11),
        *(0, 2, 50, 1e-4),
    ),
    "rise and fall": (
        "a + b*exp(-c*x) - d*exp(-e*x)",
        dict(a=0.4, b=2, c=0.01, d=1.5, e=0.025),
        0,
        350,
        35,
        0.01,
    ),
    "two peaks on a decay": (
        "a*exp(-b*x) + c*exp(-(x - d)^2/e^2) + f*exp(-(x - g)^2/h^2)",
        dict(a=100, b=0.01, c=90, d=105, e=22, f=70, g=150, h=19),
        *(1, 250, 200, 0.06),
    ),
    "three peaks": (
        "a*exp(-((x - b)/c)^2) + d*exp(-((x - e)/f)^2) + g*exp(-((x - h)/i)^2)",
        dict(a=40, b=420, c=18, d=15, e=510, f=35, g=28, h=660, i=12),
        *(350, 750, 150, 0.08),
    ),
    "narrow peak": ("a/b*exp(-0.5*((x - c)/b)^2)", dict(a=1.5, b=3, c=1452), 1400, 1500, 40, 0.05),
    "Lorentz peaks": (
        "a/(1 + ((x - b)/c)^2) + d/(1 + ((x - e)/f)^2) + g",
        dict(a=5e-3, b=3, c=0.4, d=2e-3, e=6.5, f=0.9, g=4e-4),
        *(0, 10, 100, 0.08),
    ),
    "quadratic ratio": (
        "(a + b*x + c*x^2)/(1 + d*x + e*x^2)",
        dict(a=2, b=-0.15, c=3e-3, d=-2e-3, e=2e-5),
        *(10, 380, 100, 0.005),
    ),
    "cubic ratio": (
        "(a + b*x + c*x^2 + d*x^3)/(1 + e*x + f*x^2 + g*x^3)",
        dict(a=1, b=-0.1, c=4e-3, d=1e-6, e=-6e-3, f=2.5e-4, g=1e-6),
        *(15, 800, 150, 0.01),
    ),
    "enzyme ratio": ("a*(x^2 + b*x)/(x^2 + c*x + d)", dict(a=0.2, b=0.2, c=0.12, d=0.14), 0.05, 4, 40, 0.02),
    "one cycle": ("a + b*sin(2*pi*x/c + d)", dict(a=12, b=4, c=9.6, d=1), 0, 110, 110, 0.7),
    "damped cycle": (
        "a*exp(-b*x)*cos(c*x + d) + e",
        dict(a=3e3, b=0.02, c=0.45, d=2, e=1e4),
        0,
        150,
        100,
        0.3,
    ),
    "three cycles": (
        "a + b*cos(2*pi*x/12) + c*sin(2*pi*x/12) + d*cos(2*pi*x/e) + f*sin(2*pi*x/e)"
        " + g*cos(2*pi*x/h) + i*sin(2*pi*x/h)",
        dict(a=10, b=3, c=0.5, d=-1.6, e=43, f=0.6, g=0.3, h=26, i=1.5),
        *(1, 168, 168, 0.8),
    ),
    "Richards": ("a/(1 + exp(b - c*x))^(1/d)", dict(a=700, b=5, c=0.75, d=1.3), 1, 15, 30, 0.05),
    "Hill": ("a + b*x^c/(d^c + x^c)", dict(a=20, b=8e3, c=2.5, d=3e-6), 1e-7, 1e-5, 40, 0.05),
    "thermistor": ("a*exp(b/(x + c))", dict(a=6e-3, b=6e3, c=340), 50, 125, 20, 3e-4),
    "heat tolerance": (
        "a*exp(b*(1/290 - 1/x))/(1 + exp(c*(1/d - 1/x)))",
        dict(a=0.02, b=7e3, c=5e4, d=305),
        *(278, 315, 50, 0.08),
    ),
    "double logistic": (
        "a + b*(1/(1 + exp(-(x - c)/d)) - 1/(1 + exp(-(x - e)/f)))",
        dict(a=0.2, b=0.6, c=120, d=8, e=280, f=15),
        *(1, 365, 70, 0.1),
    ),
    "seasonal growth": (
        "a*(1 - exp(-b*(x - c) - d*b/(2*pi)*sin(2*pi*(x - e))))",
        dict(a=300, b=0.5, c=-0.2, d=0.9, e=0.3),
        *(0.2, 5, 120, 0.08),
    ),
    "ratio through zero": (
        "(a + b*x + c*x^2 + d*x^3)/(1 + e*x + f*x^2 + g*x^3)",
        dict(a=1300, b=1500, c=580, d=75, e=0.95, f=0.4, g=0.05),
        *(-3, 2.2, 37, 0.025),
    ),
    "decay over a line": ("exp(-a*x)/(b + c*x)", dict(a=0.18, b=6e-3, c=0.011), 0.5, 6, 60, 0.12),
    "slow saturation": ("a*(1 - (1 + 2*b*x)^(-0.5))", dict(a=640, b=2e-4), 70, 800, 14, 0.002),
    "hidden peak": (
        "a*exp(-b*x) + c*exp(-(x - d)^2/e^2) + f*exp(-(x - g)^2/h^2)",
        dict(a=5e3, b=0.01, c=400, d=60, e=6, f=900, g=75, h=25),
        *(1, 250, 250, 0.02),
    ),
    "shifted power": ("a*(b + x)^(-1/c)", dict(a=-2500, b=45, c=0.9), 7, 13, 100, 1e-3),
}


def _function(formula, names):
    expression = FormulaReader().expression(formula, bound=[*names, "x"])
    return lambda x, *values: evaluate(expression, {"x": x, **dict(zip(names, values, strict=True))})


def simulate_catalogue(name, rng):
    """15 to 150 rows, x in units from 0.001 to 100,000, y from 0.0001 to a million, and 2 to 30% noise."""

    def u(low, high):
        return np.exp(rng.uniform(np.log(low), np.log(high)))

    family, n, noise = (
        rng.choice(["gaussian", "gaussian", "lognormal", "poisson"]),
        int(u(15, 150)),
        u(0.02, 0.3),
    )
    X, Y = u(1e-3, 1e5), u(10, 500) if family == "poisson" else u(1e-4, 1e6)
    truth, x = np.array(CATALOGUE_CASES[name](X, Y, u)), X * rng.uniform(0.02, 1, n)
    mean = _function(CATALOGUE[name].mean, list(CATALOGUE[name].meanings))
    expected, errors = mean(x, *truth), noise * rng.normal(size=n)
    y = {
        "gaussian": expected + expected.mean() * errors,
        "lognormal": expected * np.exp(errors),
        "poisson": rng.poisson(np.minimum(expected, 1e9)),
    }[family]
    return Case({"formula": "y ~ x", "curve": name}, str(family), mean, truth, x, y)


def simulate_hard(name, rng):
    formula, values, low, high, n, noise = HARD_CASES[name]
    mean, truth, x = (
        _function(formula, list(values)),
        np.array(list(values.values())),
        np.linspace(low, high, n),
    )
    expected = mean(x, *truth)
    keys = {"formula": f"y ~ {formula}", "parameters": list(values)}
    return Case(keys, "gaussian", mean, truth, x, expected + noise * expected.std() * rng.normal(size=n))
