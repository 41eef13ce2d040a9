"""The config's JSON Schema, from the readers that check it."""

from collections.abc import Iterable

from akaike.config.keys import KEYS
from akaike.config.kinds import kinds
from akaike.config.load import dataset_keys, model_keys
from akaike.config.shapes import TEXT, Shape, either, named, shape_of
from akaike.config.values import OFF, Readers


def config_schema(families: Iterable[str], links: Iterable[str]) -> Shape:
    """Families and links are only offered, since R's spellings of them are accepted too."""
    offered = {
        "family": [*families, *(name for k in kinds().values() for name in k.families)],
        "link": [*links],
    }
    dataset = _section(dataset_keys(), offered)
    model = _section(model_keys(), offered)
    dataset["properties"]["models"] |= named(either(TEXT, model))
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "akaike config",
        "type": "object",
        "properties": {"datasets": named(dataset), "pathvars": {"type": "object"}},
        "required": ["datasets"],
        "additionalProperties": False,
    }


def _section(readers: Readers, offered: dict[str, list[str]]) -> Shape:
    properties: dict[str, Shape] = {}
    for key, reader in readers.items():
        shapes = [shape_of(reader), {"type": "null"}]
        about = KEYS[key][1] if key in KEYS else "The model's formula, as in y ~ a + b."
        if owners := [kind.name.replace("_", " ") for kind in kinds().values() if key in kind.keys]:
            shapes.append(OFF)
            about = f"Describes a model ({', '.join(owners)}). In a named model, none takes it away."
        properties[key] = {"description": about, **either(*shapes)}
        if key in offered:
            properties[key]["examples"] = list(dict.fromkeys(offered[key]))
    return {"type": "object", "properties": properties, "additionalProperties": False}
