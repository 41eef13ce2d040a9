"""One rank-abundance model, as later stages see it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from akaike.arrays import Bools, Floats
from akaike.boundary.fits import Fits, Trouble, bare_fits
from akaike.boundary.model import Parameter
from akaike.boundary.space import ModelSpace
from akaike.checks.records import Check, KindSection
from akaike.checks.subject import SelfChecking, Subject
from akaike.design.response import Response
from akaike.design.subsets import Subsets
from akaike.errors import AkaikeError
from akaike.families.registry import FAMILIES
from akaike.formula.spec import ModelSpec
from akaike.frame.table import Table
from akaike.kinds.rank_abundance.laws import LAWS, Expectation
from akaike.parallel import pieces
from akaike.ranking.rank import criterion_of

FEWEST_SPECIES = 5
CLEAR_SHARE = 0.95
MOST_CELLS = 200_000  # resamples by species, under `auto` and in one batch
SMALLEST_BETA, LARGEST_BETA = 1e-4, 1e5


@dataclass(frozen=True)
class Fitted:
    name: str
    weight: float
    first: float  # the share of resamples in which it came first; NaN with none
    parameters: tuple[Parameter, ...]
    means: Floats


@dataclass(frozen=True)
class Facts:
    counts: Floats
    zeros: int
    resamples: int
    is_clear: bool
    models: tuple[Fitted, ...]  # in the order of the ranking


class Space(ModelSpace):
    terms = ()
    likelihood = "discrete"
    label = "poisson"
    unit = "species"
    quasi_obstacle = "of ranked abundances, which are not independent"
    can_drop_terms = False

    def __init__(self, spec: ModelSpec, table: Table, response: Response) -> None:
        self.spec, self.table, self.response, self.law = spec, table, response, LAWS[spec.details]

    @classmethod
    def lay_out(cls, spec: ModelSpec, table: Table, subsets: Subsets | None) -> Sequence[ModelSpace]:
        name = spec.formula.outcomes[0].text
        counts = table.columns[name].values
        assert counts is not None
        if (outside := FAMILIES["poisson"].outside(counts)).any():
            raise AkaikeError(
                f"{table.locate(outside)}: {name} has values such as {counts[outside][0]:g}, and "
                "rank-abundance models need whole numbers of individuals, not cover or biomass."
            )
        if (species := np.count_nonzero(counts)) < FEWEST_SPECIES:
            raise AkaikeError(
                f"{name} is above zero for {species} species, and rank-abundance models need at least "
                f"{FEWEST_SPECIES}. The table should have a row for each species."
            )
        response = Response(name, np.sort(counts)[::-1][:species])
        specs = (replace(spec, name=key, details=key, wording=law.wording) for key, law in LAWS.items())
        return [cls(own, table, response) for own in specs]

    @property
    def n(self) -> int:
        return len(self.response.y)

    @property
    def trouble_words(self) -> Mapping[Trouble, str]:
        return {
            Trouble.SHAPE_AT_LIMIT: "boundary: beta is zero, so it is the Zipf model",
            Trouble.RIDGE: "boundary: beta is infinite, so it is a geometric series",
        }

    @cached_property
    def expectation(self) -> Expectation:
        return self.law.fit(self.response.y[None])

    def fit(self, included: Bools, guide: Fits | None = None) -> Fits:
        y, beta = self.response.y, self.expectation.parameters.get("beta", np.ones(1))
        loglik = self.expectation.loglik(y[None]) - scipy.special.gammaln(y + 1).sum()
        troubles = [int(Trouble.SHAPE_AT_LIMIT), int(Trouble.RIDGE)]
        trouble = np.select([beta < SMALLEST_BETA, beta > LARGEST_BETA], troubles, 0)
        return bare_fits(loglik, np.array([float(self.law.k)]), trouble)

    def fit_seconds(self, share: float = 1) -> float:
        return 1e-3 + 1e-6 * self.n

    def model(self, included: Bools, fit: Fits) -> "Community":
        return Community(self, included, fit)


class Community(SelfChecking):
    space: Space

    def other_parameters(self) -> tuple[Parameter, ...]:
        """They have no standard errors, since those would take the ranks for independent."""
        values = self.space.expectation.parameters
        if self.fit.has(Trouble.RIDGE)[0]:
            return tuple(Parameter("", name, np.nan, np.nan, "infinite") for name in values)
        return tuple(Parameter("", name, float(value[0]), np.nan) for name, value in values.items())

    def review(self, subject: Subject, row: int) -> Iterator[Check | KindSection]:
        counts, selection, wanted = (
            self.space.response.y,
            subject.ranking.selection,
            subject.settings.resamples,
        )
        resamples = int(np.clip(MOST_CELLS // len(counts), 200, 1000)) if wanted is None else wanted
        shares, models = _shares_of_first_place(subject, counts, resamples), []
        for at in subject.ranked_rows:
            model = subject.model(at)
            assert isinstance(model, Community)
            support = float(selection.weight[at]), float(shares[at])
            means = np.exp(model.space.expectation.log_means[0])
            models.append(Fitted(selection.model[at], *support, model.other_parameters(), means))
        # With few resamples, a high share could be luck.
        is_clear = bool(shares[0] * resamples / (resamples + 2) >= CLEAR_SHARE)
        facts = Facts(counts, len(self.space.table) - len(counts), resamples, is_clear, tuple(models))
        yield KindSection("rank_abundance", "Abundance by rank", facts, "clear" if is_clear else "open")


def _shares_of_first_place(subject: Subject, counts: Floats, resamples: int) -> Floats:
    """Species are drawn with replacement and ranked afresh. In the order of the selection table."""
    rng, criterion = np.random.default_rng(subject.settings.seed), criterion_of(subject.ranking)
    laws = [LAWS[subject.ranking.selection.model[at]] for at in subject.ranked_rows]
    k, wins = np.array([[law.k] for law in laws], dtype=float), np.zeros(len(laws))
    for piece in pieces(resamples, max(MOST_CELLS // len(counts), 1)):
        drawn = -np.sort(-rng.choice(counts, (piece.stop - piece.start, len(counts))))
        scores = criterion.score(np.array([law.fit(drawn).loglik(drawn) for law in laws]), k, len(counts))
        wins += np.bincount(np.nanargmin(scores, axis=0), minlength=len(laws))
    return wins / (resamples or np.nan)
