"""What one model's k is made of, and its variances."""

import numpy as np

from akaike.boundary.model import VarianceComponent
from akaike.kinds.regression.estimation.rowwise import RowwiseFit
from akaike.kinds.regression.fitting.troubles import vanished


def k_parts(model: RowwiseFit) -> dict[str, float]:
    blueprint, active = model.blueprint, model.estimates.active[0]
    in_smooth = np.isin(blueprint.mean.term_of, list(blueprint.mean.splines))
    parts = {
        "fixed effects": float(np.sum(active[blueprint.slices.mean] & ~in_smooth)),
        "smooths (effective)": 0.0,
        "zero part": float(active[blueprint.slices.zero].sum()),
        "dispersion terms": float(active[blueprint.slices.dispersion].sum()),
        "random-effect (co)variances": float(active[blueprint.slices.random].sum()),
        **dict.fromkeys(blueprint.family.shapes, 1.0),
    }
    parts["smooths (effective)"] = float(model.fit.k[0]) - sum(parts.values())
    return parts


def variance_components(model: RowwiseFit) -> tuple[VarianceComponent, ...]:
    components = []
    for grouping, root in zip(
        model.blueprint.groupings, model.blueprint.covariance_factors(model.parameters), strict=True
    ):
        at_boundary, start = vanished(model.blueprint, model.parameters, root)[0], 0
        for design in grouping.designs:
            own = slice(start, start := start + len(design))
            half = design.transform @ (root[0, own, own] * ~at_boundary[own])
            covariance = half @ half.T
            sd = np.sqrt(covariance.diagonal())
            correlation = covariance / np.outer(sd, sd)
            components += [
                VarianceComponent(
                    str(grouping.group),
                    grouping.count,
                    name,
                    float(sd[j]),
                    tuple(correlation[j, :j].tolist()),
                    bool(at_boundary[own][j]),
                )
                for j, name in enumerate(grouping.effect_names[own])
            ]
    return tuple(components)
