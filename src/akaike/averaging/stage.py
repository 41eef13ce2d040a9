"""The averaging stage. Each result is computed on first use."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.averaging import curves
from akaike.averaging.coefficients import averaged_coefficients, own_coefficients
from akaike.averaging.contrasts import compared
from akaike.averaging.ensemble import Ensemble, Members, alone, gather
from akaike.averaging.predictions import predict
from akaike.averaging.records import (
    Averages,
    Coefficient,
    Curve,
    Effect,
    Influence,
    Mean,
    ModelCoefficient,
    Predictions,
)
from akaike.averaging.standardised import Standardiser
from akaike.averaging.subject import Subject, subjects
from akaike.boundary.candidates import Candidates
from akaike.boundary.estimates import Estimable
from akaike.boundary.fits import Fits
from akaike.boundary.model import Diagnosable, FittedModel
from akaike.boundary.needs import lack
from akaike.boundary.predictors import Predictor
from akaike.boundary.quantities import Predictive
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.formula.hierarchy import isolates_interaction
from akaike.frame.records import Frame
from akaike.frame.table import Table
from akaike.parallel import in_parallel, numerics
from akaike.ranking.rank import global_model
from akaike.ranking.records import Ranking

MOST_DESCRIBED = 500  # the models that a report's ranking shows
WORTH_THREADS = 1 << 15  # models times rows

Result = TypeVar("Result")
Question = tuple[Subject, Sequence[Predictor]]


class Averaging:
    def __init__(
        self,
        candidates: Candidates,
        fits: Fits,
        ranking: Ranking,
        settings: Settings,
        frame: Frame,
        threads: int = 1,
    ) -> None:
        self._candidates, self._fits, self._ranking = candidates, fits, ranking
        self._settings, self._frame, self._threads = settings, frame, threads
        self._standardiser = Standardiser(settings.standardise)
        self._why_no_estimates = lack(candidates.spaces, Estimable)
        self._why_no_predictions = lack(candidates.spaces, Predictive)

    @cached_property
    def averages(self) -> Averages:
        settings, response, new = self._settings, self._candidates.response, self._frame.new
        return Averages(
            response=response.name,
            is_proportion=response.is_proportion,
            success=response.success,
            confidence=settings.confidence,
            average_over=settings.average_over,
            averaged_models=self._ranking.ranked if self._why_no_estimates else self._ensemble.count,
            standardise=settings.standardise,
            coefficients=self.coefficients,
            models=self.models,
            r2=self.r2,
            influences=tuple(
                Influence(
                    str(term),
                    subject.outcome,
                    columns,
                    len(columns) > 1 and isolates_interaction(term, subject.terms),
                )
                for subject in self._subjects
                for term, columns in subject.terms.items()
            ),
            effects=self.effects,
            means=self.means,
            contrasts=self.contrasts,
            curves=self.curves,
            predicted=self.predicted,
            predicts_new_rows=new is not None,
            rows=self.rows,
        )

    @cached_property
    @numerics()
    def coefficients(self) -> tuple[Coefficient, ...]:
        if self._why_no_estimates:
            return ()
        return averaged_coefficients(
            self._candidates, self._ranking, self._ensemble, self._standardiser, self._settings.confidence
        )

    @cached_property
    def models(self) -> tuple[ModelCoefficient, ...]:
        return self.coefficients_of(self._described)

    @numerics()
    def coefficients_of(self, index: Ints) -> tuple[ModelCoefficient, ...]:
        """Of these candidates."""
        found = []
        for at, space, included, fits in self._batches(index):
            estimates = space.estimates(included, fits, self._ranking.quasi_c_hat)
            members = Members(space, estimates, np.ones(len(at)), np.zeros(len(at)))
            names = self._candidates.names(index[at])
            found += own_coefficients(members, names, self._standardiser, self._settings.confidence)
        return tuple(found)

    @cached_property
    @numerics()
    def r2(self) -> Floats:
        """Of the leading models."""
        found = np.full(len(self._described), np.nan)
        for at, space, included, fits in self._batches(self._described):
            found[at] = space.explained(included, fits)
        return found

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        return tuple(e for _, effects in self._of_predictors for e in effects if e.start == effects[0].start)

    @cached_property
    def means(self) -> tuple[Mean, ...]:
        return tuple(mean for means, _ in self._of_predictors + self._of_interactions for mean in means)

    @cached_property
    def contrasts(self) -> tuple[Effect, ...]:
        return tuple(e for _, effects in self._of_predictors + self._of_interactions for e in effects)

    @cached_property
    @numerics()
    def curves(self) -> tuple[Curve, ...]:
        subjects = map(curves.for_drawing, self._subjects)
        questions = [
            (subject, drawn)
            for subject in subjects
            for drawn in curves.to_draw(subject, self._ranking.importance)
        ]
        answers = self._answer(lambda *question: list(curves.curves_of(*question)), questions)
        return tuple(curve for found in answers for curve in found)

    @cached_property
    def predicted(self) -> tuple[Predictions, ...]:
        """For the `predict` rows, or else for the rows that were fitted."""
        if self._frame.new is not None:
            return self.predict(self._frame.new)
        if self._why_no_predictions:
            return ()
        with numerics():
            return predict(self._ensemble, self._frame.table, self._settings.confidence, self._threads)

    @numerics()
    def predict(self, table: Table, index: int | None = None) -> tuple[Predictions, ...]:
        """Averaged, or by one candidate."""
        reason = self._why_no_predictions
        if not reason:
            ensemble = self._ensemble if index is None else alone(self.model(index), self._ranking)
            if found := predict(ensemble, table, self._settings.confidence, self._threads):
                return found
        reason = reason or "these models give only ratios"
        raise AkaikeError(f"Nothing can be predicted, since {reason}. Remove `predict`.")

    @cached_property
    def rows(self) -> dict[str, Floats]:
        return residuals(self.model(int(self._described[0])))

    def model(self, index: int) -> FittedModel:
        return self._candidates.model(self._fits, index)

    @cached_property
    def _described(self) -> Ints:
        return self._ranking.selection.index[: min(self._ranking.ranked, MOST_DESCRIBED)]

    def _batches(self, index: Ints) -> Iterator[tuple[Ints, Estimable, Bools, Fits]]:
        for at, space, included in self._candidates.batches(index):
            if isinstance(space, Estimable):
                yield at, space, included, self._fits.take(index[at])

    @cached_property
    @numerics()
    def _ensemble(self) -> Ensemble:
        return gather(self._candidates, self._fits, self._ranking, self._settings.average_over, self._threads)

    @cached_property
    @numerics()
    def _subjects(self) -> list[Subject]:
        if self._why_no_predictions:
            return []
        whole = alone(global_model(self._candidates, self._ranking), self._ranking)
        return list(subjects(self._candidates, self._ensemble, whole, self._settings.confidence))

    @cached_property
    def _of_predictors(self) -> list[tuple[list[Mean], list[Effect]]]:
        return self._answer(compared, [(s, [p]) for s in self._subjects for p in s.predictors.values()])

    @cached_property
    def _of_interactions(self) -> list[tuple[list[Mean], list[Effect]]]:
        return self._answer(compared, [(s, crossed) for s in self._subjects for crossed in s.interactions])

    @numerics()
    def _answer(self, work: Callable[..., Result], questions: Sequence[Question]) -> list[Result]:
        is_large = bool(questions) and len(self._ensemble) * len(self._frame.table) > WORTH_THREADS
        return list(
            in_parallel(lambda question: work(*question), questions, self._threads if is_large else 1)
        )


@numerics()
def residuals(model: FittedModel) -> dict[str, Floats]:
    """For each row of the table, or none."""
    if not isinstance(model, Diagnosable) or model.fitted.shape[1] != len(model.space.table):
        return model.by_row()
    fitted, observed = model.fitted[0], model.space.response.observed
    return {
        "fitted": fitted,
        "residual": observed - fitted,
        "pearson_residual": model.pearson[0],
    } | model.by_row()
