"""statsmodels' independent refit of the best model."""

import warnings
from typing import Any

import numpy as np

from akaike.arrays import Floats
from akaike.boundary.fits import Trouble
from akaike.checks.records import Check
from akaike.families.truncated import Truncated
from akaike.kinds.regression import DISPERSION
from akaike.kinds.regression.estimation.rowwise import RowwiseFit
from akaike.kinds.regression.predictors import MEAN

AGREEMENT = 0.01
MOST_MIXED_GROUPS = 1000
GLM_LINKS = {
    "identity": "Identity",
    "log": "Log",
    "inverse": "InversePower",
    "logit": "Logit",
    "probit": "Probit",
    "cloglog": "CLogLog",
}


class NoSuchModelError(Exception):
    """Completes "statsmodels cannot fit ..."."""


def independent_refit(model: RowwiseFit) -> Check:
    name = "independent refit"
    try:
        # Recorded too, since statsmodels turns its warnings on as it loads.
        with warnings.catch_warnings(action="ignore", record=True):
            theirs = _Refit(model).loglik()
    except NoSuchModelError as error:
        return Check(
            name, "note", None, f"statsmodels cannot fit {error}, so the best model was not refitted."
        )
    except (ValueError, np.linalg.LinAlgError):
        theirs = np.nan
    gap = theirs - float(model.fit.loglik[0]) if np.isfinite(theirs) else np.nan
    if abs(gap) <= AGREEMENT:
        size = "0.000001" if abs(gap) < 1e-6 else f"{abs(gap):.6f}"
        return Check(
            name,
            "pass",
            gap,
            f"statsmodels' own fit of the best model has the same log-likelihood, to within {size}.",
        )
    if gap > 0:
        message = (
            f"statsmodels finds a log-likelihood {gap:.3f} higher for the best model, so its fit here may "
            "not be the maximum. Please report this."
        )
        return Check(name, "fail", gap, message)
    outcome = "did not converge" if np.isnan(gap) else f"stopped {-gap:.3f} short of this log-likelihood"
    return Check(
        name, "note", None if np.isnan(gap) else gap, f"statsmodels' own fit of the best model {outcome}."
    )


