"""Checks of the candidate set and of how its fits went."""

import json
from collections.abc import Iterator

import numpy as np

from akaike.arrays import Floats
from akaike.boundary.fits import Trouble
from akaike.boundary.model import Diagnosable
from akaike.checks.records import Check
from akaike.checks.subject import Subject
from akaike.design.groupings import group_codes
from akaike.design.matrix import Design
from akaike.errors import listed
from akaike.formula.hierarchy import powers
from akaike.formula.smooths import inputs_of
from akaike.formula.structure import Term
from akaike.solvers.linalg import pseudo_inverse
from akaike.text import counted, plural

FEWEST_ROWS_EACH, ENOUGH_ROWS_EACH, AIC_ROWS_EACH = 3, 10, 40
NOTABLE_INFLATION, SEVERE_INFLATION = 5, 10
NOTABLE_WEIGHT = 0.05
FEWEST_GROUPS = 5
BOUNDARIES = Trouble.VARIANCE_AT_ZERO | Trouble.SHAPE_AT_LIMIT | Trouble.PART_AT_LIMIT | Trouble.RIDGE


def same_response(subject: Subject) -> Check:
    candidates = subject.candidates
    message = (
        f"Every candidate describes the same values of {candidates.response.name} on the same "
        f"{counted(candidates.n, candidates.unit)}, with a likelihood that is "
        f"{candidates.spaces[0].likelihood}."
    )
    return Check("same response", "pass", candidates.n, message)


def sample_size(subject: Subject) -> Check:
    ranking, y = subject.ranking, subject.candidates.response.y
    k, largest = float(ranking.selection.k[0]), float(subject.fits.k[subject.fits.is_sound].max())
    count, unit = ranking.n, plural(ranking.unit)
    if ranking.unit == "row" and subject.candidates.response.is_binary:
        count, unit = int(min(y.sum(), len(y) - y.sum())), "cases of the rarer outcome"
    each = count / max(k, 1)
    facts = f"There are {count:,} {unit} for the best model's k of {k:.3g}, or {each:.1f} a parameter."
    if each < FEWEST_ROWS_EACH:
        return Check("sample size", "fail", each, f"{facts} That is too few to rely on. Use fewer terms.")
    worries = []
    if each < ENOUGH_ROWS_EACH:
        worries.append(f"With fewer than {ENOUGH_ROWS_EACH} each, estimates are unstable.")
    if ranking.criterion.endswith("AIC") and ranking.n < AIC_ROWS_EACH * largest:
        worries.append(
            f"The largest model has fewer than {AIC_ROWS_EACH} {plural(ranking.unit)} a parameter, where "
            f"{ranking.criterion} leans towards larger models and {ranking.criterion}c is safer."
        )
    if ranking.ranked > ranking.n:
        units = plural(ranking.unit)
        worries.append(f"With more models ({ranking.ranked:,}) than {units}, one can win by chance.")
    return Check("sample size", "note" if worries else "pass", each, " ".join([facts, *worries]))


def convergence(subject: Subject) -> Check:
    failed = np.flatnonzero(subject.fits.has_failed(subject.candidates.n))
    if not failed.size:
        return Check("convergence", "pass", 0, "Every fit reached a maximum of its likelihood.")
    names = [f"'{name}'" for name in subject.candidates.names(failed[:3])] + ["others"] * (len(failed) > 3)
    cause = "the response exactly" if subject.fits.has(Trouble.EXACT)[failed].all() else ""
    outcome = f"fitted {cause}" if cause else "reached no maximum of the likelihood"
    way_out = (
        "Check that no predictor is a copy of the response."
        if cause
        else "Simplify, or use the default link."
    )
    message = (
        f"{counted(len(failed), 'candidate')} {outcome} and could not be ranked ({listed(names)}), so the "
        f"best model may be missing from the ranking. {way_out}"
    )
    return Check("convergence", "fail", len(failed), message)


def troubled_fits(subject: Subject) -> Iterator[Check]:
    count, weight = _extent(subject, Trouble.SEPARATED)
    if count or (isinstance(subject.best, Diagnosable) and subject.best.family.kind != "continuous"):
        message = (
            f"In {counted(count, 'model')}, with a total weight of {weight:.2f}, {_certain_rows(subject)} "
            "The ranking holds, but the estimates that this makes infinite are withheld."
        )
        if count:
            yield Check("separation", "fail" if weight > NOTABLE_WEIGHT else "note", weight, message)
        else:
            yield Check("separation", "pass", 0, "No model predicts any row with certainty.")
    count, weight = _extent(subject, Trouble.ALIASED)
    if count:
        message = (
            f"In {counted(count, 'model')}, with a total weight of {weight:.2f}, some columns repeat others, "
            "as when a combination of levels never occurs. k counts only the distinct ones, and what the "
            "data cannot determine is withheld."
        )
        yield Check("aliasing", "fail" if weight > NOTABLE_WEIGHT else "note", weight, message)
    count, weight = _extent(subject, BOUNDARIES)
    if count:
        message = (
            f"In {counted(count, 'model')}, with a total weight of {weight:.2f}, a parameter is at the edge "
            "of its range, as the status in the ranking says. Such a fit is sound, and the parameter still "
            "counts in k."
        )
        yield Check("boundary fits", "note", weight, message)


