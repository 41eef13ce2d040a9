"""Whether each term moves the odds alike at every threshold.

A score test of gaps between thresholds that vary with a term. Each row's scores are freed of its score for a
shift, so that a missing predictor is not mistaken for this fault. Chi-square is too liberal with rare
categories, so the most extreme term is judged against responses simulated from the model.
"""

from collections.abc import Iterator

import numpy as np
import scipy

from akaike.arrays import Floats, Ints
from akaike.boundary.predictors import thinned
from akaike.checks.records import Check
from akaike.checks.subject import p_text
from akaike.errors import listed
from akaike.kinds.categories.model import FittedCategories
from akaike.parallel import pieces

DRAWS = 1200
MOST_ROWS, MOST_CELLS, MOST_SCORES = 5000, 1 << 20, 400
DOUBTFUL_P, FAILED_P = 0.03, 0.01
NAME = "proportional odds"


def proportional_odds(model: FittedCategories, below: Floats, density: Floats, seed: int) -> Iterator[Check]:
    """`below` and `density` are rows by thresholds."""
    space, rng = model.space, np.random.default_rng(seed)
    rows = thinned(len(below), MOST_ROWS)
    scores, information = _gap_scores(below[rows], density[rows])
    tests = {}
    for t, term in enumerate(space.terms):
        columns = space.design.matrix[np.ix_(rows, space.design.term_of == t)]
        if columns.shape[1] * scores.shape[2] <= MOST_SCORES:
            columns = np.column_stack([np.ones(len(rows)), columns])
            if (root := _whitener(columns, information)).size:
                tests[term] = columns, root
    if not tests:
        return

    def p_values(codes: Ints) -> Floats:
        """Terms by replicates."""
        own = scores[np.arange(len(rows)), codes[:, rows]]
        whitened = [(columns.T @ own).reshape(len(own), -1) @ root for columns, root in tests.values()]
        return np.array([scipy.special.chdtrc(u.shape[1], np.vecdot(u, u)) for u in whitened])

    observed, size = p_values(space.codes[None])[:, 0], MOST_CELLS // (len(below) * scores.shape[2])
    draws = (model.simulate(rng, part.stop - part.start, 1) for part in pieces(DRAWS, size))
    least = np.concatenate([p_values(space.categories.codes(y)).min(axis=0) for y in draws])
    adjusted = (1 + (least <= observed[:, None]).sum(axis=1)) / (1 + DRAWS)
    p_value = float(adjusted.min())
    if p_value >= DOUBTFUL_P:
        message = f"No term clearly moves the odds more at one threshold than at another ({p_text(p_value)})."
        yield Check(NAME, "pass", p_value, message)
        return
    terms = listed(term for term, own in zip(tests, adjusted, strict=True) if own < DOUBTFUL_P)
    message = (
        f"The effect of {terms} differs from one threshold of {space.response.name} to another "
        f"({p_text(p_value)}), so one odds ratio misdescribes it, and the chances may be off. "
    )
    if model.spec.formula.random or model.spec.formula.offsets:
        line, message = "", message + "Model the threshold of most interest with `family: binomial`."
    else:
        line, message = "family: multinomial", message + "To give each category effects of its own, set:"
    yield Check(NAME, "fail" if p_value < FAILED_P else "note", p_value, message, line)


def _gap_scores(below: Floats, density: Floats) -> tuple[Floats, Floats]:
    """Rows by categories by gaps, and each row's covariance of them."""
    count = below.shape[1]
    chances = np.maximum(np.diff(below, axis=1, prepend=0, append=1), 1e-12)
    by_cut = (np.eye(count + 1, count) - np.eye(count + 1, count, -1)) * density[:, None] / chances[..., None]
    by_step = by_cut @ np.tri(count)
    shift, gaps = by_step[..., :1], by_step[..., 1:]
    weighted = (shift * chances[..., None]).mT
    gaps = gaps - shift * (weighted @ gaps) / np.maximum(weighted @ shift, 1e-300)
    return gaps, (gaps * chances[..., None]).mT @ gaps


def _whitener(columns: Floats, information: Floats) -> Floats:
    """Takes the scores to independent ones for a term, given the gaps' own, which come first."""
    gaps, size = information.shape[1], columns.shape[1] * information.shape[1]
    pairs = (columns[:, :, None] * columns[:, None]).reshape(len(columns), -1)
    joint = (pairs.T @ information.reshape(len(columns), -1)).reshape(*2 * columns.shape[1:], gaps, gaps)
    joint = joint.transpose(0, 2, 1, 3).reshape(size, size)
    freeing = np.vstack([-np.linalg.pinv(joint[:gaps, :gaps]) @ joint[:gaps, gaps:], np.eye(size - gaps)])
    values, vectors = np.linalg.eigh(freeing.T @ joint @ freeing)
    is_kept = values > 1e-4
    return np.asarray(freeing @ vectors[:, is_kept] / np.sqrt(values[is_kept]))
