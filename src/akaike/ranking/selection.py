"""The selection table."""

import numpy as np

from akaike.arrays import Bools, Floats, Ints
from akaike.boundary.candidates import Candidates
from akaike.boundary.fits import Fits, Trouble
from akaike.parallel import pieces
from akaike.ranking.criteria import Criterion
from akaike.ranking.likelihood_ratios import Tester
from akaike.ranking.records import Selection
from akaike.ranking.uninformative import simpler_rows

MOST_LISTED = 65_536
BAND_ENDS = (2, 4, 7, 10)
BANDS = np.array(["substantial", "grey zone", "considerably less", "little", "implausible", ""], dtype=object)
TROUBLES = {
    Trouble.UNCONVERGED: "did not converge",
    Trouble.EXACT: "fits exactly, so its likelihood is infinite",
    Trouble.SEPARATED: "separated",
    Trouble.ALIASED: "aliased columns",
    Trouble.VARIANCE_AT_ZERO: "boundary: a random effect has no variance of its own",
    Trouble.SHAPE_AT_LIMIT: "boundary: a parameter is at the end of its range",
    Trouble.PART_AT_LIMIT: "boundary: a part of the model is certain for some rows",
    Trouble.RIDGE: "boundary: two parameters run off together",
}


def best_first(scores: Floats, most: int) -> Ints:
    leading, cut = np.zeros(0, dtype=np.intp), np.inf
    for piece in pieces(len(scores), 1 << 19):  # to sort millions at once would take seconds
        leading = np.concatenate([leading, piece.start + np.flatnonzero(scores[piece] <= cut)])
        if len(leading) > most:
            cut = np.partition(scores[leading], most - 1)[most - 1]
            leading = leading[scores[leading] <= cut]
    return leading[np.argsort(scores[leading], kind="stable")[:most]]


def select(tester: Tester, scores: Floats, weights: Floats) -> Selection:
    candidates, fits, criterion = tester.candidates, tester.fits, tester.criterion
    index = best_first(scores, MOST_LISTED)
    is_ranked = np.isfinite(scores[index])
    score, weight = (np.where(is_ranked, values[index], np.nan) for values in (scores, weights))
    delta = score - score[0]
    simpler = np.full(len(index), -1)
    simpler[is_ranked] = simpler_rows(tester, index[is_ranked])
    terms = candidates.term_labels(index)
    return Selection(
        index=index,
        model=terms if candidates.subsets else candidates.names(index),
        terms=terms,
        family=candidates.family_labels(index),
        k=criterion.counted(fits.k[index]),
        loglik=np.where(fits.is_sound[index], fits.loglik[index], np.nan),
        score=score,
        delta=delta,
        weight=weight,
        cumulative_weight=np.minimum(np.cumsum(weight), 1),
        evidence_ratio=np.exp(delta / 2),
        support=BANDS[np.where(is_ranked, np.searchsorted(BAND_ENDS, delta), -1)].tolist(),
        status=_statuses(candidates, fits, index, is_ranked, criterion),
        simpler=simpler,
    )


def _statuses(
    candidates: Candidates, fits: Fits, index: Ints, is_ranked: Bools, criterion: Criterion
) -> list[str]:
    statuses, repeats = ["ok"] * len(index), candidates.repeats(fits)
    troubles, has_failed = fits.trouble[index], fits.has_failed(candidates.n)[index]
    for row in np.flatnonzero((troubles != 0) | ~is_ranked):
        space = candidates.spaces[0 if candidates.subsets else index[row]]
        trouble = Trouble(int(troubles[row]))
        words = [space.trouble_words.get(one, TROUBLES[one]) for one in trouble]
        if index[row] in repeats:
            cause = "" if index[row] in candidates.duplicates else "a smooth is a straight line, so it "
            words = [f"{cause}repeats the model '{candidates.names(np.array([repeats[index[row]]]))[0]}'"]
        elif has_failed[row]:
            failure = Trouble.EXACT if Trouble.EXACT in trouble else Trouble.UNCONVERGED
            words = [space.trouble_words.get(failure, TROUBLES[failure])]
        elif not is_ranked[row]:
            words = [f"too few rows for {criterion.name} with this many parameters"]
        statuses[row] = "; ".join(words)
    return statuses
