"""Fits one model with and without a remedy, so that nothing is adopted or advised on a guess."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from akaike.arrays import Ints
from akaike.boundary.candidates import COLD_START
from akaike.boundary.model import FittedModel
from akaike.boundary.space import lay_out_one
from akaike.config.settings import ModelSettings, Settings
from akaike.errors import AkaikeError
from akaike.formula.hierarchy import without_term
from akaike.formula.structure import Term
from akaike.frame.records import Frame
from akaike.ranking.criteria import Criterion
from akaike.ranking.likelihood_ratios import SIGNIFICANT, likelihood_ratio, with_terms
from akaike.ranking.records import Ranking
from akaike.repairs.remedies import Remedy
from akaike.repairs.rewriting import Rewriter, as_text

LONGEST_FIT = 120  # seconds, as estimated
FEWEST_ROWS_KEPT = 0.5


class Trial(NamedTuple):
    model: ModelSettings
    fitted: FittedModel
    rows: Ints  # of the frame


class Trials:
    def __init__(self, settings: Settings, frame: Frame, ranking: Ranking) -> None:
        self.settings, self.frame, self.ranking = settings, frame, ranking
        self._fitted: dict[str, Trial | None] = {}

    @cached_property
    def rewriter(self) -> Rewriter:
        return Rewriter(self.settings, self.frame)

    @cached_property
    def models(self) -> tuple[ModelSettings, ...]:
        """The candidates as they were fitted."""
        return tuple(map(as_text, self.settings.models, self.ranking.settlement.specs))

    @cached_property
    def whole(self) -> ModelSettings:
        """The global model."""
        spec, specs = self.ranking.global_spec, self.ranking.settlement.specs
        best = 0 if self.ranking.is_all_subsets else int(self.ranking.selection.index[0])
        return as_text(self.settings.models[specs.index(spec) if spec in specs else best], spec)

    def remedied(
        self, model: ModelSettings, remedies: Sequence[Remedy], is_global: bool = True
    ) -> ModelSettings:
        """Unless it `is_global`, the formula of all subsets keeps a line beside its smooth."""
        for remedy in remedies:
            spec = self.rewriter.parse(model)
            if remedy.edits_formula and spec.wording:
                raise AkaikeError("Its formula takes no further terms.")
            model = remedy.applied(model, spec, self.ranking.is_all_subsets and not is_global)
        return model

    def fit(
        self, model: ModelSettings, remedies: Sequence[Remedy] = (), like: Trial | None = None
    ) -> Trial | None:
        """On the rows that it has, and that `like` has too. None if it cannot be fitted."""
        try:
            model = self.remedied(model, remedies)
            specs = [self.rewriter.parse(one) for one in (model, *([like.model] if like else []))]
            table, rows = self.rewriter.table(specs)
            if (key := repr((replace(model, name=""), len(rows)))) in self._fitted:
                return self._fitted[key]
            self._fitted[key] = None
            if len(rows) < FEWEST_ROWS_KEPT * len(self.frame.table):
                return None
            space = lay_out_one(specs[0], table)
            if COLD_START * space.fit_seconds() > LONGEST_FIT:
                return None
            fitted = space.fit_model(space.every_term)
            if space.has_open_settings and fitted.fit.is_sound[0] and (options := fitted.settled_options()):
                space = lay_out_one(replace(space.spec, options=space.spec.options | options), table)
                fitted = space.fit_model(space.every_term)
        except (AkaikeError, np.linalg.LinAlgError):
            return None
        self._fitted[key] = Trial(model, fitted, rows) if fitted.fit.is_sound[0] else None
        return self._fitted[key]

    def gain(self, before: ModelSettings, after: Trial | None) -> float:
        """In the criterion, on the rows that both have. NaN if either cannot be fitted."""
        plain = after and self.fit(before, like=after)
        if not after or not plain or plain.fitted.space.likelihood != after.fitted.space.likelihood:
            return np.nan
        name, is_quasi = self.ranking.criterion, not after.fitted.space.quasi_obstacle
        criterion = Criterion(name, self.ranking.c_hat) if is_quasi else Criterion(name.removeprefix("Q"))
        old, new = (
            criterion.score(
                t.fitted.fit.loglik + t.fitted.likelihood_error(), t.fitted.fit.k, t.fitted.space.n
            )
            for t in (plain, after)
        )
        return float((old - new)[0])

    @cached_property
    def claims(self) -> set[str]:
        """The terms that seem real in the global model as written."""
        return {term.term for term in self.ranking.importance if term.p_value < SIGNIFICANT}

    def overturns_a_claim(self, trial: Trial, among: Sequence[Term] = ()) -> bool:
        fuller, criterion = trial.fitted, Criterion(self.ranking.criterion, self.ranking.c_hat)
        claimed = [
            term for term in among or fuller.terms if str(term) in self.claims and fuller.space.can_drop_terms
        ]
        simpler = filter(None, (with_terms(fuller, without_term(fuller.terms, term, ())) for term in claimed))
        return any(likelihood_ratio(one, fuller, criterion, None).p_value >= SIGNIFICANT for one in simpler)
