from pathlib import Path

from importlinter.cli import lint_imports


def test_packages_keep_to_their_layers_and_no_stage_imports_a_kind_of_model():
    assert lint_imports(str(Path(__file__).with_name("layers.ini")), no_cache=True) == 0
