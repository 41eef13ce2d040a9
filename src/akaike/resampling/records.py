"""What the resampling analyses hand on."""

from dataclasses import dataclass
from typing import Literal

from akaike.arrays import Floats, Ints


@dataclass(frozen=True)
class Effort:
    """How one analysis ran, or why it did not."""

    method: Literal["exact", "quadratic", "too slow", "switched off", "not applicable"]
    replicates: int = 0  # when too slow, the `resamples` setting that runs it
    seconds: float = 0.0  # its cost on one core, estimated from the size of the job
    reason: str = ""  # when not applicable, a clause such as "named sets are unbalanced"


@dataclass(frozen=True)
class NoiseBaseline:
    term: str
    median: float
    upper: float  # the 95th percentile
    supported: bool
    with_its_smooth: bool = False  # a line that passes only when the weight of its smooth is added


@dataclass(frozen=True)
class SampleSizes:
    """Weights of the leading models on subsamples: a row for each size, a column for each model."""

    sizes: Ints  # the last is the whole sample
    models: tuple[str, ...]
    weight: Floats  # the mean over subsamples
    lower: Floats  # the 10th percentile
    upper: Floats  # the 90th percentile


@dataclass(frozen=True)
class PredictiveScore:
    strategy: str  # average, best, global or null
    rmse: float  # on held-out rows, on the response scale
    excess: float  # its mean squared error over that of the average, minus 1
    excess_se: float


@dataclass(frozen=True)
class LeftOut:
    """The selection without one level of a grouping, such as a site or a year."""

    column: str
    level: str
    best: str
    chosen_weight: float  # the weight here of the model that the main ranking put first
    same_best: bool


@dataclass(frozen=True)
class Resampling:
    seed: int
    efforts: dict[str, Effort]  # baseline, stability, sample_size, cross_validation and leave_out
    grouped_by: str  # the grouping that is resampled whole, or ""
    baselines: tuple[NoiseBaseline, ...] = ()
    selected_share: Floats | None = None  # in the order of `Ranking.selection`
    sample_sizes: SampleSizes | None = None
    folds: int = 0
    predictive: tuple[PredictiveScore, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
