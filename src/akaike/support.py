"""Which terms are supported: the one rule that the tables, the verdict and the index all follow."""

import math
from dataclasses import dataclass

from akaike.ranking.records import Ranking
from akaike.resampling.records import NoiseBaseline, Resampling

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Support:
    term: str
    is_supported: bool
    baseline: NoiseBaseline | None  # where there is one, it decides
    p_value: float  # of dropping the term from the global model, which decides otherwise
    test: str  # "F" or "chi-square"


def term_support(ranking: Ranking, resampling: Resampling | None) -> dict[str, Support]:
    """By term, the heaviest first. A term that can be judged in neither way is absent."""
    baselines = {baseline.term: baseline for baseline in resampling.baselines} if resampling else {}
    found = {}
    for term in ranking.importance:
        baseline = baselines.get(term.term)
        if term.models and (baseline or math.isfinite(term.p_value)):
            is_supported = baseline.supported if baseline else term.p_value < SIGNIFICANT
            found[term.term] = Support(term.term, is_supported, baseline, term.p_value, term.test)
    return found
