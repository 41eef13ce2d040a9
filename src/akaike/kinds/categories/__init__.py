"""Responses that are categories: in order, by cumulative logits, or not, by baseline-category logits."""

from dataclasses import replace

from akaike.config.kinds import Kind, Vocabulary
from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError
from akaike.formula.refusals import refuse_risk_sets, refuse_smooths
from akaike.formula.spec import ModelSpec


class Categories(Kind):
    name = "categories"
    keys = {}  # noqa: RUF012
    families = ("ordinal", "multinomial")

    def parse(self, model: ModelSettings, words: Vocabulary) -> ModelSpec:
        formula, family = words.reader.formula(model.formula), f"the family {model.family}"
        spec = ModelSpec(model.name, self.name, formula, model.family, model.link, options=model.options)
        refuse_risk_sets(replace(formula, clusters=()))
        refuse_smooths(formula, family)
        if spec.link not in (None, "logit"):
            raise AkaikeError(f"{family} has only the logit link. Remove `link: {spec.link}`.")
        if formula.failures:
            raise AkaikeError(
                f"{family} takes one column of categories, not cbind(). Put a column of counts under "
                "`frequencies`; for a column for each category, `gather` them first."
            )
        if not formula.intercept:
            raise AkaikeError(f"{family} needs its intercepts. Take the 0 or the - 1 out of the formula.")
        if spec.family == "multinomial" and formula.offsets:
            raise AkaikeError(f"{family} takes no offsets. Make {formula.offsets[0]} an ordinary term.")
        for term in formula.random:
            cluster = f"cluster({', '.join(map(str, term.group.variables))})"
            if spec.family == "multinomial":
                raise AkaikeError(f"{family} takes no random effects. To allow for groups, write {cluster}.")
            if term.slopes:
                raise AkaikeError(
                    f"{family} takes random intercepts only. For {term}, write (1 | {term.group}) + "
                    f"{cluster}, whose errors allow for slopes that differ."
                )
        return spec


KIND = Categories()
