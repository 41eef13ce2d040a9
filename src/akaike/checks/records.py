"""What the checks hand on."""

from dataclasses import dataclass, field
from typing import Any, Literal

from akaike.arrays import Floats
from akaike.boundary.model import Parameter, VarianceComponent
from akaike.repairs.records import Search


@dataclass(frozen=True)
class Check:
    check: str  # a short name, such as "dispersion"
    status: Literal["pass", "note", "fail"]
    value: float | None
    message: str  # whole sentences: the numbers, then the verdict and what to do
    config_line: str = ""  # the candidate worth trying, to paste into the config


@dataclass(frozen=True)
class KindSection:
    """What a kind of model adds to the report, through `templates/kinds/<kind>.html`."""

    kind: str
    title: str  # "" where it adds only sentences, and no section
    facts: Any  # the kind's own frozen record
    # Where the weights cannot be trusted, the kind's own verdict, which its macro `headline` words.
    outcome: Literal["", "clear", "open"] = ""
    barred: tuple[str, ...] = ()  # terms that must not be called supported; its `finding` says why


@dataclass(frozen=True)
class SmoothSummary:
    model: str
    term: str
    edf: float
    basis_size: int
    is_line: bool


@dataclass(frozen=True)
class ModelSummary:
    name: str
    formula: str
    family: str
    link: str
    parts: tuple[str, ...]  # beside the mean, such as "hurdle" or "detection"
    fit_measures: dict[str, float]  # such as "R²", "deviance explained" or "marginal R²"
    k_parts: dict[str, float]  # what k is made of, such as {"fixed effects": 3, "theta": 1}
    parameters: tuple[Parameter, ...]
    variance_components: tuple[VarianceComponent, ...]


@dataclass(frozen=True)
class ModelDispersion:
    model: str
    ratio: float
    theta: float | None


@dataclass(frozen=True)
class Residuals:
    """The best model's quantile residuals, uniform on 0 to 1 if it is right. Large data are thinned."""

    quantiles: Floats
    fitted: Floats
    predictors: dict[str, Floats]  # values, or for a factor the index into `levels`
    levels: dict[str, tuple[str, ...]]
    rows: int  # before thinning


@dataclass(frozen=True)
class Rootogram:
    counts: Floats  # the lowest count of each bar; bars are equally wide
    observed: Floats
    expected: Floats


@dataclass(frozen=True)
class InfluentialRow:
    place: str  # from `Table.locate`
    observed: float
    fitted: float
    distance: float  # Cook's


@dataclass(frozen=True)
class Checks:
    items: tuple[Check, ...]
    best: ModelSummary
    best_mixed: ModelSummary | None  # the leading mixed model, when the best model is not one
    dispersions: tuple[ModelDispersion, ...]  # each named count model, or the leading ones of all subsets
    smooths: tuple[SmoothSummary, ...]
    residuals: Residuals | None
    rootogram: Rootogram | None
    influential: tuple[InfluentialRow, ...]
    sections: tuple[KindSection, ...] = ()
    search: Search = field(default_factory=Search)  # for repairs

    @property
    def barred(self) -> set[str]:
        return {term for section in self.sections for term in section.barred}
