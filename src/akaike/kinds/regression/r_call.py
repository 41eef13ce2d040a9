"""A regression in R: by lm, glm, glm.nb, lme4, mgcv or glmmTMB, whichever is the plainest that can fit it."""

from dataclasses import replace

import numpy as np

from akaike.design.smooths import SmoothBasis
from akaike.formula.hierarchy import is_smooth
from akaike.formula.smooths import smooth_of
from akaike.formula.structure import Formula, RandomTerm
from akaike.frame import variables
from akaike.kinds.regression import DISPERSION, ZERO_PARTS, weights_of
from akaike.kinds.regression.validation import checked_distribution
from akaike.outputs.r_script.data import code
from akaike.outputs.r_script.families import observed
from akaike.outputs.r_script.records import Leader, NoCounterpartError, Refit
from akaike.outputs.r_script.syntax import call, number, string, vector

_BASE = {"gaussian": "gaussian", "gamma": "Gamma", "poisson": "poisson", "binomial": "binomial"}
_MGCV = _BASE | {"negbin": "nb", "beta": "betar", "tweedie": "tw"}
_GLMMTMB = {"gamma": "Gamma", "beta": "beta_family", "negbin": "nbinom2", "negbin1": "nbinom1"}

JACOBIAN = (
    "A lognormal model is fitted to the logarithm. Its likelihood is that of the response itself once the "
    "sum of the logarithms is taken off."
)
_SHAPE = "R only approximates a Gamma model's shape, so the likelihood is taken at the best one."
_QUADRATURE = "The random effect is integrated out by quadrature, and not by Laplace's approximation."
_SATURATED = "With it, glmer leaves out the saturated model's log-likelihood, which is put back."
_HELD = (
    "With random effects, gam chooses the smooths. Their penalised part is then held fixed, and the rest is "
    "fitted as a mixed model, whose likelihood is the one that akaike ranks."
)
_HURDLE = "The zeros of a hurdle are a binomial model of their own."


def refit(model: Leader) -> Refit:
    return Calls(model).plainest()


