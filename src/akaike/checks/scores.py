"""Dependence within groups, for models that cannot take a random effect.

Standard errors assume that the units' scores are independent. If they are, their sums within a group are no
larger than they would be with random signs.
"""

from collections.abc import Iterator

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.checks.records import Check
from akaike.checks.subject import Subject, p_text
from akaike.design.by_group import summing
from akaike.design.groupings import is_nested, renumbered
from akaike.errors import listed
from akaike.formula.structure import spelled
from akaike.parallel import pieces

DRAWS, MOST_CELLS = 1200, 1 << 20
FEWEST_GROUPS = 3
FAILED_P = 0.02  # for all the columns of groups together
NAME = "independence of groups"


def grouped_scores(subject: Subject, scores: Floats, units: Ints, way_out: str) -> Iterator[Check]:
    """`scores` has a row for each of the rows' `units`. `way_out` may name the `{group}`."""
    first, found = np.unique(units, return_index=True)[1], {}
    basis, sizes, _ = np.linalg.svd(scores, full_matrices=False)
    basis = basis[:, sizes > 1e-3]
    for name, column in subject.trials.frame.sampling.groups.items():
        codes = np.asarray(column.codes)
        # A row of no known group is a group of its own.
        groups = renumbered(np.where(codes < 0, -1 - units, codes))
        if basis.size and FEWEST_GROUPS <= groups.max() + 1 < len(first) and is_nested(units, groups):
            found[name] = _excess(basis, groups[first], np.random.default_rng(subject.settings.seed))
    if not found:
        return
    name, (p_value, ratio) = min(found.items(), key=lambda item: (item[1][0], -item[1][1]))
    if p_value * len(found) >= FAILED_P:
        yield Check(NAME, "pass", ratio, f"Rows are not clearly alike within {listed(found)}.")
        return
    message = (
        f"Rows are alike within {name}: what its groups say of the estimates varies {ratio:.1f} times as "
        f"much as independent rows would ({p_text(p_value)}). {way_out.format(group=spelled(name))}"
    )
    yield Check(NAME, "fail", ratio, message)


def _excess(basis: Floats, groups: Ints, rng: np.random.Generator) -> tuple[float, float]:
    """The p-value, and the ratio of the groups' sums of squares to what random signs give."""
    by_group = summing(groups)

    def squares(signs: Floats) -> Floats:
        signs = signs - basis @ (basis.T @ signs)  # as fitting would
        return np.asarray(sum(np.square(by_group @ (signs * own[:, None])).sum(axis=0) for own in basis.T))

    observed, counts = squares(np.ones((len(basis), 1)))[0], pieces(DRAWS, MOST_CELLS // len(basis))
    noise = np.concatenate([squares(rng.choice([-1.0, 1.0], (len(basis), c.stop - c.start))) for c in counts])
    return (1 + int(np.sum(noise >= observed - 1e-9))) / (1 + DRAWS), float(
        observed / max(noise.mean(), 1e-12)
    )
