"""The averaging stage. Each result is computed on first use."""

from functools import cached_property

from akaike.averaging.coefficients import averaged_coefficients
from akaike.averaging.curves import averaged_curves
from akaike.averaging.effects import averaged_effects
from akaike.averaging.ensemble import Ensemble, alone, gather
from akaike.averaging.predictions import predict
from akaike.averaging.records import Averages, Band, Coefficient, Effect
from akaike.boundary.candidates import Candidates
from akaike.boundary.estimates import Estimable
from akaike.boundary.fits import Fits
from akaike.boundary.needs import lack
from akaike.boundary.quantities import Predictive
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.frame.records import Frame
from akaike.frame.table import Table
from akaike.parallel import numerics
from akaike.ranking.rank import global_model
from akaike.ranking.records import Ranking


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
        self.settled, self.fits, self.ranking = candidates, fits, ranking
        self.settings, self.frame, self.threads = settings, frame, threads

    @cached_property
    @numerics()
    def coefficients(self) -> tuple[Coefficient, ...]:
        if lack(self.settled.spaces, Estimable):
            return ()
        return averaged_coefficients(self.settled, self.ranking, self._ensemble)

    @cached_property
    @numerics()
    def effects(self) -> tuple[Effect, ...]:
        if lack(self.settled.spaces, Predictive):
            return ()
        return averaged_effects(self.settled, self._ensemble, self._global_ensemble, self.threads)

    @numerics()
    def predict(self, table: Table) -> Band:
        if reason := lack(self.settled.spaces, Predictive):
            raise AkaikeError(f"Nothing can be predicted, since {reason}. Remove `predict`.")
        return predict(self._ensemble, table, self.threads)[0]

    @cached_property
    @numerics()
    def averages(self) -> Averages:
        candidates, new = self.settled, self.frame.new
        predicts = not lack(candidates.spaces, Predictive)
        return Averages(
            response=candidates.response.name,
            is_proportion=candidates.response.is_proportion,
            success=candidates.response.success,
            coefficients=self.coefficients,
            effects=self.effects,
            predictions=self.predict(self.frame.table if new is None else new) if predicts or new else None,
            predicts_new_rows=new is not None,
            curves=averaged_curves(
                candidates, self.ranking, self._ensemble, self._global_ensemble, self.threads
            )
            if predicts
            else (),
        )

    @cached_property
    def _ensemble(self) -> Ensemble:
        return gather(self.settled, self.fits, self.ranking, self.threads)

    @cached_property
    def _global_ensemble(self) -> Ensemble:
        return alone(global_model(self.settled, self.ranking), self.ranking)
