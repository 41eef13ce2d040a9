"""A table as plain columns."""

from collections.abc import Iterable
from typing import Any

Columns = dict[str, Any]  # each a list or an array, all of one length


def columns_of(records: Iterable[object], *names: str) -> Columns:
    return {name: [getattr(record, name) for record in records] for name in names}
