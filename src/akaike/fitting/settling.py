"""What the defaults decide from the global model, before the set is fitted: its family, and its integral."""

from dataclasses import dataclass, replace

from akaike.boundary.candidates import Candidates
from akaike.boundary.model import Dispersion, FittedModel
from akaike.boundary.space import fit_spec
from akaike.fitting.global_model import global_before_fitting
from akaike.formula.spec import ModelSpec

OVERDISPERSED_P = 0.05


@dataclass(frozen=True)
class Widening:
    """The counts were overdispersed, so `criterion: auto` changed the family."""

    written: str
    family: str
    dispersion: Dispersion  # of the global model as written


@dataclass(frozen=True)
class Settlement:
    specs: tuple[ModelSpec, ...]
    widening: Widening | None = None


def settle(candidates: Candidates, criterion: str, seed: int) -> Settlement:
    specs, spaces, widening = candidates.specs, candidates.spaces, None
    wider = spaces[0].wider_families
    may_widen = criterion == "auto" and wider and all(space.wider_families == wider for space in spaces)
    if not may_widen and not any(space.has_open_settings for space in spaces):
        return Settlement(specs)
    whole = global_before_fitting(candidates)
    if whole is None:
        return Settlement(specs)
    dispersion = whole.dispersion(seed) if may_widen else None
    if dispersion and dispersion.p_value < OVERDISPERSED_P and (better := _widened(whole, wider)):
        widening, whole = Widening(whole.spec.family, better.spec.family, dispersion), better
        specs = tuple(replace(spec, family=widening.family) for spec in specs)
    options = whole.settled_options() if whole.space.has_open_settings else {}
    own = tuple(replace(s, options=s.options | options) if s.kind == whole.spec.kind else s for s in specs)
    return Settlement(own, widening)


def _widened(whole: FittedModel, families: tuple[str, ...]) -> FittedModel | None:
    """The global model in whichever of these families has the highest likelihood."""
    models = filter(
        None, (fit_spec(replace(whole.spec, family=name), whole.space.table) for name in families)
    )
    return max(models, key=lambda model: model.fit.loglik[0], default=None)
