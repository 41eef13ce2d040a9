"""The lock that keeps two runs out of one results folder."""

import fcntl
from pathlib import Path
from typing import BinaryIO

from akaike.errors import AkaikeError


def lock(results: Path) -> BinaryIO:
    """Held until the file is closed. The system releases it if the process dies, so it is never stale."""
    results.mkdir(parents=True, exist_ok=True)
    file = (results / ".lock").open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise AkaikeError(
            f"Another run is already writing to {results.resolve()}. Wait for it to end, then run again."
        ) from None
    return file
