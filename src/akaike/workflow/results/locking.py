"""The lock that keeps two runs out of one results folder."""

import errno
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from akaike.errors import AkaikeError

_NO_LOCKS = (errno.ENOLCK, errno.EOPNOTSUPP)  # as network disks say it; filelock sees to ENOSYS


class FolderBusyError(AkaikeError):
    pass


@contextmanager
def lock(results: Path) -> Iterator[None]:
    """The system releases it if the process dies. On a disk without locks, a file stands in for it."""
    results.mkdir(parents=True, exist_ok=True)
    try:
        held = _acquired(FileLock(results / ".lock", thread_local=False))
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        held = _acquired(SoftFileLock(results / ".running", thread_local=False))
    try:
        yield
    finally:
        held.release()


def _acquired(wanted: BaseFileLock) -> BaseFileLock:
    try:
        with warnings.catch_warnings(action="ignore"):  # of falling back on a file
            wanted.acquire(blocking=False)
    except Timeout:
        path = Path(wanted.lock_file).resolve()
        stale = f" If there is no such run, delete {path}." if isinstance(wanted, SoftFileLock) else ""
        raise FolderBusyError(
            f"Another run is already writing to {path.parent}. Wait for it to end, then run again.{stale}"
        ) from None
    return wanted
