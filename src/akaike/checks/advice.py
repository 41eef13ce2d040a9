"""Config lines for a remedy that has been fitted and found better."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError, listed
from akaike.formula.hierarchy import are_alternatives
from akaike.repairs.config_lines import dataset_lines, model_line
from akaike.repairs.remedies import Remedy
from akaike.repairs.trials import Trials

WORTHWHILE_GAIN = 2

Advice = tuple[str, str]  # the words that introduce a line, and the line


@dataclass(frozen=True)
class Adviser:
    trials: Trials
    model: ModelSettings  # what the advice is about: a named model, or the global one of all subsets

    def best_of(self, remedies: Sequence[Remedy]) -> Advice | None:
        gains = [(self.gain(remedy), remedy) for remedy in remedies]
        gain, remedy = max(
            (one for one in gains if one[0] > WORTHWHILE_GAIN), key=lambda one: one[0], default=(0, None)
        )
        if remedy is None:
            return None
        reason = f"With {remedy}, the fit is better by {gain:.1f} {self._criterion(remedy)}."
        if self.trials.ranking.is_all_subsets:
            return self.for_all(remedy, reason)
        model = replace(self.trials.remedied(self.model, [remedy]), name=self._new_name(remedy))
        lead = f"{reason} {self._lead('Add this line under', remedy, ' ' + repr('models'))}"
        return lead, model_line(self.trials.rewriter, model)

    def gain(self, remedy: Remedy) -> float:
        return self.trials.gain(self.model, self.trials.fit(self.model, [remedy]))

    def for_all(self, remedy: Remedy, reason: str) -> Advice | None:
        """For every candidate at once. Nothing need have been fitted, if the guard forbids the comparison."""
        try:
            models = [self.trials.remedied(model, [remedy], is_global=False) for model in self.trials.models]
            return f"{reason} {self._lead('Try this setting', remedy)}", dataset_lines(
                self.trials.rewriter, models
            )
        except AkaikeError:
            return None

    def _criterion(self, remedy: Remedy) -> str:
        name = self.trials.ranking.criterion
        return name if remedy.edits_formula else name.removeprefix("Q")

    def _new_name(self, remedy: Remedy) -> str:
        name = f"{self.model.name}_{remedy.family or next(iter(remedy.keys), 'more')}"
        while any(model.name == name for model in self.trials.models):
            name += "_2"
        return name

    def _lead(self, words: str, remedy: Remedy, place: str = "") -> str:
        settings, constraints = self.trials.settings, self.trials.frame.constraints
        in_the_way = {
            "criterion": settings.criterion.startswith("Q") and not remedy.edits_formula,
            "c_hat": settings.c_hat and not remedy.edits_formula,
            "keep": constraints
            and any(are_alternatives(a, b) for a in remedy.terms for b in constraints.keep),
        }
        removed = [repr(key) for key, is_in_the_way in in_the_way.items() if is_in_the_way]
        return f"{words}{place}, and remove {listed(removed)}:" if removed else f"{words}{place}:"
