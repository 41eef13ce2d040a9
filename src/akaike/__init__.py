"""Model selection and multimodel inference."""

from typing import TYPE_CHECKING

from akaike.errors import AkaikeError

if TYPE_CHECKING:
    from akaike.api import Comparison, compare

__all__ = ["AkaikeError", "Comparison", "compare"]


def __getattr__(name: str) -> object:
    # Snakemake imports this package while parsing, which must not load NumPy or pandas.
    if name in __all__:
        from akaike import api

        return getattr(api, name)
    raise AttributeError(f"module 'akaike' has no attribute {name!r}")
