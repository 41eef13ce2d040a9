"""Users' text as literal text in RTF, and files as addresses."""

from base64 import b64encode

from akaike.text import one_line


def rtf(text: str) -> str:
    """RTF is ASCII, with other characters as signed UTF-16 code units."""
    units = memoryview(one_line(text).encode("utf-16")).cast("h")[1:]
    return "".join(chr(u) if 0 < u < 127 and chr(u) not in "\\{}" else rf"\u{u}\'3f" for u in units)


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
