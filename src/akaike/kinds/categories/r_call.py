"""Categories in R, by ordinal's clm and clmm, and nnet's multinom."""

from akaike.frame import variables
from akaike.outputs.r_script.records import Leader, Refit
from akaike.outputs.r_script.syntax import call


def refit(model: Leader) -> Refit:
    data, formula = model.data, model.spec.formula
    written = formula.outcomes[0]
    response = data.variable(written)
    if not variables.is_factor(written, model.table):
        response = data.derived("category", f"with(d, factor({response}))")
    random = [f"(1 | {':'.join(data.groups(term.group))})" for term in formula.random]
    text = data.formula(formula, response, random)
    notes = ("cluster() changes no likelihood, so it is left out.",) * bool(formula.clusters)
    if model.spec.family == "multinomial":
        again = "again(maxit = 10000, reltol = 1e-14, MaxNWts = 100000)"
        return Refit(
            (call("multinom", text, data="d", trace="FALSE"), *model.rescaled(), again),
            ("nnet",),
            notes=notes,
        )
    return Refit(
        (call("clmm" if random else "clm", text, data="d"), *model.rescaled()), ("ordinal",), notes=notes
    )