def _certain_rows(subject: Subject) -> str:
    if words := subject.best.space.trouble_words.get(Trouble.SEPARATED):
        return f"{words.removeprefix('boundary: ')}. Use fewer terms, merge rare levels, or add data."
    index = subject.ranking.selection.index[: len(subject.ranked_rows)]
    rows = np.flatnonzero(subject.fits.has(Trouble.SEPARATED)[index])
    if rows.size and (levels := subject.model(int(rows[0])).separated_levels):
        return (
            f"the rows with {listed(levels)} are predicted with certainty, since they have only zeros, "
            "or only successes. Merge such a level with another, or add data."
        )
    return "some rows are predicted with certainty: the predictors leave them only zeros, or none. Add data."


def _extent(subject: Subject, trouble: Trouble) -> tuple[int, float]:
    selection, has = subject.ranking.selection, subject.fits.has(trouble) & subject.fits.is_sound
    return int(has.sum()), float(np.nansum(selection.weight[has[selection.index]]))


def collinearity(subject: Subject) -> Iterator[Check]:
    """Generalised variance inflation (Fox and Monette 1992), per column, among the main effects."""
    lines = [
        Term((part,))
        for t in subject.candidates.terms
        if not t.part and len(t.variables) == 1
        for part in inputs_of(t.variables)
    ]
    terms = [term for term in dict.fromkeys(lines) if powers(term).total() == 1]
    # Two forms of one column, such as x and log(x), are rivals and not a fault of the data.
    terms = list({term.columns: term for term in reversed(terms)}.values())[::-1]
    constraints, weights = subject.candidates.constraints, [term.term for term in subject.ranking.importance]
    exclusive = constraints.exclusive if constraints else ()
    for group in exclusive:  # these never meet, so the best supported stands for them all
        rivals = sorted((term for term in terms if term in group), key=lambda term: weights.index(str(term)))
        terms = [term for term in terms if term not in rivals[1:]]
    if len(terms) < 2:
        return
    design = Design(terms, True, subject.candidates.table, [[]] * len(terms))
    if len(design) >= subject.candidates.n:
        message = (
            "The predictors have as many columns as there are rows, so each is determined by the others."
        )
        yield Check("collinearity", "note", None, message)
        return
    correlation = design.matrix.T @ design.matrix / len(design.matrix)
    inverse = pseudo_inverse((correlation + 1e-12 * np.eye(len(design)))[None])[0]
    blocks = [inverse[np.ix_(own, own)] for own in design.term_of == np.arange(len(terms))[:, None]]
    inflation = np.array([np.exp(np.linalg.slogdet(block)[1] / len(block)) for block in blocks])
    worst = float(inflation.max())
    if worst < NOTABLE_INFLATION:
        message = (
            f"The largest variance inflation factor is {worst:.1f}, so the predictors can be told apart."
        )
        yield Check("collinearity", "pass", worst, message)
        return
    high = [terms[t] for t in np.argsort(-inflation) if inflation[t] >= NOTABLE_INFLATION]
    size = f"{worst:,.1f}" if worst < 1e6 else "over a million"
    message = (
        f"The other predictors largely determine {listed(high)} (variance inflation up to {size}). "
        "Correlated predictors stand in for each other, which splits their summed weights and blurs their "
        "effects."
    )
    partner = _closest(design, correlation, terms.index(high[0]))
    pair = [str(term) for term in (high[0], partner) if term in subject.candidates.terms]
    line = ""
    subsets = subject.candidates.subsets
    if subsets and len(pair) == 2 and not {high[0], partner} <= set(subsets.terms[: subsets.kept]):
        message += " To keep the closest pair out of the same model, set:"
        groups = [*([str(term) for term in group] for group in exclusive), pair]
        line = f"exclusive: {json.dumps(groups, ensure_ascii=False)}"
    yield Check("collinearity", "fail" if worst >= SEVERE_INFLATION else "note", worst, message, line)


def _closest(design: Design, correlation: Floats, term: int) -> Term:
    own = design.term_of == term
    return design.terms[int(design.term_of[np.argmax(np.abs(correlation[own]).max(axis=0) * ~own)])]


def group_counts(subject: Subject) -> Iterator[Check]:
    groups = dict.fromkeys(term.group for spec in subject.candidates.specs for term in spec.formula.random)
    counts = {str(group): int(group_codes(group, subject.candidates.table).max()) + 1 for group in groups}
    if not counts:
        return
    message = f"The random effects have {listed(f'{n:,} levels of {group}' for group, n in counts.items())}."
    few = [group for group, count in counts.items() if count < FEWEST_GROUPS]
    if few:
        message += (
            f" With fewer than {FEWEST_GROUPS}, the variance of {listed(few)} is poorly estimated; a fixed "
            "factor may serve better."
        )
    yield Check("groups", "note" if few else "pass", min(counts.values()), message)
