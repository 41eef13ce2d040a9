import json

import jsonschema
import pytest
import yaml

from akaike.cli.schema import schema_text
from akaike.config.load import dataset_keys, parse_config
from akaike.errors import AkaikeError
from akaike.locations import WORKFLOW
from akaike.outputs.config_text import config_text

SCHEMA = json.loads(schema_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)


def test_it_is_a_schema_with_every_key_that_the_examples_meet():
    VALIDATOR.check_schema(SCHEMA)
    assert set(SCHEMA["properties"]["datasets"]["additionalProperties"]["properties"]) == set(dataset_keys())
    VALIDATOR.validate(yaml.safe_load((WORKFLOW / "config/config.yaml").read_text("utf-8")))


@pytest.mark.parametrize(
    ("line", "is_sound"),
    [
        ("criterion: aicc", True),
        ("criterion: DIC", False),
        ("famly: poisson", False),
        ('family: binomial(link = "probit")', True),
        ("confidence: 0.9", True),
        ("confidence: 95", False),
        ("average_over: {delta: 2}", True),
        ("average_over: {delta: 2, weight: 0.9}", False),
        ("standardise: 2sd", True),
        ("resamples: auto", True),
        ("resamples: -1", False),
        ("table_rows: all", True),
        ("table_rows: 0", False),
        ("pdf: false", True),
        ("pdf: maybe", False),
        ("figures: {formats: [pdf, png], width: 85}", True),
        ("figures: {formats: [gif]}", False),
        ("sampling: {groups: [], time: year}", True),
        ("sampling: {group: site}", False),
        ("join: [a.csv, {data: b.xlsx, sheet: 2, key: {site: code}}]", True),
        ("join: {key: site}", False),
        ("gather: {columns: [a, b]}", False),
        ("missing: {depth: 999}", True),
        ("zero_inflation: none", True),
        ("hurdle: [a, b]", False),
    ],
)
def test_the_schema_and_the_readers_agree(line, is_sound):
    config = {"datasets": {"a": {"data": "a.csv", "all_subsets": "y ~ x", **yaml.safe_load(line)}}}
    assert VALIDATOR.is_valid(config) == is_sound
    settings = parse_config(config, ".")["a"]
    assert isinstance(settings, AkaikeError) != is_sound
    if is_sound:
        assert parse_config(yaml.safe_load(config_text(settings)), ".")["a"] == settings
