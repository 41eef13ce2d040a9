"""A family's response and density in R, for any kind of model that takes the usual families."""

from dataclasses import dataclass

from akaike.formula.structure import Expression
from akaike.outputs.r_script.records import Leader

# Of y, with the mean `mu` and glmmTMB's dispersion, `phi`. A normal family's `sd` is phi over its weight.
_DENSITIES = {
    "gaussian": "dnorm({y}, mu, {sd}, log = TRUE)",
    "lognormal": "dlnorm({y}, log(mu), {sd}, log = TRUE)",
    "gamma": "dgamma({y}, phi, phi / mu, log = TRUE)",
    "poisson": "dpois({y}, mu, log = TRUE)",
    "negbin": "dnbinom({y}, phi, mu = mu, log = TRUE)",
    "negbin1": "dnbinom({y}, mu / phi, mu = mu, log = TRUE)",
    "binomial": "dbinom({y}, {y} + {failures}, mu, log = TRUE)",
    "betabinomial": "lchoose({y} + {failures}, {y}) + lbeta({y} + mu * phi, {failures} + (1 - mu) * phi) - "
    "lbeta(mu * phi, (1 - mu) * phi)",
    "beta": "dbeta({y}, mu * phi, (1 - mu) * phi, log = TRUE)",
}


@dataclass(frozen=True)
class Observed:
    """R expressions in the columns of `d`. One that does not apply is empty."""

    y: str
    failures: str
    precisions: str
    multipliers: str

    @property
    def response(self) -> str:
        return f"cbind({self.y}, {self.failures})" if self.failures else self.y

    def log_density(self, family: str, y: str = "") -> str:
        """Of each row, before any multiplier. Empty where base R has no such density."""
        whole, y = family.removeprefix("truncated_"), y or self.y
        if whole not in _DENSITIES:
            return ""
        if whole != family:
            return f"{self.log_density(whole, y)} - log(-expm1({self.log_density(whole, '0')}))"
        sd = f"phi / sqrt({self.precisions})" if self.precisions else "phi"
        return _DENSITIES[family].format(y=y, failures=self.failures or f"(1 - {y})", sd=sd)

    def weighted(self, density: str) -> str:
        return f"{self.multipliers} * ({density})" if self.multipliers else density


def observed(model: Leader, weights: Expression | None) -> Observed:
    data, formula, response = model.data, model.spec.formula, model.space.response
    assert formula.response is not None
    y, given = data.outcome(formula.response, response.success), data.variable(weights) if weights else ""
    failures = ""
    if formula.failures:
        y, failures = map(data.numbers, formula.outcomes)
    elif response.trials is not None:  # a proportion, whose weights are its trials
        y, failures = f"round({y} * {given})", f"round({given}) - round({y} * {given})"
    precisions, multipliers = (given * (w is not None) for w in (response.precisions, response.multipliers))
    return Observed(y, failures, precisions, multipliers)
