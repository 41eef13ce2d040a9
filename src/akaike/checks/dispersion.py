"""Whether counts vary as much as their family says."""

from collections.abc import Iterator
from typing import TypeGuard

import numpy as np

from akaike.boundary.model import Diagnosable, FittedModel
from akaike.checks.records import Check, ModelDispersion
from akaike.checks.subject import Subject, advised, p_text
from akaike.fitting.settling import OVERDISPERSED_P
from akaike.repairs.scatter import other_families, underdispersion_remedies

MOST_SUBSETS, MOST_NAMED = 5, 40
LARGEST_CORRECTABLE = 4
UNDERDISPERSED = 0.6
LEFT_OVER = 1.5  # a family with its own dispersion has heavy tails, so its ratio strays further by chance


def _has_dispersion(model: FittedModel) -> TypeGuard[Diagnosable]:
    return isinstance(model, Diagnosable) and (
        model.family.is_count or model.space.response.trials is not None
    )


def model_dispersions(subject: Subject) -> tuple[ModelDispersion, ...]:
    dispersions = []
    for row in subject.ranked_rows[: MOST_SUBSETS if subject.candidates.subsets else MOST_NAMED]:
        model = subject.model(row) if row else subject.best
        if _has_dispersion(model):
            theta = next((one.estimate for one in model.other_parameters() if one.name == "theta"), None)
            name = subject.ranking.selection.model[row]
            dispersions.append(ModelDispersion(name, model.dispersion(is_needed=False).ratio, theta))
    return tuple(dispersions)


def dispersion(subject: Subject, models: tuple[ModelDispersion, ...]) -> Iterator[Check]:
    ranking, best = subject.ranking, subject.best
    if not _has_dispersion(best):
        return
    found = ranking.dispersion or best.dispersion()
    ratio, whose = found.ratio, "global" if ranking.dispersion else "best"
    if np.isnan(ratio):
        yield Check(
            "dispersion", "note", None, f"The {whose} model leaves no residual df to judge dispersion by."
        )
        return
    theta = models[0].theta
    facts = f"The {whose} model's Pearson chi-square is {ratio:.2f} times its residual df"
    facts += f", with theta {theta:.2f}." if theta is not None and np.isfinite(theta) else "."
    if widening := ranking.settlement.widening:
        before = f"As {widening.written}, the counts varied {widening.dispersion.ratio:.2f} times too much"
        facts = f"{before}, so the models were fitted as {widening.family}. {facts}"
    is_over = found.p_value < OVERDISPERSED_P and (not best.family.shapes or ratio > LEFT_OVER)
    if ranking.is_quasi and ratio > LARGEST_CORRECTABLE:
        message = (
            f"{facts} {ranking.criterion} allows for that, but above {LARGEST_CORRECTABLE} the family is "
            "more likely wrong than noisy."
        )
        yield advised("dispersion", "fail", ratio, message, subject.adviser().best_of(other_families(best)))
    elif ranking.is_quasi and is_over:
        message = (
            f"{facts} {ranking.criterion} allows for that, and widens the errors by {ratio**0.5:.2f} times."
        )
        yield advised("dispersion", "note", ratio, message, None)
    elif is_over and not best.family.shapes:
        message = (
            f"{facts} The counts are overdispersed ({p_text(found.p_value)}), so {ranking.criterion} favours "
            "models that are too large, and intervals are too narrow."
        )
        yield advised("dispersion", "fail", ratio, message, subject.adviser().best_of(other_families(best)))
    elif is_over:
        message = (
            f"{facts} That is more than its own dispersion parameter explains; look for a few extreme rows."
        )
        yield advised("dispersion", "note", ratio, message, None)
    elif ratio < UNDERDISPERSED and found.p_value > 0.99:
        message = f"{facts} The counts vary less than the family expects, so intervals err on the wide side."
        yield advised(
            "dispersion", "note", ratio, message, subject.adviser().best_of(underdispersion_remedies(best))
        )
    else:
        yield Check("dispersion", "pass", ratio, f"{facts} That is no sign of overdispersion.")
