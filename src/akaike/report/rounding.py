"""These have moved to `akaike.rounding`."""

from akaike.rounding import datum, day, number, weight

__all__ = ["datum", "day", "number", "weight"]
