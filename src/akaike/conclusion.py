"""What may be claimed: the one rule that the tables, the verdict and the index all follow."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from akaike.averaging.records import Averages
from akaike.checks.records import Checks
from akaike.formula.hierarchy import curves
from akaike.ranking.likelihood_ratios import SIGNIFICANT
from akaike.ranking.records import Ranking
from akaike.repairs.records import Search
from akaike.resampling.records import NoiseBaseline, Resampling


@dataclass(frozen=True)
class Support:
    term: str
    is_supported: bool
    baseline: NoiseBaseline | None  # where there is one, it decides
    p_value: float  # of dropping the term from the global model, which decides otherwise
    test: str  # "F" or "chi-square"


@dataclass(frozen=True)
class Repaired:
    """The whole selection again, under the adopted repairs."""

    ranking: Ranking
    checks: Checks
    averages: Averages
    resampling: Resampling


@dataclass(frozen=True)
class Repairs:
    search: Search
    repaired: Repaired | None = None  # where there is one, the verdict rests on it
    is_on: bool = True  # False under `repairs: false`

    @property
    def bars_support(self) -> bool:
        """Dependence that no model could allow for leaves no term's evidence to be trusted."""
        return self.is_on and bool(self.search.unrepaired)


def term_support(
    ranking: Ranking, resampling: Resampling | None, barred: Collection[str] = ()
) -> dict[str, Support]:
    """By term, the heaviest first. A term that can be judged in neither way, or is barred, is absent."""
    baselines = {baseline.term: baseline for baseline in resampling.baselines} if resampling else {}
    found = {}
    for term in ranking.importance:
        baseline = baselines.get(term.term)
        if term.models and term.term not in barred and (baseline or math.isfinite(term.p_value)):
            is_supported = baseline.supported if baseline else term.p_value < SIGNIFICANT
            found[term.term] = Support(term.term, is_supported, baseline, term.p_value, term.test)
    return found


def support_after_repairs(
    written: Ranking, repaired: Ranking, resampling: Resampling | None, barred: Collection[str]
) -> dict[str, bool]:
    """For the terms as written. A line that a repair bent is supported if its curve is."""
    support = term_support(repaired, resampling, barred)
    known = {str(term): term for spec in written.settlement.specs for term in spec.terms}
    added = [term for spec in repaired.settlement.specs for term in spec.terms if str(term) not in known]
    found = {}
    for name in (term.term for term in written.importance):
        standing = [name, *(str(new) for new in added if name in known and curves(new, known[name]))]
        if judged := [support[one].is_supported for one in standing if one in support]:
            found[name] = any(judged)
    return found
