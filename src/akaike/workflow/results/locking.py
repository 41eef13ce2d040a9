"""The lock that keeps two runs out of one results folder."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from akaike.errors import AkaikeError

_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)  # as network disks variously say it


class FolderBusyError(AkaikeError):
    pass


@contextmanager
def lock(results: Path) -> Iterator[None]:
    """The system releases it if the process dies. On a disk without locks, a file stands in for it."""
    results.mkdir(parents=True, exist_ok=True)
    try:
        held = _acquired(FileLock(results / ".lock", fallback_to_soft=False))
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        held = _acquired(SoftFileLock(results / ".running"))
    try:
        yield
    finally:
        held.release()


def _acquired(wanted: BaseFileLock) -> BaseFileLock:
    try:
        wanted.acquire(blocking=False)
    except Timeout:
        path = Path(wanted.lock_file).resolve()
        stale = f" If there is no such run, delete {path}." if isinstance(wanted, SoftFileLock) else ""
        raise FolderBusyError(
            f"Another run is already writing to {path.parent}. Wait for it to end, then run again.{stale}"
        ) from None
    return wanted
