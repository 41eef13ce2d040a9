"""From a config file, a loaded config or `compare`'s keywords to each dataset's settings."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from akaike.config import values
from akaike.config.document import Document, Keys, read_document
from akaike.config.files import as_utf8, read_bytes
from akaike.config.kinds import kind_keys, kind_of, kinds
from akaike.config.problems import Problems, shown
from akaike.config.settings import ModelSettings, Settings
from akaike.errors import AkaikeError, suggestion

MAX_BYTES = 2_000_000
MAX_NAMED_MODELS = 10_000
GLOBAL_MODEL = "global"

_FILE_KEYS = ("data", "predict", "sheet", "encoding")
_OUTLINE = "A config starts with `datasets:`, then an indented name for each, and under that its keys."


def load_config(path: str | Path) -> dict[str, Settings | AkaikeError]:
    """A bad dataset fails alone, as an entry. A bad file raises."""
    file = Path(path)
    data, _ = as_utf8(read_bytes(file, str(path), MAX_BYTES), file.name)
    document = read_document(data.decode("utf-8-sig").replace("\N{NO-BREAK SPACE}", " "), file.name)
    problems = [problem for keys, problem in document.duplicates if len(keys) <= 2]
    for key in document.content if isinstance(document.content, dict) else ():
        if key not in ("datasets", "pathvars"):  # the second is Snakemake's
            advice = _OUTLINE if key in dataset_keys() else suggestion(key, ["datasets"])
            problems.append(f"{document.place((key,))}unknown key {shown(key)} at the top. {advice}")
    if problems:
        raise AkaikeError(*problems)
    return _datasets(document, str(file.parent))


def parse_config(mapping: Mapping[Any, Any], folder: str | Path) -> dict[str, Settings | AkaikeError]:
    """As `load_config`. Keys beside `datasets` are left to the workflow that loaded the config."""
    return _datasets(Document("The config", mapping), str(folder))


def settings_from_keywords(keywords: Mapping[str, Any]) -> Settings:
    if given := [key for key in _FILE_KEYS if keywords.get(key) is not None]:
        raise AkaikeError(f"`{given[0]}` is for files named in a config, and compare() takes DataFrames.")
    return _DatasetReader(Document(), ()).settings("data", keywords, folder=None)


def model_keys() -> values.Readers:
    return {"formula": values.text, **values.FAMILY_KEYS, **kind_keys()}


def dataset_keys() -> values.Readers:
    return {**values.DATASET_KEYS, **kind_keys()}


def _datasets(document: Document, folder: str) -> dict[str, Settings | AkaikeError]:
    content = document.content.get("datasets") if isinstance(document.content, Mapping) else None
    if not content or not isinstance(content, Mapping):
        raise AkaikeError(f"{document.name} has no datasets. {_OUTLINE}")
    problems = Problems()
    with problems.gathered(f"{document.place(('datasets',))}`datasets` "):
        content = values.mapping(content, "")
    problems.raise_any()
    datasets: dict[str, Settings | AkaikeError] = {}
    for name, given in content.items():
        try:
            datasets[name] = _DatasetReader(document, ("datasets", name)).settings(name, given, folder)
        except AkaikeError as error:
            datasets[name] = error
    return datasets


class _DatasetReader:
    def __init__(self, document: Document, keys: Keys) -> None:
        self.document = document
        self.keys = keys
        self.problems = Problems()
        self.problems.found += [problem for path, problem in document.duplicates if path[:2] == keys]

    def settings(self, name: str, given: object, folder: str | None) -> Settings:
        if not isinstance(given, Mapping):
            raise AkaikeError(f"{self.place()}dataset {shown(name)} has no keys. {_OUTLINE}")
        found = self.checked(given, dataset_keys())
        shared = {key: found.pop(key) for key in model_keys() if key in found}
        options = {key: value for key, value in shared.items() if value is not None}
        implied = next(filter(None, (kind.stands_for_models(options) for kind in kinds().values())), None)
        if not self.problems.found:  # a misspelt key explains an absent one
            self.check_combination(found, needs_data=folder is not None, has_models=bool(implied))
        self.check_rivals(shared)
        named, formula = found.pop("models", {}), found.pop("all_subsets", implied)
        models = [self.model(model, own, shared) for model, own in named.items()]
        models = models or [_model_settings(GLOBAL_MODEL, {"formula": formula, **shared})]
        for key in options.keys() & kind_keys().keys():
            if all(key in model.options and key not in kind_of(model).keys for model in models):
                self.refuse(f"`{key}` does not apply to {_described(models[0])}. Remove it.", key)
        self.problems.raise_any()
        own = tuple(map(_with_own_keys, models))
        return Settings(name, own, is_all_subsets=not (named or implied), folder=folder or ".", **found)

    def model(self, name: str, given: object, shared: dict[str, Any]) -> ModelSettings:
        keys = ("models", name)
        given = given if isinstance(given, Mapping) else {"formula": given}
        known_problems = len(self.problems.found)
        own = self.checked(given, model_keys(), *keys)
        self.check_rivals(own, *keys)
        if "formula" not in own and len(self.problems.found) == known_problems:
            self.refuse(f"model {shown(name)} needs a formula, as in y ~ a + b.", *keys)
        inherited = dict(shared)
        if own.get("family", shared.get("family", "gaussian")) != shared.get("family", "gaussian"):
            inherited.pop("link", None)
        for kind in kinds().values():
            if any(key in given for key in kind.rival_keys):
                inherited |= dict.fromkeys(kind.rival_keys)
        model = _model_settings(name, {"formula": "", **inherited, **own})
        for key in model.options:
            if key in own and key not in kind_of(model).keys:
                self.refuse(f"`{key}` does not apply to {_described(model)}. Remove it.", *keys, key)
        return model

    def checked(self, given: Mapping[Any, Any], readers: values.Readers, *above: str) -> dict[str, Any]:
        found: dict[str, Any] = {}
        within = f"in model {shown(above[-1])}, " if above else ""
        for typed, value in given.items():
            key = str(typed)
            if key not in readers:
                self.refuse(f"{within}unknown key {shown(key)}. {_advice(key, readers)}", *above, key)
            elif key in kind_keys() and values.is_switched_off(value):
                found[key] = None
            elif value is not None and (key == "missing" or not values.is_unset(value)):
                with self.problems.gathered(f"{self.place(*above, key)}{within}`{key}` "):
                    found[key] = readers[key](value)
        return found

    def check_combination(self, found: dict[str, Any], needs_data: bool, has_models: bool) -> None:
        if needs_data and not (found.get("data") and all(found["data"])):
            self.refuse("`data` must name the table, as in data: plots.csv.", "data")
        if has_models and (found.get("models") or "all_subsets" in found):
            self.refuse("this dataset's other keys give its models. Remove `models` and `all_subsets`.")
        elif not has_models and bool(found.get("models")) == ("all_subsets" in found):
            self.refuse("give either `models`, to name each candidate, or `all_subsets`, with one formula.")
        elif "all_subsets" not in found:
            for key in ("keep", "max_terms", "exclusive"):
                if found.get(key, ()) != ():
                    self.refuse(f"`{key}` goes with `all_subsets`, not with named models. Remove it.", key)
        if "c_hat" in found and found.get("criterion") not in ("QAIC", "QAICc"):
            self.refuse(
                "`c_hat` is used only by QAIC and QAICc. Add `criterion: QAICc`, or remove it.", "c_hat"
            )
        if len(found.get("models", ())) > MAX_NAMED_MODELS:
            self.refuse(f"the limit is {MAX_NAMED_MODELS:,} named models. Use `all_subsets`.", "models")

    def check_rivals(self, found: dict[str, Any], *above: str) -> None:
        for kind in kinds().values():
            if len(both := [key for key in kind.rival_keys if found.get(key)]) > 1:
                problem = f"a model has `{both[0]}` or `{both[1]}`, not both. Name one of each."
                self.refuse(problem, *above, both[1])

    def place(self, *keys: str) -> str:
        return self.document.place((*self.keys, *keys))

    def refuse(self, problem: str, *keys: str) -> None:
        place = self.place(*keys)
        self.problems.add(place + problem if place else problem[0].upper() + problem[1:])


def _model_settings(name: str, keys: dict[str, Any]) -> ModelSettings:
    options = {key: value for key, value in keys.items() if key in kind_keys() and value is not None}
    return ModelSettings(name, **{k: v for k, v in keys.items() if k not in kind_keys()}, options=options)


def _with_own_keys(model: ModelSettings) -> ModelSettings:
    """A model inherits only those of the dataset's keys that its kind knows."""
    return replace(model, options={k: v for k, v in model.options.items() if k in kind_of(model).keys})


def _described(model: ModelSettings) -> str:
    return f"this kind of model ({kind_of(model).name.replace('_', ' ')}, family {model.family})"


def _advice(key: str, readers: values.Readers) -> str:
    if key in dataset_keys():
        return "It applies to the whole dataset: move it up, beside `models`."
    if key == "formula":
        return "Give it as `all_subsets`, or under a name in `models`."
    return suggestion(key[:100], readers)
