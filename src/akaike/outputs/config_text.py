"""One dataset's settings as a config file of their own, from which its analysis can be repeated."""

from typing import Any

import yaml

from akaike.config.kinds import kind_of
from akaike.config.settings import ModelSettings, Settings

_NOT_KEYS = ("name", "folder", "models", "is_all_subsets", "formula", "options", "tables")


def config_keys(settings: Settings) -> dict[str, Any]:
    """The keys that differ from their defaults, and the seed in case its default ever changes."""
    keys = _changed(settings, Settings("", ())) | {"seed": settings.seed}
    if settings.missing_in:
        keys["missing"] = keys.pop("missing_in")
    if len(settings.data) == 1:
        keys["data"] = settings.data[0]
    models = [_changed(model, ModelSettings("", "")) | _as_lists(model.options) for model in settings.models]
    first = settings.models[0]
    shared = {key: value for key, value in models[0].items() if _all_have(models, key, value)}
    if settings.is_all_subsets:
        return keys | shared | {"all_subsets": first.formula}
    if kind_of(first).stands_for_models(first.options):
        return keys | shared
    named = {}
    for model, changed in zip(settings.models, models, strict=True):
        own = {key: value for key, value in changed.items() if key not in shared}
        named[model.name] = {"formula": model.formula, **own} if own else model.formula
    return keys | shared | {"models": named}


def config_text(settings: Settings) -> str:
    config = {"datasets": {settings.name: config_keys(settings)}}
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=100_000)


def _all_have(models: list[dict[str, Any]], key: str, value: object) -> bool:
    """Named models share only a family, so that nothing hangs on how the other keys are inherited."""
    return len(models) == 1 or (key == "family" and all(keys.get(key) == value for keys in models))


def _changed(record: object, defaults: object) -> dict[str, Any]:
    return {
        key: _as_lists(value)
        for key, value in vars(record).items()
        if key not in _NOT_KEYS and value != getattr(defaults, key)
    }


def _as_lists(value: object) -> Any:
    if isinstance(value, dict):
        return {key: _as_lists(item) for key, item in value.items()}
    return [_as_lists(item) for item in value] if isinstance(value, tuple) else value
