"""What R calls the things that a config sets."""

import re

from akaike.config.problems import shown
from akaike.errors import AkaikeError

_FAMILIES = {
    **dict.fromkeys(
        ("nbinom2", "nb", "negative.binomial", "negative_binomial", "negative binomial"), "negbin"
    ),
    **dict.fromkeys(("beta_family", "betar"), "beta"),
    **dict.fromkeys(("clm", "clmm", "polr", "cumulative"), "ordinal"),
    "multinom": "multinomial",
    "clogit": "conditional",
    "coxph": "cox",
    "nbinom1": "negbin1",
    "truncated_nbinom2": "truncated_negbin",
    "truncated_nbinom1": "truncated_negbin1",
    "tw": "tweedie",
    "normal": "gaussian",
}
_QUASI = {"quasipoisson": "poisson", "quasibinomial": "binomial"}
_CALL = re.compile(r"""([\w.]+) *\( *(?:(?:link *= *)?(["']?)(\w+)\2)? *\)""")

# R's argument names, and other likely guesses, each with the line to write.
ADVICE = {
    "ziformula": "Write zero_inflation: ~ 1, with the formula of the zero part.",
    "dispformula": "Write dispersion: ~ habitat, with the formula of the dispersion.",
    "subset": (
        "To choose rows, write filter: year >= 2010. To keep terms apart, as dredge's subset does, write "
        "exclusive: [[a, b]]."
    ),
    "random": "Put random effects in the formula, as in y ~ x + (1 | site).",
    "fixed": "For terms in every model, write keep: [a, b]. A formula goes under `all_subsets` or `models`.",
    **dict.fromkeys(("m.lim", "m.max"), "Write max_terms: 3, with the most terms that a model may have."),
    "rank": "Write criterion: AICc, or another.",
    "chat": "Write c_hat: 1.8, with criterion: QAICc.",
    "delta": "To average over the best models only, write average_over: {delta: 2}.",
    "level": "For the intervals, write confidence: 0.9. For a factor's order, write `levels`.",
    "offset": "Put it in the formula, as in count ~ x + offset(log(effort)).",
    "newdata": "Write predict: new.csv.",
    "na.strings": "Write missing: [NA, -999].",
    "na.action": "Remove it: all the models use the same complete rows.",
    "reml": "Remove it: models are compared by maximum likelihood.",
    **dict.fromkeys(("global.model", "formula"), "Give it as `all_subsets`, or under a name in `models`."),
    **dict.fromkeys(("merge", "left_join"), "Write join: sites.csv."),
    "mutate": "Write derive: {density: count / area}.",
    "pivot_longer": "Write gather: {columns: [wren, robin], names: species, values: count}.",
}


def family_and_link(typed: str) -> tuple[str, str | None]:
    """Also from a call, such as `poisson(link = "log")`."""
    call = _CALL.fullmatch(typed)
    name, link = (call[1], call[3]) if call else (typed, None)
    if name in _QUASI:
        raise AkaikeError(
            f"cannot be {name}, which has no likelihood. Write family: {_QUASI[name]} and criterion: QAICc."
        )
    if "(" in name:
        raise AkaikeError(
            f'cannot be {shown(typed)}. It takes a name and perhaps a link, as in binomial(link = "probit"). '
            "Any other parameter is estimated."
        )
    return _FAMILIES.get(name, name), link
