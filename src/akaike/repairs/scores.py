"""Dependence within groups, for models that can take no random effect.

Standard errors assume that the units' scores are independent. If they are, their sums within a group are no
larger than they would be with random signs. The remedy, where a kind takes it, is `cluster()`. It changes no
likelihood, so the test alone decides.
"""

from dataclasses import replace

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.boundary.predictors import thinned
from akaike.boundary.scores import HasScores
from akaike.config.settings import ModelSettings
from akaike.design.by_group import summing
from akaike.design.groupings import is_nested, renumbered
from akaike.errors import AkaikeError
from akaike.formula.structure import Expression
from akaike.parallel import pieces
from akaike.repairs.config_lines import dataset_lines
from akaike.repairs.records import Problem, Repair, Search
from akaike.repairs.trials import Trials

DRAWS, MOST_CELLS = 2000, 1 << 20
MOST_UNITS, MOST_GROUPS = 10_000, 1000
FEWEST_GROUPS = 3
WORTH_A_REPAIR, UNDENIABLE = 0.035, 0.002  # p-values, allowing for the number of columns


def search_by_scores(trials: Trials, whole: HasScores) -> Search:
    if whole.spec.formula.clusters or not trials.frame.sampling.groups:
        return Search()
    scores, units = whole.unit_scores()
    first, found = np.unique(units, return_index=True)[1], {}
    for name, labels in trials.frame.sampling.groups.items():
        codes = np.asarray(labels.codes)
        groups = renumbered(np.where(codes < 0, -1 - units, codes))  # an unknown group stands alone
        if scores.any() and FEWEST_GROUPS <= groups.max() + 1 < len(first) and is_nested(units, groups):
            found[name] = _excess(scores, groups[first], np.random.default_rng(trials.settings.seed))
    search = Search(tuple(found))
    clear = [name for name, (p_value, _) in found.items() if p_value * len(found) < WORTH_A_REPAIR]
    if not clear:
        return search
    name = max(clear, key=lambda name: found[name][1])
    problem, column = Problem("groups", f"rows alike within {name}", (name,)), Expression("name", name)
    try:
        models = tuple(_clustered(trials, model, column) for model in trials.models)
    except AkaikeError:
        models = ()
    if not models or not trials.fit(_clustered(trials, trials.whole, column)):
        return replace(search, unrepaired=(problem,) * (found[name][0] < UNDENIABLE))
    lines = dataset_lines(trials.rewriter, models)
    repair = Repair(problem, f"cluster({column})", lines, np.nan, adopted=True)
    return replace(search, tried=(repair,), models=models, lines=lines)


def _clustered(trials: Trials, model: ModelSettings, column: Expression) -> ModelSettings:
    """Raises if its kind takes no clusters."""
    formula = replace(trials.rewriter.parse(model).formula, clusters=(column,))
    model = replace(model, formula=str(formula))
    trials.rewriter.parse(model)
    return model


def _manageable(groups: Ints, rng: np.random.Generator) -> Ints:
    """The units to test: of very many, a share of each of some groups."""
    if len(groups) <= MOST_UNITS:
        return np.arange(len(groups))
    units = np.flatnonzero(rng.permutation(groups.max() + 1)[groups] < MOST_GROUPS)
    return units[thinned(len(units), MOST_UNITS)]


def _excess(scores: Floats, groups: Ints, rng: np.random.Generator) -> tuple[float, float]:
    """The p-value, and how the ratio of the groups' squares to the units' compares with that by chance."""
    kept = _manageable(groups, rng)
    basis, sizes, _ = np.linalg.svd(scores[kept], full_matrices=False)
    basis, by_group = basis[:, sizes > 1e-3], summing(groups[kept])

    def ratios(signs: Floats) -> Floats:
        signs = signs - basis @ (basis.T @ signs)  # as fitting would
        between = sum(np.square(by_group @ (signs * own[:, None])).sum(axis=0) for own in basis.T)
        return np.asarray(between / np.maximum(np.vecdot(basis, basis) @ signs**2, 1e-300))

    observed, counts = ratios(np.ones((len(basis), 1)))[0], pieces(DRAWS, MOST_CELLS // len(basis))
    noise = np.concatenate([ratios(rng.choice([-1.0, 1.0], (len(basis), c.stop - c.start))) for c in counts])
    return (1 + int(np.sum(noise >= observed - 1e-9))) / (1 + DRAWS), float(
        observed / max(noise.mean(), 1e-12)
    )
