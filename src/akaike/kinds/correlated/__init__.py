"""Regressions whose rows are correlated in time, in space or along a tree."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from akaike.config import values
from akaike.config.kinds import Vocabulary
from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError
from akaike.formula.hierarchy import is_smooth
from akaike.formula.spec import ModelSpec, Use, Variable
from akaike.formula.structure import Expression
from akaike.kinds.correlated.notation import Correlation, read_correlation
from akaike.kinds.correlated.tree import read_tree
from akaike.kinds.regression import Regression, weights_of

if TYPE_CHECKING:
    from akaike.frame.table import Column, Table

_ROLES = {
    "time": ("time", Use.AS_IT_IS),
    "space": ("coordinate", Use.NUMBERS),
    "tree": ("species", Use.LEVELS),
}


class Correlated(Regression):
    name = "correlated"
    keys = {**Regression.keys, "correlation": values.text, "tree": values.file_path}  # noqa: RUF012
    file_keys = ("tree",)
    is_fallback = False

    def claims(self, model: ModelSettings) -> bool:
        from akaike.config.kinds import kinds

        others = (kind for kind in kinds().values() if kind is not self)
        return "correlation" in model.options and not any(kind.claims(model) for kind in others)

    def parse(self, model: ModelSettings, words: Vocabulary) -> ModelSpec:
        spec = super().parse(model, words)
        try:
            correlation = read_correlation(model.options["correlation"], words.resolve, weights_of(spec))
        except AkaikeError as error:
            raise AkaikeError(f"under `correlation`, {error}") from None
        if smooths := list(filter(is_smooth, spec.formula.terms)):
            raise AkaikeError(
                f"a model with `correlation` takes no smooths, and this one has {smooths[0]}. Write the "
                f"curve as a polynomial, such as poly({smooths[0].columns[0]}, 3), or set `correlation: "
                "none`."
            )
        if spec.options.get("integration") == "quadrature":
            raise AkaikeError("quadrature cannot integrate out a correlation. Set `integration: laplace`.")
        if correlation.along != "tree":
            return replace(spec, details=correlation)
        if (path := model.options.get("tree")) is None:
            raise AkaikeError(
                f"{correlation.structure} needs a Newick or Nexus file, as in `tree: birds.nwk`."
            )
        return replace(spec, details=replace(correlation, tree=read_tree(words.file_text(path), path)))

    def variables(self, spec: ModelSpec) -> Iterator[Variable]:
        correlation: Correlation = spec.details
        yield from super().variables(spec)
        yield from (
            Variable(Expression("name", axis), *_ROLES[correlation.along]) for axis in correlation.axes
        )
        yield from (Variable(group, "series", Use.LEVELS) for group in correlation.group.variables)

    def own_columns(self, spec: ModelSpec, table: "Table") -> tuple[dict[str, "Column"], list[str]]:
        from akaike.kinds.correlated.columns import own_columns

        return own_columns(spec.details, table)


KIND = Correlated()
