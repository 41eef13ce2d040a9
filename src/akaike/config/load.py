"""From a config file, a loaded config or `compare`'s keywords to each dataset's settings."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from akaike.config import r_names, values
from akaike.config.document import Document, Keys, read_document
from akaike.config.files import as_utf8, read_bytes
from akaike.config.keys import DATASET_KEYS, FAMILY_KEYS
from akaike.config.kinds import kind_keys, kind_of, kinds
from akaike.config.problems import Problems, shown
from akaike.config.settings import ModelSettings, Settings
from akaike.errors import AkaikeError, listed, near_match, suggestion

MAX_BYTES = 2_000_000
MAX_NAMED_MODELS = 10_000
GLOBAL_MODEL = "global"

_FILE_KEYS = ("data", "predict", "sheet", "encoding")
_OUTLINE = "A config starts with `datasets:`, then an indented name for each, and under that its keys."
_DECIDE_READING = {
    *("data", "sheet", "encoding", "decimal", "date_order", "levels", "missing", "join", "gather", "derive"),
    *(
        "filter",
        "subset",
        "earliest_year",
        "total_rows",
        "repeated_rows",
        "models",
        "all_subsets",
        "formula",
        "family",
        "link",
        "responses",
        "by",
    ),
}


class SettingsError(AkaikeError):
    """`rest` holds the sound keys, where they are enough to look for problems in the data too."""

    rest: Settings | None = None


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
    tables: dict[str, Any] = {}
    keywords = {**keywords, "join": _with_tables_named(keywords.get("join"), tables)}
    return replace(_DatasetReader(Document(), ()).settings("data", keywords, folder=None), tables=tables)


def _with_tables_named(value: object, tables: dict[str, Any]) -> object:
    """Moves each DataFrame of a `join` to `tables`, and leaves a name in its place."""
    table: Any = value.to_frame() if hasattr(value, "to_frame") else value
    if hasattr(table, "columns"):
        name = f"joined table {len(tables) + 1}"
        index = getattr(getattr(table, "index", None), "names", [None])
        is_key_in_index = all(level is not None and level not in table.columns for level in index)
        tables[name] = table.reset_index() if is_key_in_index else copy(table)  # `predict` needs it unchanged
        return name
    if isinstance(value, Mapping):
        return {key: _with_tables_named(item, tables) for key, item in value.items()}
    return [_with_tables_named(item, tables) for item in value] if isinstance(value, list | tuple) else value


def model_keys() -> values.Readers:
    return {"formula": values.text, **FAMILY_KEYS, **kind_keys()}


def dataset_keys() -> values.Readers:
    return {**DATASET_KEYS, **kind_keys()}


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
        self.doubtful: set[str] = set()  # keys that were given, or perhaps meant, but could not be read
        self.problems.found += [problem for path, problem in document.duplicates if path[:2] == keys]

    def settings(self, name: str, given: object, folder: str | None) -> Settings:
        if not isinstance(given, Mapping):
            raise AkaikeError(f"{self.place()}dataset {shown(name)} has no keys. {_OUTLINE}")
        found = self.checked(given, dataset_keys())
        shared = {key: found.pop(key) for key in model_keys() if key in found}
        options = {key: value for key, value in shared.items() if value is not None}
        implied = next(filter(None, (kind.stands_for_models(options) for kind in kinds().values())), None)
        self.check_combination(found, needs_data=folder is not None, has_models=bool(implied))
        self.check_rivals(shared)
        named, formula = found.pop("models", {}), found.pop("all_subsets", implied)
        models = [self.model(model, own, shared) for model, own in named.items()]
        models = models or [_model_settings(GLOBAL_MODEL, {"formula": formula or "", **shared})]
        found["tree"] = options.pop("tree", None)
        for key in options.keys() & kind_keys().keys():
            if all(key in model.options and key not in kind_of(model).keys for model in models):
                self.refuse(f"`{key}` does not apply to {_described(models[0])}. Remove it.", key)
        own = tuple(map(_with_own_keys, models))
        settings = Settings(name, own, is_all_subsets=not (named or implied), folder=folder or ".", **found)
        if self.problems.found:
            error = SettingsError(*self.problems.found)
            is_whole = settings.data and all(model.formula for model in own)
            error.rest = settings if is_whole and self.doubtful.isdisjoint(_DECIDE_READING) else None
            raise error
        return settings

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
                meant = None if key.lower() in r_names.ADVICE else near_match(key[:100], readers)
                self.doubtful.add(meant or key.lower())
                if meant and meant not in given:  # so that the other checks can go on
                    with suppress(AkaikeError):
                        found = self.read(meant, value, readers) | found
                        self.doubtful.remove(meant)
                continue
            self.doubtful.add(key)
            with self.problems.gathered(f"{self.place(*above, key)}{within}`{key}` "):
                read = self.read(key, value, readers)
                if "link" in read and found.get("link", read["link"]) != read["link"]:
                    raise AkaikeError("gives a second link. Keep one, under `link` or in the family's call.")
                found |= read
                self.doubtful.remove(key)
        return found

    @staticmethod
    def read(key: str, value: object, readers: values.Readers) -> dict[str, Any]:
        if key in kind_keys() and values.is_switched_off(value):
            return {key: None}
        if value is None or (key != "missing" and values.is_unset(value)):
            return {}
        if key == "family":
            family, link = r_names.family_and_link(values.lower_case(value))
            return {"family": family, "link": link} if link else {"family": family}
        return {"missing_in" if key == "missing" and isinstance(value, Mapping) else key: readers[key](value)}

    def check_combination(self, found: dict[str, Any], needs_data: bool, has_models: bool) -> None:
        """A key that could not be read explains why it is absent."""
        if needs_data and not (found.get("data") and all(found["data"])) and "data" not in self.doubtful:
            self.refuse("`data` must name the table, as in data: plots.csv.", "data")
        if self.doubtful & {"models", "all_subsets", "formula", "global.model", "fixed", *kind_keys()}:
            pass
        elif has_models and (found.get("models") or "all_subsets" in found):
            self.refuse("this dataset's other keys give its models. Remove `models` and `all_subsets`.")
        elif not has_models and bool(found.get("models")) == ("all_subsets" in found):
            self.refuse("give either `models`, to name each candidate, or `all_subsets`, with one formula.")
        elif "all_subsets" not in found:
            for key in ("keep", "max_terms", "exclusive"):
                if found.get(key, ()) != ():
                    self.refuse(f"`{key}` goes with `all_subsets`, not with named models. Remove it.", key)
        if (
            "c_hat" in found
            and found.get("criterion") not in ("QAIC", "QAICc")
            and "criterion" not in self.doubtful
        ):
            self.refuse(
                "`c_hat` is used only by QAIC and QAICc. Add `criterion: QAICc`, or remove it.", "c_hat"
            )
        if len(found.get("models", ())) > MAX_NAMED_MODELS:
            self.refuse(f"the limit is {MAX_NAMED_MODELS:,} named models. Use `all_subsets`.", "models")
            del found["models"]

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
    if key.lower() in r_names.ADVICE:
        return r_names.ADVICE[key.lower()]
    if near := near_match(key[:100], readers):
        return f"Did you mean '{near}'?"
    return f"The keys are {listed(sorted(readers), most=100)}."
