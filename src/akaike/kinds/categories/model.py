"""One fitted model of categories, as later stages see it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from akaike.boundary.model import Simulable
from akaike.boundary.scores import HasScores
from akaike.checks.clusters import cluster_count
from akaike.checks.records import Check, KindSection
from akaike.checks.subject import SelfChecking, Subject
from akaike.errors import listed
from akaike.kinds.categories.base import CategorySpace

FEWEST_ROWS = 5  # in a category
FEWEST_EACH = 3  # rows of a category, for each coefficient that rests on it


@dataclass(frozen=True)
class Facts:
    families: tuple[str, ...]  # among the candidates, the best one's first
    levels: tuple[str, ...]
    counts: tuple[int, ...]


class FittedCategories(HasScores, Simulable, SelfChecking):
    space: CategorySpace
    link = "logit"

    def own_checks(self, subject: Subject) -> Iterator[Check]:
        yield from ()

    def fit_measures(self) -> dict[str, float]:
        return {"Nagelkerke R²": float(self.space.explained_by(self.fit.loglik)[0])}

    def review(self, subject: Subject, row: int) -> Iterator[Check | KindSection]:
        space, specs = self.space, [s for s in subject.candidates.specs if s.kind == self.spec.kind]
        yield self._rare_categories(subject)
        yield from self.own_checks(subject)
        yield from cluster_count(space)
        families = tuple(dict.fromkeys([self.spec.family, *(spec.family for spec in specs)]))
        facts = Facts(families, space.categories.levels, tuple(space.counts.tolist()))
        yield KindSection("categories", "", facts)

    def _rare_categories(self, subject: Subject) -> Check:
        space, levels = self.space, self.space.categories.levels
        name, counts = space.response.name, space.counts
        each = 1 if self.spec.family == "ordinal" else float(self.fit.k[0]) / (len(levels) - 1)
        rare = np.flatnonzero(counts < max(FEWEST_ROWS, FEWEST_EACH * each))
        given = next((own for key, own in subject.settings.levels.items() if key.lower() == name.lower()), ())
        known = {level.lower() for level in levels}
        worries = []
        if empty := [f"'{level}'" for level in given if str(level).lower() not in known]:
            worries.append(f"No row used is {listed(empty)}, which the models therefore leave out.")
        if rare.size:
            found = listed(f"'{levels[j]}' ({counts[j]})" for j in rare)
            worries.append(
                f"There are few rows of {found}, so those chances are poorly estimated. Consider merging "
                "a rare category with one like it."
            )
        facts = (
            f"{name} has {len(levels)} categories, and the rarest has {counts.min():,} of {space.n:,} rows."
        )
        return Check(
            "categories", "note" if worries else "pass", int(counts.min()), " ".join([facts, *worries])
        )
