"""From a config file, a loaded config or `compare`'s keywords to each dataset's settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from akaike.config import values
from akaike.config.document import Document, Keys, read_document
from akaike.config.files import as_utf8, read_bytes
from akaike.config.problems import Problems, shown
from akaike.config.settings import ModelSettings, Settings
from akaike.errors import AkaikeError, suggestion

MAX_BYTES = 2_000_000
MAX_NAMED_MODELS = 10_000
GLOBAL_MODEL = "global"

_ZERO_KEYS = ("zero_inflation", "hurdle")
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
            advice = _OUTLINE if key in values.DATASET_KEYS else suggestion(key, ["datasets"])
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
        found = self.checked(given, values.DATASET_KEYS)
        if not self.problems.found:  # a misspelt key explains an absent one
            self.check_combination(found, needs_data=folder is not None)
        shared = {key: found.pop(key) for key in values.INHERITED_KEYS if key in found}
        self.check_one_zero_part(shared)
        named, formula = found.pop("models", {}), found.pop("all_subsets", None)
        models = [self.model(model, own, shared) for model, own in named.items()]
        self.problems.raise_any()
        models = models or [ModelSettings(GLOBAL_MODEL, formula, **shared)]
        return Settings(name, tuple(models), is_all_subsets=not named, folder=folder or ".", **found)

    def model(self, name: str, given: object, shared: dict[str, Any]) -> ModelSettings:
        keys = ("models", name)
        given = given if isinstance(given, Mapping) else {"formula": given}
        known_problems = len(self.problems.found)
        own = self.checked(given, values.MODEL_KEYS, *keys)
        self.check_one_zero_part(own, *keys)
        if "formula" not in own and len(self.problems.found) == known_problems:
            self.refuse(f"model {shown(name)} needs a formula, as in y ~ a + b.", *keys)
        inherited = dict(shared)
        if own.get("family", shared.get("family", "gaussian")) != shared.get("family", "gaussian"):
            inherited.pop("link", None)
        if any(key in given for key in _ZERO_KEYS):
            inherited |= dict.fromkeys(_ZERO_KEYS)
        return ModelSettings(name, **{"formula": "", **inherited, **own})

    def checked(self, given: Mapping[Any, Any], readers: values.Readers, *above: str) -> dict[str, Any]:
        found = {}
        within = f"in model {shown(above[-1])}, " if above else ""
        for typed, value in given.items():
            key = str(typed)
            if key not in readers:
                self.refuse(f"{within}unknown key {shown(key)}. {_advice(key, readers)}", *above, key)
            elif value is not None and (key == "missing" or not values.is_unset(value)):
                with self.problems.gathered(f"{self.place(*above, key)}{within}`{key}` "):
                    found[key] = readers[key](value)
        return found

    def check_combination(self, found: dict[str, Any], needs_data: bool) -> None:
        if needs_data and not (found.get("data") and all(found["data"])):
            self.refuse("`data` must name the table, as in data: plots.csv.", "data")
        if bool(found.get("models")) == ("all_subsets" in found):
            self.refuse("give either `models`, to name each candidate, or `all_subsets`, with one formula.")
        elif "all_subsets" not in found:
            for key in ("keep", "max_terms", "exclusive"):
                if found.get(key, ()) != ():
                    self.refuse(f"`{key}` goes with `all_subsets`, not with named models. Remove it.", key)
        if len(found.get("models", ())) > MAX_NAMED_MODELS:
            self.refuse(f"the limit is {MAX_NAMED_MODELS:,} named models. Use `all_subsets`.", "models")

    def check_one_zero_part(self, found: dict[str, Any], *above: str) -> None:
        if all(found.get(key) for key in _ZERO_KEYS):
            self.refuse(
                "a model has `zero_inflation` or `hurdle`, not both. Name one of each.", *above, "hurdle"
            )

    def place(self, *keys: str) -> str:
        return self.document.place((*self.keys, *keys))

    def refuse(self, problem: str, *keys: str) -> None:
        place = self.place(*keys)
        self.problems.add(place + problem if place else problem[0].upper() + problem[1:])


def _advice(key: str, readers: values.Readers) -> str:
    if key in values.DATASET_KEYS:
        return "It applies to the whole dataset: move it up, beside `models`."
    if key == "formula":
        return "Give it as `all_subsets`, or under a name in `models`."
    return suggestion(key[:100], readers)
