"""Signs that rows are not independent: in groups, in their slopes, in time and in space.

Each is a quick test of the residuals. It only decides what is worth a fit, and the fit decides the rest.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import scipy

from akaike.arrays import Bools, Floats, Ints
from akaike.design.groupings import is_nested, renumbered
from akaike.formula.hierarchy import is_smooth
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Expression, RandomTerm, Term, spelled
from akaike.frame import variables
from akaike.frame.records import Sampling
from akaike.frame.table import Column, Table
from akaike.repairs.records import Problem
from akaike.repairs.remedies import NUGGET, UNTESTED, Remedy, Sign

FEWEST_GROUPS, FEWEST_TIMES, FEWEST_PAIRS = 3, 5, 8
NEIGHBOURS = 3
MOST_CROSSED = 4  # columns of groups, whose pairs are tried too


@dataclass(frozen=True)
class Dependence:
    residuals: Floats
    spec: ModelSpec
    table: Table
    sampling: Sampling  # on the rows of `table`
    is_normal: bool  # then correlation is among the residuals, and may need a nugget
    tree: str | None  # its file
    claims: Collection[str]  # the terms that seem real in the global model as written

    def signs(self) -> Iterator[Sign]:
        yield from self._groups()
        yield from self._slopes()
        yield from self._split_plots()
        if "correlation" not in self.spec.options:
            yield from self._time()
            yield from self._space()
            yield from self._tree()

    @cached_property
    def _columns(self) -> dict[str, Ints]:
        """Each column of groups, with -1 for a missing one."""
        fixed = {name for term in self.spec.formula.terms for name in term.columns}
        groups = [term.group.columns for term in self.spec.formula.random]
        # In (1 | block:treatment), the treatment's levels are no sample of groups.
        used = [name for names in groups for name in names if len(names) == 1 or name not in fixed]
        columns = self.sampling.groups | {name: self.table.columns[name] for name in used}
        return {name: column.codes for name, column in columns.items() if column.codes is not None}

    @cached_property
    def _groupings(self) -> dict[tuple[str, ...], Ints]:
        """With the times that rows share, and with plots whose labels start again at each site."""
        found: dict[tuple[str, ...], Ints] = {(name,): codes for name, codes in self._columns.items()}
        for (one, a), (other, b) in combinations(list(self._columns.items())[:MOST_CROSSED], 2):
            if min(a.min(), b.min()) >= 0 and not is_nested(a, b) and not is_nested(b, a):
                found[one, other] = renumbered(a * (b.max() + 1) + b)
        for name, column in self.sampling.times.items():
            codes = np.where(column.is_missing, -1, renumbered(np.nan_to_num(_numbers(column))))
            if FEWEST_TIMES <= codes.max() + 1 <= len(codes) / 2:
                found.setdefault((name,), codes)
        return found

    def _groups(self) -> Iterator[Sign]:
        fitted = [set(term.group.columns) for term in self.spec.formula.random if term.intercept]
        for names, codes in self._groupings.items():
            if set(names) not in fitted and np.isfinite(p_value := _between(self.residuals, codes)):
                problem = Problem("groups", f"rows alike within {':'.join(names)}", names)
                yield Sign(problem, p_value, [Remedy(random=RandomTerm(_term(names)))])

    def _slopes(self) -> Iterator[Sign]:
        random = self.spec.formula.random
        groupings = {term.group: self._groupings.get(term.group.columns) for term in random}
        groupings |= {_term((name,)): codes for name, codes in self._columns.items()}
        for term, x in self._lines() if groupings else ():
            for group, codes in groupings.items():
                if codes is None or any(other.group == group and term in other.slopes for other in random):
                    continue
                if np.isfinite(p_value := _between(self.residuals, codes, x)):
                    remedies = [Remedy(random=RandomTerm(group, True, (term,)))]
                    if any(other.group == group and other.intercept for other in random):
                        remedies.append(Remedy(random=RandomTerm(group, False, (term,))))
                    yield self._varying_effect(term, group, p_value, remedies)

    def _split_plots(self) -> Iterator[Sign]:
        """Rows that share a group and a treatment. With two levels, that is a slope."""
        fitted = [set(term.group.columns) for term in self.spec.formula.random]
        for term, levels in self._treatments():
            for name, codes in self._columns.items():
                plots, group = _term((name, *term.columns)), _term((name,))
                p_value = np.nan if set(plots.columns) in fitted else _crossed(self.residuals, codes, levels)
                if np.isfinite(p_value):
                    remedy = Remedy(random=RandomTerm(plots), outer=group)
                    yield self._varying_effect(term, group, p_value, [remedy])

    def _varying_effect(self, term: Term, group: Term, p_value: float, remedies: list[Remedy]) -> Sign:
        problem = Problem("slopes", f"the effect of {term} varies among {group}", (str(term), *group.columns))
        return Sign(problem, p_value, remedies, str(term) in self.claims)

    def _treatments(self) -> Iterator[tuple[Term, Ints]]:
        """The main effects that are a factor of three levels or more."""
        for term in self.spec.formula.terms:
            variable, *others = term.variables
            if not others and len(term.columns) == 1 and variables.is_factor(variable, self.table):
                column = variables.factor(variable, self.table)
                if len(column.levels) > 2:
                    yield term, np.asarray(column.codes)

    def _lines(self) -> Iterator[tuple[Term, Floats]]:
        """The main effects that are one number, or a factor of two levels."""
        for term in self.spec.formula.terms:
            variable, *others = term.variables
            if others or is_smooth(term) or variable.calls("poly"):
                continue
            if not variables.is_factor(variable, self.table):
                yield term, variables.numbers(variable, self.table, self.table)[:, 0]
            elif len((column := variables.factor(variable, self.table)).levels) == 2:
                yield term, np.asarray(column.codes, dtype=float)

    def _time(self) -> Iterator[Sign]:
        series = {"": np.zeros(len(self.table), dtype=np.intp)} | self._columns
        for name, column in self.sampling.times.items():
            times = _numbers(column)
            structure = (
                "corAR1" if np.all(np.nan_to_num(times) % 1 == 0) and column.kind != "date" else "corCAR1"
            )
            for group, codes in series.items():
                cells, means, is_shared = _cell_means(
                    self.residuals, np.column_stack([codes, times]), codes >= 0
                )
                earlier = np.flatnonzero(cells[1:, 0] == cells[:-1, 0])
                if group != name and len(earlier) >= max(FEWEST_PAIRS, len(cells) / 2):
                    form = spelled(name) + (f" | {spelled(group)}" if group else "")
                    problem = Problem("time", f"correlation in {name}", (name, *filter(None, [group])))
                    p_value = _alike(means, earlier, earlier + 1)
                    yield Sign(problem, p_value, self._correlations([structure], form, is_shared))

    def _space(self) -> Iterator[Sign]:
        if not self.sampling.space:
            return
        points = np.column_stack([_numbers(column) for column in self.sampling.space.values()])
        if self.sampling.is_geographic:
            points[:, 0] *= np.cos(np.radians(np.nanmean(points[:, 1])))
        places, means, is_shared = _cell_means(self.residuals, points, np.ones(len(points), dtype=bool))
        if len(places) < FEWEST_PAIRS:
            return
        nearest = scipy.spatial.KDTree(places).query(places, NEIGHBOURS + 1)[1][:, 1:]
        pairs = np.column_stack([np.arange(len(places)).repeat(NEIGHBOURS), nearest.ravel()])
        p_value = _alike(means, *np.unique(np.sort(pairs), axis=0).T)
        form = " + ".join(map(spelled, self.sampling.space))
        metric = ', metric = "haversine"' * self.sampling.is_geographic
        remedies = self._correlations(["corExp", "corGaus"], form, is_shared, metric)
        yield Sign(Problem("space", "correlation in space", tuple(self.sampling.space)), p_value, remedies)

    def _tree(self) -> Iterator[Sign]:
        """A tree in the config is sign enough."""
        for name in self.sampling.species:
            column = self.sampling.species[name]
            is_shared = len(column.levels) < np.count_nonzero(~column.is_missing)
            keys = self._correlations(["corPagel"], spelled(name), bool(is_shared))[0].keys
            remedies = [Remedy(keys=keys | {"tree": str(self.tree)})]
            yield Sign(Problem("tree", "correlation along the tree", (name,)), UNTESTED, remedies)

    def _correlations(
        self, structures: list[str], form: str, is_shared: bool, rest: str = ""
    ) -> list[Remedy]:
        nuggets = [""] * (not is_shared or not self.is_normal) + [NUGGET] * self.is_normal
        return [
            Remedy(keys={"correlation": f"{structure}(form = ~ {form}{nugget}{rest})"})
            for structure in structures
            for nugget in (nuggets[-1:] if structure == "corGaus" else nuggets)
        ]


def _term(names: tuple[str, ...]) -> Term:
    return Term(tuple(Expression("name", name) for name in names))


def _numbers(column: Column) -> Floats:
    assert column.values is not None
    return column.values


def _between(residuals: Floats, codes: Ints, x: Floats | None = None) -> float:
    """The p-value of the groups' own means or, given `x`, of their own slopes. NaN if there is no test."""
    known = codes >= 0
    codes, residuals = renumbered(codes[known]), residuals[known]
    sizes = np.bincount(codes)
    if x is None:
        residuals, z, df = residuals - residuals.mean(), np.ones(len(codes)), len(codes) - len(sizes)
    else:
        residuals, z = (
            values - (np.bincount(codes, values) / sizes)[codes] for values in (residuals, x[known])
        )
        df = len(codes) - 2 * len(sizes)
    squares, products = np.bincount(codes, z * z), np.bincount(codes, z * residuals)
    varies = squares > 1e-9 * np.mean(np.square(1 if x is None else x))
    if varies.sum() < FEWEST_GROUPS or df < 2:
        return np.nan
    own = np.sum(products[varies] ** 2 / squares[varies])
    among, within = own - products.sum() ** 2 / squares.sum(), max(residuals @ residuals - own, 1e-300)
    among_df = int(varies.sum()) - 1
    statistic = float(max(among, 0) / among_df / (within / df))
    return float(scipy.special.fdtrc(among_df, df, statistic))


