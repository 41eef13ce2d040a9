"""`akaike schema`: prints the JSON Schema of the config."""

import json

from akaike.config.schema import config_schema
from akaike.families.links import LINKS
from akaike.families.registry import FAMILIES


def schema() -> int:
    print(schema_text(), end="")
    return 0


def schema_text() -> str:
    return json.dumps(config_schema(FAMILIES, LINKS), indent=1) + "\n"
