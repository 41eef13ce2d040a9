from akaike.index.records import Outcome

__all__ = ["Outcome"]
