"""What a model without one residual a row can offer to the search for dependence."""

from abc import ABC, abstractmethod
from collections.abc import Collection

from akaike.arrays import Floats, Ints
from akaike.boundary.model import FittedModel
from akaike.boundary.needs import Capability
from akaike.formula.structure import Term


class HasScores(FittedModel, Capability, ABC):
    absence = "these models have no scores"

    @abstractmethod
    def unit_scores(self) -> tuple[Floats, Ints]:
        """Each independent unit's share of the gradient, as units by parameters, and each row's unit."""

    def robust_test(self, terms: Collection[Term]) -> tuple[float, float] | None:
        """Wald's F and its denominator's df, where clusters leave the likelihood ratio too large."""
        return None
