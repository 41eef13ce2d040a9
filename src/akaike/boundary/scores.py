"""What a model without one residual a row can offer to the search for dependence."""

from abc import ABC, abstractmethod

from akaike.arrays import Floats, Ints
from akaike.boundary.model import FittedModel
from akaike.boundary.needs import Capability


class HasScores(FittedModel, Capability, ABC):
    absence = "these models have no scores"

    @abstractmethod
    def unit_scores(self) -> tuple[Floats, Ints]:
        """Each independent unit's share of the gradient, as units by parameters, and each row's unit."""
