"""What ranking hands on."""

import math
from dataclasses import dataclass

from akaike.arrays import Floats, Ints
from akaike.boundary.fits import Fits
from akaike.boundary.model import Dispersion
from akaike.fitting.records import Restarts
from akaike.fitting.settling import Settlement
from akaike.formula.spec import ModelSpec


@dataclass(frozen=True)
class Selection:
    """The listed models, best first and unranked last. An unranked model has NaN from `score` on."""

    index: Ints  # position among the candidates
    model: list[str]  # the user's name, or in all subsets the same text as `terms`
    terms: list[str]
    family: list[str]  # such as "negbin", "binomial (probit)" or "zero-inflated poisson"
    k: Floats
    loglik: Floats
    score: Floats
    delta: Floats
    weight: Floats
    cumulative_weight: Floats
    evidence_ratio: Floats  # the best model's weight over this one's; may be infinite
    support: list[str]  # substantial, grey zone, considerably less, little, implausible, or ""
    status: list[str]  # "ok", or the troubles in words
    simpler: Ints  # for a model with an uninformative term, the row of the simpler model; else -1


@dataclass(frozen=True)
class TermWeight:
    term: str
    summed_weight: float
    models: int  # ranked models that hold it
    kept: bool  # it is in every candidate
    p_value: float = math.nan  # of dropping it from the global model; NaN where that has no meaning
    test: str = ""  # "F" or "chi-square"


@dataclass(frozen=True)
class Lead:
    """The best named model against another, once that one is given the winner's structure."""

    row: int  # of the other model
    differences: tuple[str, ...]  # such as "family", "random effects" and "correlation"
    delta: float  # what is left of the lead; NaN if the other could not be refitted
    p_value: float  # of the winner's further terms together, where the other is then nested in it
    groups: int = 0  # where those terms were measured once a group, how many there are
    honest_delta: float = math.nan  # then, the lead in AIC that would give that p-value with many groups


@dataclass(frozen=True)
class LikelihoodRatio:
    simpler: str
    fuller: str
    statistic: float  # twice the gain in log-likelihood
    df: int
    test: str  # "F" or "chi-square"
    test_statistic: float
    p_value: float


@dataclass(frozen=True)
class Alternative:
    """The ranking under another criterion or another c-hat."""

    criterion: str
    c_hat: float
    best: str
    best_weight: float
    chosen_weight: float  # the weight here of the model that the main ranking put first
    same_best: bool


@dataclass(frozen=True)
class Ranking:
    criterion: str
    automatic: bool  # `auto` chose the criterion
    is_all_subsets: bool
    n: int  # 0 if it is not known
    unit: str  # what `n` counts: "row", "site", "event"...
    first_part: str  # what the main formula describes: "mean", "occupancy"...
    candidates: int
    ranked: int
    unconverged: int
    c_hat: float  # what the likelihoods were divided by: 1 unless the criterion is QAIC or QAICc
    dispersion: Dispersion | None  # only where a quasi criterion could apply
    confidence_set: int  # how many models the 95% set holds
    settlement: Settlement
    restarts: Restarts
    global_spec: ModelSpec
    global_fit: Fits
    duplicates: tuple[tuple[str, str], ...]  # a model left out, and the one that it repeats
    selection: Selection
    importance: tuple[TermWeight, ...]  # heaviest first
    tests: tuple[LikelihoodRatio, ...]
    leads: tuple[Lead, ...]
    other_criteria: tuple[Alternative, ...]
    other_c_hats: tuple[Alternative, ...]  # empty where c-hat has no meaning

    @property
    def global_model(self) -> str:
        return str(self.global_spec)

    @property
    def is_quasi(self) -> bool:
        return self.criterion.startswith("Q")

    @property
    def quasi_c_hat(self) -> float | None:
        """c-hat under a quasi criterion, where even 1 calls for t intervals; otherwise None."""
        return self.c_hat if self.is_quasi else None
