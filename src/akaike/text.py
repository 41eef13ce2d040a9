"""Users' text, made fit for one line of any file."""

import re


def one_line(text: str) -> str:
    """Without line breaks or the control characters that XML forbids."""
    return " ".join(re.sub("[\x00-\x1f\x7f\ufffe\uffff]", " ", text).split())
