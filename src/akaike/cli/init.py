"""`akaike init`: copies the examples, or writes a config for the user's own table."""

import shlex
from pathlib import Path

from akaike.cli.schema import schema_text
from akaike.errors import AkaikeError, listed
from akaike.locations import WORKFLOW
from akaike.storage.files import files_below, write_file

_SCHEMA = "config.schema.json"


def init(folder: Path, data: Path | None = None) -> int:
    config = folder / "config.yaml"
    if data is None:
        examples = WORKFLOW / "config"
        contents = {folder / path.relative_to(examples): path.read_bytes() for path in files_below(examples)}
    else:
        from akaike.cli.starter import starter_config

        contents = {config: starter_config(data, folder).encode()}
    contents[config] = f"# yaml-language-server: $schema={_SCHEMA}\n".encode() + contents[config]
    contents[folder / _SCHEMA] = schema_text().encode()
    if taken := [
        path for path, content in contents.items() if path.exists() and path.read_bytes() != content
    ]:
        raise AkaikeError(
            f"Nothing was written, so as not to replace {listed(taken)}. "
            "Name a new folder, as in: akaike init my-analysis"
        )
    for path, content in contents.items():
        write_file(path, content)
    print(f"Wrote {config}{'. Edit its formula' if data else ' and the example data'}. Next:\n")
    if folder.resolve() != Path.cwd():
        print(f"  cd {shlex.quote(str(folder))}")
    print(f"  akaike {'check' if data else 'run'} config.yaml")
    return 0
