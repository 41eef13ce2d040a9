"""Files that are whole or absent, whenever the process or the machine dies."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once all of it is on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes) -> bool:
    """Leaves a file alone if it already has this content. Returns whether it changed."""
    data = content.encode() if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return False
    with replacing(path) as file:
        file.write(data)
    return True


def write_json(path: Path, value: object) -> bool:
    return write_file(path, json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    """None if it is missing or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def files_below(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))


def flush_folder(folder: Path) -> None:
    """Side by side, since a disk commits many waiting files at the price of one."""
    from concurrent.futures import ThreadPoolExecutor

    def flush(path: Path) -> None:
        with path.open("r+b") as file:  # Windows flushes only a file that is open for writing
            os.fsync(file.fileno())

    with ThreadPoolExecutor(32) as pool:
        list(pool.map(flush, files_below(folder)))


def link_or_copy(source: Path, target: Path) -> None:
    """A link takes no time and no room, but some disks have none."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:
        write_file(target, source.read_bytes())


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*values: object) -> str:
    """A short hash of JSON values, in which order counts."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:16]
