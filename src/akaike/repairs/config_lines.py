"""Config lines to paste under a dataset, each in the place of any key of the same name."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from akaike.config.document import yaml_quoted
from akaike.config.settings import ModelSettings
from akaike.families.registry import FAMILIES
from akaike.formula.structure import Expression, Formula
from akaike.repairs.rewriting import PLACEHOLDER, Rewriter


def dataset_lines(rewriter: Rewriter, models: Sequence[ModelSettings]) -> str:
    """What turns the config's own models into these."""
    typed = rewriter.settings.models
    before, after = [_keys(model) for model in typed], [_new_keys(rewriter, model) for model in models]
    for model, old, new in zip(models, before, after, strict=True):
        new |= {key: _undone(key, model) for key in old if key not in new}
    if rewriter.settings.is_all_subsets:
        changed = {key: value for key, value in after[0].items() if value != before[0].get(key)}
        if rewriter.parse(models[0]).formula != rewriter.frame.specs[0].formula:
            changed = {"all_subsets": _formula(rewriter, models[0])} | changed
        return "\n".join(f"{key}: {_yaml(value)}" for key, value in changed.items())
    # Which keys the config gave for the dataset, and which for a model, is no longer known.
    shared = {k: v for k, v in after[0].items() if all(keys.get(k) == v for keys in after)}
    shared = {k: v for k, v in shared.items() if (k, v) != ("family", "gaussian") or v != before[0][k]}
    some = {key: "none" for keys in after for key in keys if key != "link"}
    lines = [*(f"{key}: {_yaml(value)}" for key, value in shared.items()), "models:"]
    for model, keys in zip(models, after, strict=True):
        own = {k: v for k, v in (some | keys).items() if any(other.get(k) != v for other in after)}
        lines.append(f"  {_named(rewriter, model, own)}")
    return "\n".join(lines)


def model_line(rewriter: Rewriter, model: ModelSettings) -> str:
    """One more entry for `models`, which takes nothing from the dataset's keys."""
    inherited = {key for other in rewriter.settings.models for key in _keys(other)} - _keys(model).keys()
    return _named(
        rewriter, model, _new_keys(rewriter, model) | {key: _undone(key, model) for key in sorted(inherited)}
    )


def _named(rewriter: Rewriter, model: ModelSettings, keys: dict[str, Any]) -> str:
    formula = _formula(rewriter, model)
    return f"{_yaml(model.name)}: {_yaml({'formula': formula} | keys if keys else formula)}"


def _keys(model: ModelSettings) -> dict[str, Any]:
    return {"family": model.family, **({"link": model.link} if model.link else {}), **model.options}


def _new_keys(rewriter: Rewriter, model: ModelSettings) -> dict[str, Any]:
    parts = {part.replace(" ", "_"): formula for part, formula in rewriter.parse(model).parts.items()}
    return {
        key: _with_references(rewriter, parts[key]) if key in parts else value
        for key, value in _keys(model).items()
    }


def _undone(key: str, model: ModelSettings) -> str:
    return FAMILIES[model.family].links[0] if key == "link" and model.family in FAMILIES else "none"


def _formula(rewriter: Rewriter, model: ModelSettings) -> str:
    """With `responses`, the line serves every species."""
    spec = rewriter.parse(model)
    if spec.wording:
        return model.formula

    def general(node: Expression) -> Expression:
        is_response = node == Expression("name", rewriter.response or "")
        name = PLACEHOLDER if is_response else node.text
        return replace(node, text=name, arguments=tuple(map(general, node.arguments)))

    response, failures = (side and general(side) for side in (spec.formula.response, spec.formula.failures))
    return _with_references(rewriter, replace(spec.formula, response=response, failures=failures))


def _with_references(rewriter: Rewriter, formula: Formula) -> str:
    def releveled(variable: Expression) -> Expression:
        column = variable.arguments[0] if variable.calls("factor") else variable
        if column.kind != "name" or column.text not in rewriter.references:
            return variable
        return Expression("call", "relevel", (variable, Expression("text", rewriter.references[column.text])))

    terms = (replace(term, variables=tuple(map(releveled, term.variables))) for term in formula.terms)
    return str(replace(formula, terms=tuple(terms)))


def _yaml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
    is_word = isinstance(value, str) and re.fullmatch(r"[A-Za-z]\w*", value)
    if isinstance(value, str) and '"' in value:
        return yaml_quoted(value)
    return str(value) if is_word else json.dumps(value, ensure_ascii=False)
