"""A curve in R, by nls or optim. Both need a start, so they get our estimates and try to improve on them."""

from akaike.families.registry import FAMILIES
from akaike.kinds.curves.definition import Curve
from akaike.kinds.regression.r_call import JACOBIAN
from akaike.outputs.r_script.data import code
from akaike.outputs.r_script.families import observed
from akaike.outputs.r_script.records import Leader, NoCounterpartError, Refit, start
from akaike.outputs.r_script.syntax import call, vector

_STARTS = "A curve needs starting values, so R starts from akaike's estimates and tries to improve on them."


def refit(model: Leader) -> Refit:
    spec, data = model.spec, model.data
    curve: Curve = spec.details
    seen = observed(model, curve.weights)
    if not (density := seen.log_density(spec.family)):
        raise NoCounterpartError("base R has no density for this family")
    inputs = dict(zip(curve.input_names, map(data.translated, curve.inputs), strict=True))
    names = {parameter: data.name(parameter, "parameter") for parameter in curve.parameters}
    mean = data.numbers(curve.mean, inputs | {parameter: code(name) for parameter, name in names.items()})
    starts, lines = [], []
    for parameter, name in names.items():
        if (part := spec.parts.get(parameter)) and (part.terms or not part.intercept):
            starts.append(f"{name} = {vector(model.starts(part, parameter))}")
            lines.append(f"{name} <- drop(model.matrix({data.formula(part)}, d) %*% {name})")
        else:
            value = model.starts(part, parameter)[0] if part else start(model.estimates[parameter])
            starts.append(f"{name} = {value}")
    arguments = ", ".join([*names.values(), *["phi"] * bool(FAMILIES[spec.family].shapes)])
    body = [*lines, f"mu <- with(d, {mean})", f"with(d, sum({seen.weighted(density)}))"]
    function = "\n  ".join([f"function({arguments}) {{", *body]) + "\n}"
    by_optim = call("maximise", call("list", *starts), function)
    # nls refuses a curve with a kink, a ridge or no data in it.
    is_smooth = not any(word in mean for word in ("pmin(", "pmax(", "ifelse(", "abs(", "<", ">"))
    if not FAMILIES[spec.family].is_normal or lines or not inputs or not is_smooth or model.is_at_boundary:
        return Refit((by_optim,), notes=(_STARTS,))
    is_logged = spec.family == "lognormal"
    formula = f"log({seen.y}) ~ log({mean})" if is_logged else f"{seen.y} ~ {mean}"
    control = "list(warnOnly = TRUE)"
    by_nls = call(
        "nls", formula, data="d", start=call("list", *starts), weights=seen.precisions, control=control
    )
    if is_logged:
        return Refit(
            (by_nls,), loglik=f"logLik(fit) - with(d, sum(log({seen.y})))", notes=(_STARTS, JACOBIAN)
        )
    return Refit((by_nls,), notes=(_STARTS,))
