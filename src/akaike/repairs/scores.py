"""Dependence within groups, for models that can take no random slopes.

Standard errors assume that the units' scores are independent. If they are, their sums within a group are no
larger than they would be with random signs. The remedy is `cluster()`. It changes no
likelihood, so the test alone decides.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.clusters import FEWEST_CLUSTERS
from akaike.boundary.predictors import thinned
from akaike.boundary.scores import HasScores
from akaike.config.settings import ModelSettings
from akaike.design.by_group import summing
from akaike.design.groupings import is_nested, renumbered
from akaike.errors import AkaikeError
from akaike.formula.structure import Expression, Term, spelled
from akaike.parallel import pieces
from akaike.repairs.config_lines import dataset_lines
from akaike.repairs.records import Problem, Repair, Search
from akaike.repairs.trials import Trial, Trials

DRAWS, MOST_CELLS = 2000, 1 << 20
MOST_UNITS, MOST_GROUPS = 10_000, 1000
# P-values, allowing for the number of columns. The first is of all the scores together. The second is of a
# term's own, and counts only if its claim falls with the repair, which on sound data it seldom does.
CLEAR, DECISIVE, UNDENIABLE = 0.005, 0.08, 0.002
FEW_SPARE = 7  # groups beyond a term's coefficients. With fewer nearly any claim falls, so it takes more.


class Excess(NamedTuple):
    p_value: float
    ratio: float  # of the groups' squares to the units', over that by chance


def with_clusters(trials: Trials, search: Search, whole: Trial) -> Search:
    """`whole` is the global model, under whatever the search has adopted so far."""
    model = whole.fitted
    assert isinstance(model, HasScores)
    groupings = _groupings(trials, model, whole.rows) if model.terms else {}
    claimed = [term for term in model.terms if str(term) in trials.claims]
    signs = []
    for name, groups in groupings.items():
        overall, *own = _excesses(model, groups, claimed, np.random.default_rng(trials.settings.seed))
        doubted = [
            (term, excess)
            for term, excess in zip(claimed, own, strict=True)
            for is_few in [groups.max() + 1 - model.influences(term).shape[1] < FEW_SPARE]
            if excess.p_value * len(groupings) * (2 * len(claimed) if is_few else 1) < DECISIVE
        ]
        doubted.sort(key=lambda pair: pair[1].p_value)
        fallen = next((pair for pair in doubted if _falls(trials, whole, name, pair[0])), None)
        if fallen or overall.p_value * len(groupings) < CLEAR:
            term, excess = fallen or (None, overall)
            is_clear = excess.p_value * len(groupings) < CLEAR
            signs.append((bool(fallen), excess, _problem(model, name, groups, term, is_clear)))
    search = replace(search, searched=tuple(dict.fromkeys([*search.searched, *groupings])))
    if not signs:
        return search
    _, excess, problem = max(signs, key=lambda sign: (sign[0], sign[1].ratio))
    name = problem.subjects[-1]
    try:
        models = tuple(_clustered(trials, one, name) for one in search.models or trials.models)
    except AkaikeError:
        models = ()
    if not models or not trials.fit(_clustered(trials, whole.model, name)):
        return replace(search, unrepaired=search.unrepaired + (problem,) * (excess.p_value < UNDENIABLE))
    lines, others = dataset_lines(trials.rewriter, models), search.tried[len(search.adopted) :]
    repair = Repair(problem, f"cluster({spelled(name)})", lines, np.nan, adopted=True)
    return replace(search, tried=(*search.adopted, repair, *others), models=models, lines=lines)


def _groupings(trials: Trials, model: HasScores, rows: Ints) -> dict[str, Ints]:
    """Each row's group, for the columns whose groups hold whole units."""
    columns = {name: column.take(rows) for name, column in trials.frame.sampling.groups.items()}
    columns |= {
        name: model.space.table.columns[name] for g in model.spec.formula.groups for name in g.columns
    }
    units, found = model.unit_codes, {}
    for name, column in columns.items():
        if column.codes is not None:  # a unit whose group is unknown stands alone
            groups = renumbered(np.where(column.codes < 0, -1 - units, column.codes))
            if FEWEST_CLUSTERS <= groups.max() + 1 <= units.max() and is_nested(units, groups):
                found[name] = groups
    return found


def _problem(model: HasScores, name: str, groups: Ints, term: Term | None, is_clear: bool) -> Problem:
    if term is None or model.is_measured_on(term, groups):
        return Problem("groups", f"rows {'perhaps ' * (not is_clear)}alike within {name}", (name,), is_clear)
    words = f"the effect of {term} {'varies' if is_clear else 'may vary'} among {name}"
    return Problem("slopes", words, (str(term), name), is_clear)


def _falls(trials: Trials, whole: Trial, name: str, term: Term) -> bool:
    trial = trials.fit(_clustered(trials, whole.model, name))
    return trial is not None and trials.overturns_a_claim(trial, [term])


def _clustered(trials: Trials, model: ModelSettings, name: str) -> ModelSettings:
    """Raises if its kind takes no clusters."""
    formula = replace(trials.rewriter.parse(model).formula, clusters=(Expression("name", name),))
    model = replace(model, formula=str(formula))
    trials.rewriter.parse(model)
    return model


def _manageable(groups: Ints, rng: np.random.Generator) -> Ints:
    """The units to test: of very many, a share of each of some groups."""
    if len(groups) <= MOST_UNITS:
        return np.arange(len(groups))
    units = np.flatnonzero(rng.permutation(groups.max() + 1)[groups] < MOST_GROUPS)
    return units[thinned(len(units), MOST_UNITS)]


def _excesses(model: HasScores, groups: Ints, terms: list[Term], rng: np.random.Generator) -> list[Excess]:
    """Of all the scores together, and then of each term's own."""
    level = model.level_scores()
    # What was measured once a group is doubtful if the groups differ at all.
    own = (level if model.is_measured_on(term, groups) else model.influences(term) for term in terms)
    by_unit, firsts = summing(model.unit_codes), np.unique(model.unit_codes, return_index=True)[1]
    kept = _manageable(groups[firsts], rng)
    bases = [_basis((by_unit @ scores)[kept]) for scores in (np.hstack([model.row_scores, level]), *own)]
    by_group = summing(groups[firsts][kept])

    def ratios(signs: Floats) -> Floats:
        signs = signs - bases[0] @ (bases[0].T @ signs)  # as fitting would
        squares, found = signs**2, []
        for basis in bases:
            between = sum(np.square(by_group @ (signs * own[:, None])).sum(axis=0) for own in basis.T)
            found.append(between / np.maximum(np.vecdot(basis, basis) @ squares, 1e-300))
        return np.array(found)

    observed, counts = ratios(np.ones((len(kept), 1))), pieces(DRAWS, MOST_CELLS // len(kept))
    noise = np.hstack([ratios(rng.choice([-1.0, 1.0], (len(kept), c.stop - c.start))) for c in counts])
    p_values = (1 + np.sum(noise >= observed - 1e-9, axis=1)) / (1 + DRAWS)
    return list(map(Excess, p_values, observed[:, 0] / np.maximum(noise.mean(axis=1), 1e-12)))


def _basis(scores: Floats) -> Floats:
    basis, sizes, _ = np.linalg.svd(scores, full_matrices=False)
    return np.asarray(basis[:, sizes > max(1e-6 * sizes.max(initial=0), 1e-9)])
