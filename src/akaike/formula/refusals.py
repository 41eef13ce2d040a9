"""Parts of a formula that only some kinds of model take."""

from akaike.errors import AkaikeError
from akaike.formula.hierarchy import is_smooth
from akaike.formula.structure import Formula


def refuse_smooths(formula: Formula, who: str) -> None:
    for term in filter(is_smooth, formula.terms):
        raise AkaikeError(
            f"{who} takes no smooths. For a curve in place of {term}, write poly({term.columns[0]}, 2)."
        )


def refuse_risk_sets(formula: Formula) -> None:
    if formula.times:
        raise AkaikeError("Surv() needs `family: cox`.")
    if formula.strata:
        raise AkaikeError("strata() needs `family: conditional`, or `family: cox` with Surv().")
    if formula.clusters:
        raise AkaikeError(
            "cluster() is for the families ordinal, multinomial, conditional and cox. Here, write a random "
            f"effect: (1 | {formula.clusters[0]})."
        )
