"""Rank-abundance models in R, by vegan."""

from akaike.outputs.r_script.records import Leader, Refit

_VEGAN = {
    "broken_stick": "rad.null",
    "preemption": "rad.preempt",
    "lognormal": "rad.lognormal",
    "zipf": "rad.zipf",
    "mandelbrot": "rad.zipfbrot",
}
_PROFILE = (
    "vegan's search for Mandelbrot's beta can stop early. Given beta the model is a GLM, so beta is then "
    "sought by itself, up to the Zipf model at one end and the geometric series at the other."
)


def refit(model: Leader) -> Refit:
    counts = f"d${model.data.variable(model.spec.formula.outcomes[0])}"
    fitted = f"{_VEGAN[model.spec.details]}({counts})"
    if model.spec.details != "mandelbrot":
        return Refit((fitted,), ("vegan",))
    return Refit((fitted, f"mandelbrot({counts})"), ("vegan",), notes=(_PROFILE,))
