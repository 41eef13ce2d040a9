"""The one error that users see, and helpers to word it."""

from collections.abc import Iterable
from difflib import get_close_matches


class AkaikeError(Exception):
    """Bad input. Each problem is one paragraph: where, the cause and the way out."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*dict.fromkeys(problems))

    @property
    def problems(self) -> tuple[str, ...]:
        return self.args

    def __str__(self) -> str:
        return "\n\n".join(self.problems)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else lists the choices."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word.lower(), by_lower_case, n=1)
    if near:
        return f"Did you mean '{by_lower_case[near[0]]}'?"
    return f"The choices are {listed(by_lower_case.values(), most=20)}."


def listed(items: Iterable[object], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more` when there are too many to read."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
