"""Responses that are categories: in order, by cumulative logits, or not, by baseline-category logits."""

from akaike.config.kinds import Kind, Vocabulary
from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError
from akaike.formula.refusals import refuse_smooths
from akaike.formula.spec import ModelSpec


class Categories(Kind):
    name = "categories"
    keys = {}  # noqa: RUF012
    families = ("ordinal", "multinomial")

    def parse(self, model: ModelSettings, words: Vocabulary) -> ModelSpec:
        spec = super().parse(model, words)
        formula, family = spec.formula, f"the family {spec.family}"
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
        if spec.family == "multinomial" and (formula.random or formula.offsets):
            raise AkaikeError(
                f"{family} takes no random effects or offsets. If the categories have an order, use "
                "`family: ordinal`. Otherwise model one category against the rest with `family: binomial`."
            )
        for term in formula.random:
            if term.slopes:
                raise AkaikeError(
                    f"{family} takes random intercepts only. For {term}, write (1 | {term.group})."
                )
        return spec


KIND = Categories()