class Calls:
    def __init__(self, model: Leader) -> None:
        self.model, self.data, self.spec, self.formula = model, model.data, model.spec, model.spec.formula
        self.distribution = distribution = checked_distribution(model.spec)
        self.observed = seen = observed(model, weights_of(model.spec))
        self.is_logged = distribution.family.name == "lognormal"
        self.family = "gaussian" if self.is_logged else distribution.family.name
        self.link = "identity" if self.is_logged else distribution.link.name
        self.response = f"log({seen.y})" if self.is_logged else seen.response
        self.weights = seen.precisions or seen.multipliers
        self.zero_part = next((part for part in ZERO_PARTS.values() if part in self.spec.parts), "")
        # glmmTMB's own lognormal is another model, so a hurdle on ours is fitted in two pieces.
        self.subset = f"{seen.y} > 0" if self.is_logged and self.zero_part else ""
        self.has_parts = DISPERSION in self.spec.parts or bool(self.zero_part and not self.subset)
        self.is_linear = (self.family, self.link) == ("gaussian", "identity") and not self.has_parts
        self.rows = "d"
        self.held: list[str] = []  # the terms that stand for smooths in a mixed model

    def plainest(self) -> Refit:
        if any(map(is_smooth, self.formula.terms)):
            found = self._gam()
        elif self.formula.random:
            found = self._mixed()
        elif self.is_linear:
            found = Refit((self._call("lm"),))
        elif self.has_parts or self.family not in (*_BASE, "negbin"):
            found = self.glmmtmb()
        else:
            found = self._glm()
        return self.on_own_scale(found)

    def _mixed(self) -> Refit:
        if self.spec.options.get("integration") == "quadrature" and not self.distribution.is_linear:
            return self._by_quadrature()
        return self._lmer() if self.is_linear and not self.diagonal_terms() else self.glmmtmb()

    def on_own_scale(self, found: Refit) -> Refit:
        if not self.is_logged:
            return found
        y, notes = self.observed.y, (*found.notes, JACOBIAN)
        positive = f"{y}[{self.subset}]" if self.subset else y
        loglik = f"{found.loglik or 'logLik(fit)'} - with(d, sum(log({positive})))"
        if self.subset:
            zeros = self.data.formula(self.spec.parts[self.zero_part], f"{y} == 0")
            loglik, notes = f"{loglik} + logLik(glm({zeros}, family = binomial, data = d))", (*notes, _HURDLE)
        return replace(found, loglik=loglik, notes=notes)

    def _call(self, function: str, *extra: str, **arguments: str) -> str:
        formula = self.data.formula(self.formula, self.response, [*self.held, *self._random_terms(), *extra])
        named = {"data": self.rows, "weights": self.weights, "subset": self.subset} | arguments
        return call(function, formula, **named)

    def _family(self, name: str) -> str:
        is_default = self.link == {"gaussian": "identity", "gamma": "inverse"}.get(
            self.family, self.distribution.family.links[0]
        )
        return call(name, link=None if is_default else string(self.link))

    def diagonal_terms(self) -> list[RandomTerm]:
        """From `(f || g)`, where f has several columns. Each contrast has a variance of its own."""
        with_intercept = {term.group for term in self.formula.random if term.intercept}
        return [
            term
            for term in self.formula.random
            if not term.intercept and term.group in with_intercept and len(term.slopes) == 1
            if any(
                variables.is_factor(v, self.model.table) or v.calls("poly") for v in term.slopes[0].variables
            )
        ]

    def _random_terms(self) -> list[str]:
        diagonal, found = self.diagonal_terms(), []
        for term in self.formula.random:
            group, slopes = ":".join(self.data.groups(term.group)), list(map(self.data.term, term.slopes))
            own = [other.slopes[0] for other in diagonal if other.group == term.group]
            if own and term.intercept:
                if slopes:
                    raise NoCounterpartError("glmmTMB has no such mix of correlated and independent slopes")
                found.append(f"diag({' + '.join(['1', *map(self.data.term, own)])} | {group})")
            elif term not in diagonal:
                found.append(f"({' + '.join(['0'] * (not term.intercept) + slopes) or '1'} | {group})")
        return found

    def _glm(self) -> Refit:
        is_negbin = self.family == "negbin"
        if is_negbin:
            calls = [self._call("glm.nb", link=self.link * (self.link != "log"))]
        else:
            calls = [self._call("glm", family=self._family(_BASE[self.family]))]
        if self.family in ("gamma", "negbin") or not self.distribution.has_default_link:
            calls.append(call("again", start=vector(self.model.starts(self.formula)), maxit="200"))
        notes: tuple[str, ...] = ()
        if is_negbin and self.model.is_at_boundary:
            calls.append(self._call("glm", family=self._family("poisson")))
            notes = ("Where theta is infinite, the negative binomial is the Poisson.",)
        return self._with_true_loglik(Refit(tuple(calls), ("MASS",) * is_negbin, notes=notes))

    def _with_true_loglik(self, found: Refit) -> Refit:
        if self.family == "gamma":
            return replace(found, loglik="at_best_shape(fit)", notes=(*found.notes, _SHAPE))
        if self.family == "binomial" and self.weights and self.model.space.response.trials is None:
            note = "R's own logLik would round the weights."
            loglik = "sum(fit$prior.weights * dbinom(fit$y, 1, fitted(fit), log = TRUE))"
            return replace(found, loglik=loglik, notes=(*found.notes, note))
        return found

    def _lmer(self) -> Refit:
        again = 'again(control = lmerControl(optimizer = "bobyqa"))'
        return Refit((self._call("lmer", REML="FALSE"), *self.model.rescaled(), again), ("lme4",))

    def _gam(self) -> Refit:
        random, data = self.formula.random, self.data
        if self.has_parts or self.subset or self.family not in _MGCV:
            raise NoCounterpartError("mgcv has no smooths for this family, or beside further parts")
        if any(term.slopes for term in random):
            raise NoCounterpartError("mgcv has no such random slopes")
        plain = replace(self.formula, terms=tuple(t for t in self.formula.terms if not is_smooth(t)))
        bases = [
            SmoothBasis(smooth, self.model.table, self.spec.options.get("knots") or {})
            for smooth in filter(None, map(smooth_of, self.formula.terms))
        ]
        knots: dict[str, str] = {}
        smooths = [self._smooth(basis, knots) for basis in bases]
        smooths += [call("s", *data.groups(term.group), bs='"re"') for term in random]
        gam = call(
            "gam",
            data.formula(plain, self.response, smooths),
            data="d",
            weights=self.weights,
            family=self._family(_MGCV[self.family]),
            knots=call("list", **knots) if knots else "",
            method='"REML"',
        )
        if not random:
            count = sum(len(basis.penalties) for basis in bases)
            others = (f"again(in.out = list(sp = rep({sp}, {count}), scale = 1))" for sp in (0.001, 1000))
            return self._with_true_loglik(Refit((gam, *others), ("mgcv",)))
        self.formula, self.rows = plain, f"with_smooths({gam})"
        has_lines = any((basis.penalties.sum(axis=0) == 0).any() for basis in bases)
        self.held = [*["straight"] * has_lines, "offset(curved)"]
        mixed = self._mixed()
        notes = (_HELD, *mixed.notes)
        return replace(mixed, calls=mixed.calls[:1], packages=("mgcv", *mixed.packages), notes=notes)

    def _smooth(self, basis: SmoothBasis, knots: dict[str, str]) -> str:
        """Adds the ends of any cycle to `knots`. mgcv refuses a basis larger than the distinct values."""
        smooth, subjects = basis.smooth, []
        for subject in smooth.subjects:
            name = self.data.numbers(subject)
            if subject in basis.cycles:
                name = name if subject.kind == "name" else self.data.derived(name, f"with(d, c({name}))")
                knots[name] = vector(map(number, basis.cycles[subject]))
            subjects.append(code(name))
        margins = np.hsplit(basis.points(self.model.table), len(smooth.sizes))
        sizes = map(min, smooth.sizes, (len(np.unique(points, axis=0)) for points in margins))
        by = smooth.by and code(self.data.variable(smooth.by))
        return str(replace(smooth, subjects=tuple(subjects), sizes=tuple(sizes), by=by).expression)

    def glmmtmb(self, *extra: str) -> Refit:
        """`extra` are further terms of the mean."""
        parts, family = self.spec.parts, _GLMMTMB.get(self.family, self.family)
        if self.zero_part and family == "Gamma":
            family = "ziGamma"
        if self.distribution.conditional.name.startswith("truncated_"):
            whole = self.family.removeprefix("truncated_")
            family = f"truncated_{_GLMMTMB.get(whole, whole)}"
        by_weight = [f"offset(-log({self.weights}) / 2)"] * bool(self.observed.precisions)
        starts = {"beta": vector(self.model.starts(self.formula))}
        named = {"family": self._family(family), "weights": self.observed.multipliers}
        if self.zero_part and not self.subset:
            named["ziformula"] = self.data.formula(parts[self.zero_part])
            starts["betazi"] = vector(self.model.starts(parts[self.zero_part], self.zero_part))
        if DISPERSION in parts or by_weight:
            named["dispformula"] = self.data.formula(parts.get(DISPERSION, Formula(None)), extra=by_weight)
        if self.family == "binomial" and self.weights and not self.observed.failures:
            self.response = f"cbind({self.response}, 1 - {self.response})"  # or the weights would be trials
        from_ours = call("again", start=call("list", **starts))
        calls = self._call("glmmTMB", *extra, **named), *self.model.rescaled(), from_ours
        # glmmTMB gives no logLik where a variance or a part is at its boundary.
        return Refit(calls, ("glmmTMB",), "-fit$fit$objective" * self.model.is_at_boundary)

    def _by_quadrature(self) -> Refit:
        seen = self.observed
        if self.family in ("poisson", "binomial") and not self.has_parts and not self.weights:
            at_data = seen.y if self.family == "poisson" else f"{seen.y} / ({seen.y} + {seen.failures})"
            saturated = f"with(transform(d, mu = {at_data}), sum({seen.log_density(self.family)}))"
            is_binary = self.family == "binomial" and not seen.failures
            fitted = self._call("glmer", family=self._family(self.family), nAGQ="100")
            calls = fitted, *self.model.rescaled(), 'again(control = glmerControl(optimizer = "bobyqa"))'
            if is_binary:
                return Refit(calls, ("lme4",), notes=(_QUADRATURE,))
            return Refit(calls, ("lme4",), f"logLik(fit) + {saturated}", (_QUADRATURE, _SATURATED))
        density = seen.log_density(self.distribution.conditional.name)
        if not density or self.is_logged:
            raise NoCounterpartError("R has no quadrature for this family")
        if self.distribution.zero_part == "hurdle":
            density = f"ifelse(rep_len({seen.y} == 0, length(mu)), log(zero), log1p(-zero) + {density})"
        elif self.zero_part:
            density = f"log(zero * ({seen.y} == 0) + (1 - zero) * exp({density}))"
        loglik = f"by_quadrature(fit, function(mu, phi, zero) with(d, {seen.weighted(density)}))"
        return replace(self.glmmtmb(), loglik=loglik, notes=(_QUADRATURE,))
