"""Users' text as literal text in the formats that Jinja does not escape."""

import re
from base64 import b64encode

from akaike.report.rounding import MINUS, SUPERSCRIPTS, TIMES
from akaike.text import one_line

_LATEX = {
    **{special: f"\\{special}" for special in "#$%&_{}"},
    **{opener: f"{{{opener}}}" for opener in "[*'-"},  # these would join what precedes them
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "Δ": r"$\Delta$",
    "∞": r"$\infty$",
    MINUS: "$-$",
    TIMES: r"$\times$",
}
_DIGITS = {raised: chr(plain) for plain, raised in SUPERSCRIPTS.items()}


def latex(text: str) -> str:
    escaped = one_line(text).translate(str.maketrans(_LATEX))
    return re.sub(
        f"[{''.join(map(chr, _DIGITS))}]+", lambda raised: f"$^{{{raised[0].translate(_DIGITS)}}}$", escaped
    )


def rtf(text: str) -> str:
    """RTF is ASCII, with other characters as signed UTF-16 code units."""
    units = memoryview(one_line(text).encode("utf-16")).cast("h")[1:]
    return "".join(chr(u) if 0 < u < 127 and chr(u) not in "\\{}" else rf"\u{u}\'3f" for u in units)


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