def _crossed(residuals: Floats, codes: Ints, levels: Ints) -> float:
    """The p-value of each group's own means at these levels, beyond the group's. NaN if there is no test."""
    known = codes >= 0
    codes, levels, residuals = renumbered(codes[known]), levels[known], residuals[known]
    cells = renumbered(codes * (levels.max(initial=0) + 1) + levels)
    of_groups, of_cells = (np.sum(np.bincount(c, residuals) ** 2 / np.bincount(c)) for c in (codes, cells))
    groups, count = codes.max(initial=0) + 1, cells.max(initial=0) + 1
    among_df, df = int(count - groups - len(np.unique(levels)) + 1), int(len(cells) - count)
    if groups < FEWEST_GROUPS or among_df < 2 or df < 2:
        return np.nan
    among, within = max(float(of_cells - of_groups), 0), max(float(residuals @ residuals - of_cells), 1e-300)
    return float(scipy.special.fdtrc(among_df, df, among / among_df / (within / df)))


def _cell_means(residuals: Floats, keys: Floats, known: Bools) -> tuple[Floats, Floats, bool]:
    """The distinct keys in order, the residuals pooled for each, and whether any rows share one."""
    known = known & np.isfinite(keys).all(axis=1)
    cells, codes, sizes = np.unique(keys[known], axis=0, return_inverse=True, return_counts=True)
    return (
        cells,
        np.bincount(codes.ravel(), residuals[known]) / np.sqrt(sizes),
        bool(sizes.max(initial=0) > 1),
    )


def _alike(values: Floats, one: Ints, other: Ints) -> float:
    """The one-sided p-value of the correlation between these pairs (Moran 1950)."""
    values = (values - values.mean()) / values.std()
    correlation = np.mean(values[one] * values[other]) + 1 / (len(values) - 1)
    return float(scipy.special.ndtr(-correlation * np.sqrt(len(one))))
