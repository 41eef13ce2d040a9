"""A correlated model in R: by phylolm or nlme where the residuals are normal, and otherwise by glmmTMB."""

import re
from dataclasses import replace
from itertools import pairwise
from urllib.parse import quote

import numpy as np

from akaike.design.groupings import group_codes, groupings_of, is_nested
from akaike.formula.structure import Formula
from akaike.frame import variables
from akaike.kinds.correlated.columns import row_order
from akaike.kinds.correlated.notation import Correlation
from akaike.kinds.correlated.places import places_of
from akaike.kinds.correlated.tree import Tree, species_key
from akaike.kinds.regression import DISPERSION
from akaike.kinds.regression.r_call import Calls
from akaike.outputs.r_script.data import as_read
from akaike.outputs.r_script.records import Leader, NoCounterpartError, Refit, start
from akaike.outputs.r_script.syntax import call, string, vector

_PHYLOLM = {"corBrownian": "BM", "corPagel": "lambda"}
_GLMMTMB = {"corAR1": "ar1", "corCAR1": "ou", "corExp": "exp", "corGaus": "gau"}
MOST_ROWS_BY_HAND = 2000
_BY_HAND = "Neither nlme nor phylolm has this covariance, so its normal likelihood is written out."
_PROFILED = "glmmTMB takes this correlation only as a given matrix, so its parameter is sought outside."


def refit(model: Leader) -> Refit:
    return CorrelatedCalls(model).plainest()


