"""Partial likelihoods in R, by survival's coxph and clogit."""

from akaike.formula.structure import Term
from akaike.outputs.r_script.records import Leader, Refit
from akaike.outputs.r_script.syntax import call


def refit(model: Leader) -> Refit:
    data, formula = model.data, model.spec.formula
    response = data.outcome(formula.outcomes[0], model.space.response.success)
    if formula.times:
        response = call("Surv", *map(data.numbers, formula.times), response)
    strata = [call("strata", *data.groups(Term(formula.strata)))] if formula.strata else []
    text = data.formula(formula, response, strata)
    # With one case a stratum, Efron's method is exact. Unlike the default, it also fits the null model.
    fitted = (
        call("coxph", text, data="d") if formula.times else call("clogit", text, data="d", method='"efron"')
    )
    calls = (fitted, "again(iter.max = 200)") if model.is_at_boundary else (fitted,)
    notes = ("cluster() is left out, since it does not change the likelihood.",) * bool(formula.clusters)
    return Refit(calls, ("survival",), notes=notes)
