"""From a model's keys to the curve that they define."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from akaike.config.problems import shown
from akaike.config.settings import ModelSettings
from akaike.errors import AkaikeError, listed, suggestion
from akaike.formula.reader import FormulaReader
from akaike.formula.refusals import refuse_risk_sets
from akaike.formula.spec import ModelSpec
from akaike.formula.structure import Expression, Formula, Term
from akaike.formula.syntax import is_operation, parse_tree, walk
from akaike.kinds.curves.catalogue import CATALOGUE

MOST_PARAMETERS = 20
_NO_RANDOM_EFFECTS = (
    "a curve takes no random effects. Let a parameter differ by group, as in `parameters: {%s: ~ site}`."
)


@dataclass(frozen=True)
class Curve:
    """`mean` knows the data only as `inputs`, called #0, #1 and so on, so no column hides a parameter."""

    mean: Expression
    parameters: tuple[str, ...] = field(compare=False)
    inputs: tuple[Expression, ...]
    name: str = field(default="", compare=False)  # in the catalogue
    weights: Expression | None = None

    @property
    def input_names(self) -> list[str]:
        return [f"#{j}" for j in range(len(self.inputs))]

    def __str__(self) -> str:
        inputs = [piece.arguments[0] if piece.calls("I") else piece for piece in self.inputs]
        return str(substituted(self.mean, dict(zip(self.input_names, inputs, strict=True))))


def parse_curve(model: ModelSettings, reader: FormulaReader) -> ModelSpec:
    if model.link not in (None, "identity"):
        raise AkaikeError("a curve is the mean itself, so it takes no `link`. Remove it.")
    formulas, start = model.options.get("parameters", {}), model.options.get("start", {})
    if "curve" in model.options:
        formula, curve = _from_catalogue(model.options["curve"], model.formula, reader)
    else:
        formula, curve = _of_ones_own(model.formula, tuple(formulas | start), reader)
    for key, names in (("parameters", formulas), ("start", start)):
        for name in set(names) - set(curve.parameters):
            advice = suggestion(name, curve.parameters)
            raise AkaikeError(f"`{key}` has {shown(name)}, which is no parameter of {curve.name}. {advice}")
    parts = {n: _part(n, formulas[n], formula, reader) for n in curve.parameters if n in formulas}
    parts = {name: part for name, part in parts.items() if part.terms}
    options = model.options | ({} if curve.name else {"formula": model.formula})
    wording = f"{str(formula).partition(' ~ ')[0]} ~ {curve}"
    return ModelSpec(
        model.name, "curves", formula, model.family, None, parts, tuple(parts), options, curve, wording
    )


def _from_catalogue(name: str, text: str, reader: FormulaReader) -> tuple[Formula, Curve]:
    formula, entry = reader.formula(text), CATALOGUE[name]
    refuse_risk_sets(formula)
    first, predictors = next(iter(entry.meanings)), formula.predictors
    if formula.random:
        raise AkaikeError(_NO_RANDOM_EFFECTS % first)
    if len(predictors) != 1:
        raise AkaikeError(
            f"the curve {name} takes one predictor, as in y ~ x, and this formula has "
            f"{listed(predictors) or 'none'}. "
            + (
                f"Put the others under `parameters`, as in {{{first}: ~ {predictors[-1]}}}."
                if predictors
                else "For a model that is no curve, set `curve: none`."
            )
        )
    is_plain = not any(map(predictors[0].calls, ("s", "te", "ti", "poly", "factor")))
    if formula.offsets or not formula.intercept or not is_plain:
        raise AkaikeError(
            f"the curve {name} takes one number as its predictor, as in y ~ x or y ~ log(x), and nothing "
            "more. To multiply it by an effort, write the formula out, and list its `parameters`."
        )
    mean = FormulaReader().expression(entry.mean, bound=(*entry.meanings, "x"))
    mean = substituted(mean, {"x": Expression("name", "#0")})
    return formula, Curve(mean, tuple(entry.meanings), predictors, name)


def _of_ones_own(text: str, names: tuple[str, ...], reader: FormulaReader) -> tuple[Formula, Curve]:
    tree = parse_tree(text)
    if not is_operation(tree, "~") or len(tree.arguments) != 2:
        raise AkaikeError("a formula is a response, then '~', then the curve, as in y ~ a * x^b.")
    if not 0 < len(names) <= MOST_PARAMETERS:
        raise AkaikeError(f"`parameters` lists from 1 to {MOST_PARAMETERS} names, and has {len(names)}.")
    brackets = [node.arguments[0] for node in walk(tree) if is_operation(node, "(")]
    if any(is_operation(inside, "|", "||") and inside.arguments[0].kind == "number" for inside in brackets):
        raise AkaikeError(_NO_RANDOM_EFFECTS % names[0])
    typed = dict.fromkeys(node.text for node in walk(tree.arguments[1]) if node.kind == "name")
    if absent := [name for name in names if name not in typed]:
        others = [name for name in typed if name not in names]
        raise AkaikeError(
            f"the parameter {shown(absent[0])} is not in the formula, whose other names are "
            f"{listed(others, most=12) or 'none'}. Check its spelling. For a named curve, set `curve`; for a "
            "regression, set `parameters: none`."
        )
    formula = reader.formula(re.split("[~\N{TILDE OPERATOR}\N{SMALL TILDE}]", text)[0] + "~ 1")
    refuse_risk_sets(formula)
    inputs: list[Expression] = []
    mean = _without_data(reader.expression(tree.arguments[1], bound=names), names, inputs)
    columns = dict.fromkeys(node for piece in inputs for node in walk(piece) if node.kind == "name")
    for outcome in formula.outcomes[:1]:
        if set(outcome.columns) <= {column.text for column in columns}:
            raise AkaikeError(f"the response, {outcome}, is also on the right of '~'. Take it out.")
    terms = tuple(Term((column,)) for column in columns)
    return replace(formula, terms=terms), Curve(mean, names, tuple(inputs))


def _part(name: str, text: str, mean: Formula, reader: FormulaReader) -> Formula:
    try:
        if any(is_operation(node, "|", "||") for node in walk(parse_tree(text))):
            raise AkaikeError(_NO_RANDOM_EFFECTS % name)
        part = reader.part_formula(text, mean)
        if part.offsets or any(p.calls(smooth) for p in part.predictors for smooth in ("s", "te", "ti")):
            raise AkaikeError("a parameter takes no offset or smooth. Write plain terms, as in ~ sex.")
    except AkaikeError as error:
        raise AkaikeError(f"under `parameters`, for {name}: {error}") from None
    return part


def _without_data(node: Expression, parameters: Collection[str], inputs: list[Expression]) -> Expression:
    """Moves whatever needs no parameter to `inputs`."""
    if not node.columns or (node.kind == "name" and node.text in parameters):
        return node
    if any(name in parameters for name in node.columns):
        return replace(node, arguments=tuple(_without_data(a, parameters, inputs) for a in node.arguments))
    if node not in inputs:
        inputs.append(node)
    return Expression("name", f"#{inputs.index(node)}")


def substituted(node: Expression, meanings: Mapping[str, Expression]) -> Expression:
    if node.kind == "name":
        return meanings.get(node.text, node)
    return replace(node, arguments=tuple(substituted(side, meanings) for side in node.arguments))
