"""`akaike init`: copies the examples."""

import shlex
from pathlib import Path

from akaike.errors import AkaikeError, listed
from akaike.locations import WORKFLOW
from akaike.storage.files import files_below, write_file


def init(folder: Path) -> int:
    examples = WORKFLOW / "config"
    contents = {folder / path.relative_to(examples): path.read_bytes() for path in files_below(examples)}
    if taken := [
        path for path, content in contents.items() if path.exists() and path.read_bytes() != content
    ]:
        raise AkaikeError(
            f"Nothing was written, so as not to replace {listed(taken)}. "
            "Name a new folder, as in: akaike init my-analysis"
        )
    for path, content in contents.items():
        write_file(path, content)
    print(f"Wrote {folder / 'config.yaml'} and the example data. Next:\n")
    if folder.resolve() != Path.cwd():
        print(f"  cd {shlex.quote(str(folder))}")
    print("  akaike run config.yaml")
    return 0
