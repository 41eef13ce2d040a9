"""Small helpers for plain text."""

import re


def one_line(text: str) -> str:
    """Without line breaks or the control characters that XML forbids."""
    return " ".join(re.sub("[\x00-\x1f\x7f\ufffe\uffff]", " ", text).split())


def plural(noun: str) -> str:
    return {"analysis": "analyses", "species": "species", "stratum": "strata"}.get(noun, f"{noun}s")


def counted(amount: int, noun: str, nouns: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else nouns or plural(noun)}"
