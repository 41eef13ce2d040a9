"""Partial likelihoods, which ask who among those at risk had the event: Cox's model and matched sets."""

from collections.abc import Iterator
from dataclasses import replace

from akaike.config.kinds import Kind, Vocabulary
from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError
from akaike.formula.refusals import refuse_smooths
from akaike.formula.spec import ModelSpec, Use, Variable

LINKS = {"cox": "log", "conditional": "logit"}


class RiskSets(Kind):
    name = "risk_sets"
    keys = {}  # noqa: RUF012
    families = tuple(LINKS)

    def parse(self, model: ModelSettings, words: Vocabulary) -> ModelSpec:
        formula, family = words.reader.formula(model.formula), f"the family {model.family}"
        refuse_smooths(formula, family)
        if model.link not in (None, LINKS[model.family]):
            raise AkaikeError(f"{family} has no choice of link. Remove `link: {model.link}`.")
        if model.family == "cox" and not formula.times:
            raise AkaikeError(
                f"{family} needs a time and an event on the left of '~', as in Surv(days, died), or "
                "Surv(start, stop, died)."
            )
        if model.family == "conditional" and (formula.times or formula.failures):
            raise AkaikeError(
                f"{family} takes one column on the left of '~', which is 1 for the case and 0 for the "
                "others. For Surv(), use `family: cox`."
            )
        if model.family == "conditional" and not formula.strata:
            raise AkaikeError(
                f"{family} needs the column of its matched sets, as in used ~ forest + strata(step)."
            )
        if formula.random:
            group = ", ".join(map(str, formula.random[0].group.variables))
            baseline = f" For a baseline hazard of each group's own, write strata({group})."
            raise AkaikeError(
                f"{family} takes no random effects. For errors that allow for the groups, write "
                f"cluster({group}).{baseline * (model.family == 'cox')}"
            )
        # There is no intercept to remove.
        return ModelSpec(
            model.name, self.name, replace(formula, intercept=True), model.family, options=model.options
        )

    def variables(self, spec: ModelSpec) -> Iterator[Variable]:
        yield from super().variables(spec)
        yield from (Variable(time, "time", Use.NUMBERS) for time in spec.formula.times)
        yield from (Variable(column, "stratum", Use.LEVELS) for column in spec.formula.strata)


KIND = RiskSets()
