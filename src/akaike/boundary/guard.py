"""The same-response guard: likelihoods can be compared only if they describe the same thing."""

from collections.abc import Sequence

from akaike.boundary.space import ModelSpace
from akaike.errors import AkaikeError


def check_comparable(spaces: Sequence[ModelSpace]) -> None:
    """Rows need no check, because ingest chooses them once for the whole set."""
    first = spaces[0]
    problems = [problem for other in spaces[1:] if (problem := _difference(first, other))]
    if problems:
        raise AkaikeError(*problems)


def _difference(one: ModelSpace, other: ModelSpace) -> str:
    pair = f"The models '{one.spec.name}' and '{other.spec.name}' cannot be ranked together"
    if not one.response.matches(other.response):
        responses = [str(model.spec.formula).partition(" ~ ")[0] for model in (one, other)]
        way_out = "Give them the same response, or put them in separate datasets."
        if any("log" in response for response in responses):
            way_out = (
                "Leave the response as it is in both, and model its logarithm with `family: lognormal` or, "
                "if it has zeros, with `family: negbin` for counts or `family: tweedie` for amounts."
            )
        return f"{pair}: one has the response {responses[0]} and the other {responses[1]}. {way_out}"
    if not one.response.is_weighted_like(other.response):
        return (
            f"{pair}: `weights` multiplies their rows' log-likelihoods differently. Give them the same "
            "`weights`. For gaussian and lognormal, weights divide the variance instead, so rank those in a "
            "separate dataset."
        )
    if one.likelihood != other.likelihood and any("partial" in m.likelihood for m in (one, other)):
        return (
            f"{pair}: one likelihood is {one.likelihood}, and the other is {other.likelihood}. A partial "
            "likelihood can be compared only with one of the same family, times and strata(). Give every "
            "model the same, or put them in separate datasets."
        )
    if one.likelihood != other.likelihood:
        return (
            f"{pair}: the likelihood of {one.spec.family} is {one.likelihood}, and that of "
            f"{other.spec.family} is {other.likelihood}, so their values are on different scales. Compare "
            "counts among poisson, negbin and negbin1, and measurements among gaussian, lognormal and gamma, "
            "or put the models in separate datasets."
        )
    if one.n != other.n:
        return f"{pair}: n is {one.n:,} in one and {other.n:,} in the other. Fit them to the same data."
    return ""
