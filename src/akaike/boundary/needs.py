"""The one place that says why an analysis is left out for some kind of model."""

from collections.abc import Iterable
from typing import ClassVar


class Capability:
    """Something that only some kinds of model offer."""

    absence: ClassVar[str]  # completes "it was not run, since ..."


def lack(offerers: Iterable[object], *needs: type[Capability]) -> str:
    """Why one of these spaces or models cannot serve, or "" if all can."""
    return next((need.absence for one in offerers for need in needs if not isinstance(one, need)), "")
