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
    fitted = call("coxph" if formula.times else "clogit", data.formula(formula, response, strata), data="d")
    calls = (fitted, "again(iter.max = 200)") if model.is_at_boundary else (fitted,)
    notes = ("cluster() is left out, since it does not change the likelihood.",) * bool(formula.clusters)
    loglik = "" if formula.terms else "fit$loglik[1]"  # logLik() is NA for clogit's null model
    return Refit(calls, ("survival",), loglik, notes)