class _Refit:
    """From statsmodels' own starting values. The penalised part of a smooth is given to it as an offset."""

    def __init__(self, model: RowwiseFit) -> None:
        blueprint, active = model.blueprint, model.estimates.active[0]
        self.model, self.family, self.y = model, blueprint.family, blueprint.response.y
        free = active[blueprint.slices.mean] & ~blueprint.mean.is_penalised
        self.columns = blueprint.matrices.mean[:, free]
        self.offset = model.fixed_eta[0] - self.columns @ model.parameters[0, blueprint.slices.mean][free]
        self.zero_columns, self.zero_offset = blueprint.matrices.parts[
            blueprint.zero.part if blueprint.zero else MEAN
        ]
        if blueprint.zero:
            self.zero_columns = self.zero_columns[:, active[blueprint.slices.zero]]
        self.shape = model.shape
        self.is_at_limit = bool(model.fit.has(Trouble.SHAPE_AT_LIMIT)[0])

    def loglik(self) -> float:
        blueprint = self.model.blueprint
        if not self.columns.size:
            raise NoSuchModelError("a model without coefficients")
        if blueprint.zero and self.zero_offset is not None:
            raise NoSuchModelError("an offset in a zero part")
        if DISPERSION in blueprint.spec.parts:
            raise NoSuchModelError("a formula for the dispersion")
        weights = self.model.blueprint.response.precisions, self.model.blueprint.response.multipliers
        if any(own is not None for own in weights) and not blueprint.is_glm:
            raise NoSuchModelError("weights in this kind of model")
        if self.family.name.endswith(("compois", "ordbeta")) or (blueprint.zero and not self.family.is_count):
            raise NoSuchModelError(f"the {blueprint.distribution.label} family")
        if blueprint.groupings:
            return self._mixed()
        if self.model.batch.active[0, blueprint.slices.smooth].any() and not blueprint.is_glm:
            raise NoSuchModelError("a smooth with this family")
        if (
            blueprint.zero
            or isinstance(self.family, Truncated)
            or (self.family.name == "negbin1" and not self.is_at_limit)
        ):
            return self._counts()
        return self._beta() if self.family.name == "beta" else self._glm()

    def _jacobian(self) -> float:
        return -float(np.log(self.y).sum()) if self.family.name == "lognormal" else 0.0

    def _link(self) -> Any:
        from statsmodels.genmod.families import links

        distribution = self.model.blueprint.distribution
        return getattr(links, GLM_LINKS["identity" if distribution.is_linear else distribution.link.name])()

    def _glm(self) -> float:
        """At our shape, since its own estimates of shapes are not maximum likelihood."""
        from statsmodels.genmod import families
        from statsmodels.genmod.generalized_linear_model import GLM

        link, y, trials, scale = (
            self._link(),
            self.family.working(self.y),
            self.model.blueprint.response.trials,
            1.0,
        )
        if self.family.is_normal:
            family, scale = families.Gaussian(link), self.shape[0] ** 2
        elif self.family.name == "gamma":
            family, scale = families.Gamma(link), 1 / self.shape[0]
        elif self.family.name == "tweedie":
            family, scale = families.Tweedie(link, self.shape[0]), self.shape[1]
        elif self.family.shapes and not self.is_at_limit:
            if self.family.name != "negbin":
                raise NoSuchModelError(f"the {self.family.name} family")
            family = families.NegativeBinomial(link, 1 / self.shape[0])
        else:
            family = families.Poisson(link) if self.family.is_count else families.Binomial(link)
        response = self.model.blueprint.response
        glm = GLM(
            y if trials is None else np.column_stack([y, trials - y]),
            self.columns,
            family,
            self.offset,
            freq_weights=response.multipliers,
            var_weights=response.precisions,
        )
        return float(glm.loglike(glm.fit(wls_method="qr").params, scale)) + self._jacobian()

    def _beta(self) -> float:
        from statsmodels.othermod.betareg import BetaModel

        if self.model.blueprint.matrices.offset is not None:
            raise NoSuchModelError("an offset in a beta model")
        return _maximum(BetaModel(self.y, self.columns, link=self._link()))

    def _counts(self) -> float:
        from statsmodels.discrete import count_model, discrete_model, truncated_model

        distribution, y = self.model.blueprint.distribution, self.y
        if not distribution.has_default_link:
            raise NoSuchModelError("this family with this link")
        is_poisson = not self.family.shapes or self.is_at_limit
        options = {} if is_poisson else {"p": 1 if self.family.name.endswith("negbin1") else 2}
        if not distribution.zero_part and not self.family.lacks_zero:
            return _maximum(discrete_model.NegativeBinomialP(y, self.columns, offset=self.offset, **options))
        if distribution.conditional.lacks_zero:
            kind = (
                truncated_model.TruncatedLFPoisson
                if is_poisson
                else truncated_model.TruncatedLFNegativeBinomialP
            )
            positive = kind(y[y > 0], self.columns[y > 0], offset=self.offset[y > 0], **options)
            zeros = _maximum(discrete_model.Logit(y == 0, self.zero_columns)) if distribution.zero_part else 0
            # Its gradient forgets p, so it is wrong for type 1.
            search = {"method": "lbfgs", "approx_grad": True} if options.get("p") == 1 else {}
            return _maximum(positive, **search) + zeros
        kind = count_model.ZeroInflatedPoisson if is_poisson else count_model.ZeroInflatedNegativeBinomialP
        return _maximum(
            kind(y, self.columns, self.zero_columns, offset=self.offset, **options),
            self._near_ours(is_poisson),
        )

    def _near_ours(self, is_poisson: bool) -> Floats:
        """From its own start, its search for a zero-inflated model often steps to a negative dispersion."""
        slices, active = self.model.blueprint.slices, self.model.estimates.active[0]
        zero, mean = (self.model.parameters[0, part][active[part]] for part in (slices.zero, slices.mean))
        extra = [] if is_poisson else [1 / self.shape[0] if self.family.name == "negbin" else self.shape[0]]
        return np.asarray(0.97 * np.concatenate([zero, mean, extra]))

    def _mixed(self) -> float:
        blueprint = self.model.blueprint
        grouping = blueprint.groupings[0]
        if not blueprint.distribution.is_linear:
            raise NoSuchModelError("a mixed model of this family and link by maximum likelihood")
        if len(blueprint.spec.formula.random) > 1 or grouping.count > MOST_MIXED_GROUPS:
            raise NoSuchModelError("several random terms, or so many groups, in reasonable time")
        from statsmodels.regression.mixed_linear_model import MixedLM

        y = self.family.working(self.y) - self.offset
        mixed = MixedLM(y, self.columns, grouping.codes, grouping.matrix / blueprint.mean.unit)
        # Its default search often stops short of a small variance, or scores it as infinite.
        return float(mixed.fit(reml=False, method="powell").llf) + self._jacobian()


def _maximum(model: Any, *starts: Floats, **search: Any) -> float:
    options = {"maxiter": 500, "disp": False, "skip_hessian": True} | (
        search or {"method": "bfgs", "gtol": 1e-7}
    )
    return float(np.fmax.reduce([model.fit(start_params=start, **options).llf for start in (None, *starts)]))