class CorrelatedCalls(Calls):
    def __init__(self, model: Leader) -> None:
        super().__init__(model)
        self.correlation: Correlation = model.spec.details
        self.groups = self.data.groups(self.correlation.group)
        self.setup: tuple[str, ...] = ()
        if self.correlation.tree:
            self.axes = [self._species(self.correlation.tree)]
        else:
            order = None if self.correlation.axes else row_order(self.correlation, model.table)
            counted = [name for name, column in model.table.columns.items() if column.values is order]
            self.axes = list(map(self.data.column, self.correlation.axes or counted))
        self.places = places_of(self.correlation, model.table)
        # A typical distance, from which the searches for a range start.
        self.reach = float(np.linalg.norm(np.ptp(self.places.position, axis=0))) / 10

    def plainest(self) -> Refit:
        found = (
            self._phylolm() or self._nlme() or self._by_hand()
            if self.family == "gaussian"
            else self._latent()
        )
        packages = found.packages + ("ape",) * bool(self.correlation.tree)
        return self.on_own_scale(replace(found, packages=packages, setup=self.setup))

    def _species(self, tree: Tree) -> str:
        name, files = self.correlation.axes[0], self.model.files
        spelled = {species_key(level): as_read(level) for level in self.model.table.columns[name].levels}
        labels = [re.sub(r"[ _]+", "_", spelled.get(species_key(tip), tip)) for tip in tree.labels]
        content = _newick(tree, labels).encode()
        file = next((f for f in files if files[f] == content), f"tree{len(files) + 1 if files else ''}.nwk")
        files[file] = content
        tips = self.data.derived("tip", f'gsub("[ _]+", "_", d${self.data.group(name)})')
        self.setup = (f"tree <- read_tree({string(file)}, d${tips})",)
        return tips

    def _without_offsets(self) -> str:
        """Neither phylolm nor nlme heeds them, so they are taken from the response."""
        offsets = [f"({self.data.numbers(offset)})" for offset in self.formula.offsets]
        response = f"I({' - '.join([self.response, *offsets])})" if offsets else self.response
        return self.data.formula(replace(self.formula, offsets=()), response)

    def _phylolm(self) -> Refit | None:
        own = self.correlation
        extras = self.formula.random or self.weights or self.has_parts or own.groups or own.has_nugget
        if own.structure not in _PHYLOLM or extras:
            return None
        rows = f"data.frame(d, row.names = d${self.axes[0]})"
        model = string(_PHYLOLM[own.structure])
        fitted = call("phylolm", self._without_offsets(), data=rows, phy="tree", model=model)
        starts = (f"again(starting.value = {value})" for value in (0.05, 0.95) if own.structure == "corPagel")
        return Refit((fitted, *starts), ("phylolm",), "fit$logLik")

    def _nlme(self) -> Refit | None:
        own, table = self.correlation, self.model.table
        # lme takes nested groups, from the outermost in, with the correlation inside the innermost.
        terms = sorted(self.formula.random, key=lambda term: group_codes(term.group, table).max())
        codes = [group_codes(group, table) for group in (*(term.group for term in terms), own.group)]
        is_ordered = all(is_nested(inner, outer) for outer, inner in pairwise(codes))
        is_on_tree = own.tree and (own.structure != "corMartins" or own.groups or own.has_nugget or terms)
        weights = self._variance_functions()
        if is_on_tree or not is_ordered or weights is None or self.diagonal_terms():
            return None
        if own.is_geographic or self.places.twins().size or (own.structure == "corAR1" and own.has_nugget):
            return None
        levels: dict[str, list[str]] = {}
        for term in terms:
            slopes = Formula(None, intercept=term.intercept, terms=term.slopes)
            levels.setdefault(self._one_group(self.data.groups(term.group)), []).append(
                self.data.formula(slopes)
            )
        random = [
            f"{g} = {f[0] if len(f) == 1 else call('pdBlocked', call('list', *f))}" for g, f in levels.items()
        ]
        groups = list(dict.fromkeys([*levels, *([self._one_group(self.groups)] if self.groups else [])]))
        first, *others = self._structures(
            f"~ {' + '.join(self.axes)}" + " | " * bool(groups) + "/".join(groups)
        )
        fitted = call(
            "lme" if terms else "gls",
            self._without_offsets(),
            data="d",
            random=call("list", *random) if terms else "",
            correlation=first,
            weights=weights,
            method='"ML"',
        )
        control = 'list(opt = "optim", msMaxIter = 500, returnObject = TRUE)'
        again = [f"again(correlation = {other})" for other in others] + [f"again(control = {control})"]
        return Refit((fitted, *again), ("nlme",))

    def _one_group(self, names: list[str]) -> str:
        if len(names) == 1:
            return names[0]
        if not names:
            return self.data.derived("all", "factor(1)")
        joined = call("paste", *(f"as.integer(d${name})" for name in names))
        return self.data.derived("_".join(names), f"factor({joined})")

    def _variance_functions(self) -> str | None:
        """None where nlme has no match for the dispersion formula."""
        part = self.spec.parts.get(DISPERSION, Formula(None))
        found = [f"varFixed(~ I(1 / {self.weights}))"] * bool(self.weights)
        for term in part.terms:
            name, is_factor = self.data.term(term), variables.is_factor(term.variables[0], self.model.table)
            if len(term.variables) > 1 or term.variables[0].calls("poly"):
                return None
            found.append(f"varIdent(form = ~ 1 | {name})" if is_factor else f"varExp(form = ~ {name})")
        return None if part.offsets else call("varComb", *found) if found[1:] else "".join(found)

    def _structures(self, form: str) -> list[str]:
        """As the user wrote it, and then from other starts."""
        own = self.correlation
        if own.tree:
            depth = float(own.tree.shared_lengths(self.places.species).diagonal().mean())
            return [f"corMartins({a / depth:.3g}, tree, form = {form})" for a in (1, 0.1, 10, 100)]
        name = "corExp" if own.along == "time" and own.has_nugget else own.structure
        values = [f"{self.reach * times:.3g}" for times in (0.1, 0.5, 3)]
        if name.endswith("AR1"):
            values = ["0.5", "0.99", "-0.5" if name == "corAR1" else "0.01"]
        if own.has_nugget:
            values = [f"c({value}, 0.3)" for value in values]
        return [call(name, value, form=form, nugget="TRUE" * own.has_nugget) for value in ("", *values)]

    def _among_places(self) -> tuple[str, str]:
        """A factor of places, and their correlation matrix in terms of an unbounded `theta[1]`."""
        own, key = self.correlation, call("paste", *(f"d${axis}" for axis in self.axes))
        place = self.data.derived("place", f"factor(match({key}, unique({key})))")
        axes = [f"d${axis}[!duplicated(d${place})]" for axis in self.axes]
        if own.structure in _PHYLOLM:
            self.setup += (f"shared <- unname(vcv(tree)[{axes[0]}, {axes[0]}])",)
            scaled = " * ifelse(row(shared) == col(shared), 1, plogis(theta[1]))"
            return place, "shared / mean(diag(shared))" + scaled * (own.structure == "corPagel")
        apart = f"as.matrix(dist({call('cbind', *axes)}))"
        if own.tree:
            apart = f"cophenetic(tree)[{axes[0]}, {axes[0]}]"
        elif own.is_geographic:
            is_swapped = [name.lower()[:3] for name in own.axes] == ["lat", "lon"]
            apart = call("great_circles", *(axes[::-1] if is_swapped else axes))
        self.setup += (f"apart <- unname({apart})",)
        if own.structure == "corAR1":
            return place, "tanh(theta[1] / 2)^round(apart)"
        return place, f"exp(-(apart / mean(apart) / exp(theta[1] - 2)){'^2' * (own.structure == 'corGaus')})"

    def _by_hand(self) -> Refit:
        if any(term.slopes for term in self.formula.random) or DISPERSION in self.spec.parts or self.subset:
            raise NoCounterpartError("nlme has no such correlation beside these slopes or this dispersion")
        if len(self.model.table) > MOST_ROWS_BY_HAND:
            raise NoCounterpartError(
                "nlme has no such correlation, and there are too many rows to do without"
            )
        place, matrix = self._among_places()
        steps, count = [f"v <- ({matrix})[d${place}, d${place}]"], 1
        if self.groups:
            steps.append(f"v <- v * {_same(self._one_group(self.groups))}")
        if self.correlation.has_nugget:
            count += 1
            steps.append("v <- v * plogis(-theta[2]) + diag(plogis(theta[2]), nrow(d))")
        if self.weights:
            steps.append(f"v <- v / tcrossprod(sqrt(with(d, c({self.weights}))))")
        for term in self.formula.random:
            count += 1
            steps.append(
                f"v <- v + exp(theta[{count}]) * {_same(self._one_group(self.data.groups(term.group)))}"
            )
        covariance = "\n  ".join(["function(theta) {", *steps, "v"]) + "\n}"
        return Refit((call("normal_ml", self._without_offsets(), str(count), covariance),), notes=(_BY_HAND,))

    def _latent(self) -> Refit:
        own, group = self.correlation, self._one_group(self.groups)
        nugget = [f"(1 | {self.data.derived('row', 'factor(seq_len(nrow(d)))')})"] if own.has_nugget else []
        times = np.unique(self.places.position)
        if own.tree or own.is_geographic or (own.structure == "corAR1" and np.diff(times).max() > 1):
            place, matrix = self._among_places()
            found = self.glmmtmb(f"propto(0 + {place} | {group}, among)", *nugget)
            steps = [
                f"among <- {matrix}",
                f"dimnames(among) <- rep(list(levels(d${place})), 2)",
                found.calls[0],
            ]
            if "theta" not in matrix:
                self.setup += tuple(steps[:2])
                return found
            profile = "best_theta(" + "\n  ".join(["function(theta) {", *steps]) + "\n})"
            return replace(found, calls=(profile,), notes=(_PROFILED,))
        axes, name = [f"d${axis}" for axis in self.axes], _GLMMTMB[own.structure]
        places = f"factor(round({axes[0]}))" if name == "ar1" else call("numFactor", *axes)
        term = f"{name}(0 + {self.data.derived('place', places)} | {group})"
        found = self.glmmtmb(term, *nugget)
        ranges = np.log(self.reach * np.array([0.2, 2]))
        before = ["0"] * sum(
            len(grouping.entries) for grouping in groupings_of(self.formula.random, self.model.table, 1)
        )
        thetas = (
            vector([*before, "0", start(round(value, 1)), *["-1"] * own.has_nugget])
            for value in {"ar1": np.array([2, -1]), "ou": -ranges}.get(name, ranges)
        )
        return replace(found, calls=(*found.calls, *(f"again(start = list(theta = {t}))" for t in thetas)))


def _same(group: str) -> str:
    return f'outer(d${group}, d${group}, "==")'


def _newick(tree: Tree, labels: list[str]) -> str:
    """Children come after their parents, so working backwards finishes each clade before it is needed."""
    clades: list[list[str]] = [[] for _ in labels]
    for node in range(len(labels) - 1, 0, -1):
        text = f"({','.join(reversed(clades[node]))})" if clades[node] else quote(labels[node], safe="")
        clades[node] = []
        clades[tree.parents[node]].append(f"{text}:{tree.lengths[node]!r}")
    return f"({','.join(reversed(clades[0]))});\n"
