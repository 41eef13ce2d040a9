"""The one error that users see, and helpers to word it."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

_PLAUSIBLE = 0.75  # difflib's likeness: one slip in four letters
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class AkaikeError(Exception):
    """Bad input. Each problem is one paragraph: where, the cause and the way out."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*dict.fromkeys(map(printable, problems)))

    @property
    def problems(self) -> tuple[str, ...]:
        return self.args

    def __str__(self) -> str:
        return "\n\n".join(self.problems)


def printable(text: str) -> str:
    """With control characters written out, so that a user's text cannot command a terminal."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def near_match(word: str, choices: Iterable[str]) -> str | None:
    """The choice that this is plausibly a slip for, or else the only one that holds it as a whole word."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=_PLAUSIBLE)
    near = near or [choice for choice in by_lower_case if word.lower() in re.split(r"[\W_]+", choice)]
    return by_lower_case[near[0]] if len(near) == 1 else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else lists the choices."""
    choices = list(dict.fromkeys(choices))
    near = near_match(word, choices)
    return f"Did you mean '{near}'?" if near else f"The choices are {listed(choices, most=20)}."


def listed(items: Iterable[object], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more` when there are too many to read."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
