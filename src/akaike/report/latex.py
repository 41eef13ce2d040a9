"""Any text as LaTeX that compiles under every engine, with no package and only the standard fonts."""

import re
import unicodedata

from akaike.rounding import MINUS, SUPERSCRIPTS, TIMES
from akaike.text import one_line

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_MATHEMATICS = {
    **dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", (f"\\{name}" for name in _GREEK.split()), strict=True)),
    **{"ς": r"\varsigma", "µ": r"\mu", "°": r"^\circ", "∞": r"\infty", "±": r"\pm", "·": r"\cdot"},
    **{"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "√": r"\surd", "→": r"\to", "÷": r"\div"},
    **{MINUS: "-", TIMES: r"\times"},
    **{chr(0x2080 + digit): f"_{digit}" for digit in range(10)},
}
_LETTERS = dict(zip("ßæÆœŒøØłŁ", ("ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L"), strict=True))
_WRITTEN_AS = {
    **{special: f"\\{special}" for special in "#$%&_{}"},
    **{opener: f"{{{opener}}}" for opener in "[*'-"},  # these would join what precedes them
    **{symbol: f"${command}$" for symbol, command in _MATHEMATICS.items()},
    **{letter: f"\\{command}{{}}" for letter, command in _LETTERS.items()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),  # noqa: RUF001 (Greek that TeX sets as Latin)
    **{"\u2018": "{`}", "\u2019": "{'}", "“": "{``}", "”": "{''}", "\u2013": "{--}", "—": "{---}"},
    "\N{LATIN SMALL LETTER DOTLESS I}": r"\i{}",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\`{}",
    '"': r"\texttt{\char34}",  # the default encoding has it in no other font
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "…": r"\dots{}",
    "‰": r"\textperthousand{}",
}
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327"
_ACCENTS = dict(zip(_COMBINING, "`'^~=u.\"rHvdc", strict=True))
# The fonts of the CJKutf8 package, and the national character set that each covers.
_CJK_FONTS = {"gbsn": "gb2312", "min": "shift_jis", "bsmi": "big5"}
_DIGITS = {raised: chr(plain) for plain, raised in SUPERSCRIPTS.items()}
_RAISED = re.compile(f"([{''.join(map(chr, _DIGITS))}]+)")


def latex(text: str) -> str:
    r"""A character that those fonts lack becomes `\anychar{itself}{its code}`, which the file must define.

    A Chinese or Japanese one becomes `\cjkchar{font}{itself}{its code}`.
    """
    fonts = _cjk_fonts(text)
    pieces = _RAISED.split(unicodedata.normalize("NFC", one_line(text)))
    return "".join(
        f"$^{{{piece.translate(_DIGITS)}}}$" if at % 2 else "".join(_character(each, fonts) for each in piece)
        for at, piece in enumerate(pieces)
    )


def _cjk_fonts(text: str) -> list[str]:
    """The likeliest first. Chinese fonts have kana too, but give kanji other shapes."""
    wide = [character for character in text if _is_wide(character)]
    has_kana = any("\u3041" <= character <= "\u30fa" for character in wide)
    return sorted(
        _CJK_FONTS, key=lambda font: (-sum(_has(font, each) for each in wide), has_kana and font != "min")
    )


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def _has(font: str, character: str) -> bool:
    return len(character.encode(_CJK_FONTS[font], errors="ignore")) == 2


def _character(character: str, cjk_fonts: list[str]) -> str:
    if character in _WRITTEN_AS or character.isascii():
        return _WRITTEN_AS.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and _ACCENTS.keys() >= set(marks):
        for mark in marks:
            base = f"\\{_ACCENTS[mark]}{{{base}}}"
        return base
    font = next((font for font in cjk_fonts if _is_wide(character) and _has(font, character)), None)
    command = f"cjkchar{{{font}}}" if font else "anychar"
    return f"\\{command}{{{character}}}{{{ord(character):04X}}}"
