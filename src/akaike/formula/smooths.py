"""What a call of `s()`, `te()` or `ti()` asks for. Nothing else looks inside one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import permutations, zip_longest
from math import ceil, prod

from akaike.errors import AkaikeError, listed
from akaike.formula.structure import Expression, Term
from akaike.formula.syntax import is_operation, number

SMOOTHERS = ("s", "te", "ti")
THIN_PLATE, CUBIC, CYCLIC = "tp", "cr", "cc"
MAX_BASIS_SIZE = 200
MAX_TENSOR_SIZE = 400
MAX_MARGINS = 3

_OTHER_BASES = {
    **dict.fromkeys(("fs", "sz"), "For a curve in each level of a factor, write f + s(x, by = f)."),
    "cp": 'For a cyclic smooth, write bs = "cc".',
}


@dataclass(frozen=True)
class Smooth:
    function: str
    subjects: tuple[Expression, ...]  # what it is a curve or a surface of
    bases: tuple[str, ...]  # one for s(), and one for each margin of a tensor product
    sizes: tuple[int, ...]  # likewise
    by: Expression | None = None

    @classmethod
    def plain(cls, function: str, *subjects: Expression) -> "Smooth":
        """With mgcv's defaults."""
        if function == "s":
            return cls(function, subjects, (THIN_PLATE,), (10 if len(subjects) == 1 else 30,))
        return cls(function, subjects, (CUBIC,) * len(subjects), (5,) * len(subjects))

    @property
    def inputs(self) -> tuple[Expression, ...]:
        return (*self.subjects, self.by) if self.by else self.subjects

    @property
    def size(self) -> int:
        return prod(self.sizes)

    @property
    def is_cyclic(self) -> bool:
        return CYCLIC in self.bases

    @property
    def expression(self) -> Expression:
        """In one spelling, without the defaults."""
        plain, options = self.plain(self.function, *self.subjects), {"by": self.by}
        if self.bases != plain.bases:
            options["bs"] = _vector([Expression("text", basis) for basis in self.bases])
        if self.sizes != plain.sizes:
            options["k"] = _vector(list(map(number, self.sizes)))
        named = (Expression("operator", "=", (Expression("constant", k), v)) for k, v in options.items() if v)
        return Expression("call", self.function, (*self.subjects, *named))

    @property
    def term(self) -> Term:
        return Term((self.expression,))

    def doubled(self) -> "Smooth":
        """With a basis of at least twice the size."""
        return replace(self, sizes=tuple(ceil(size * 2 ** (1 / len(self.sizes))) for size in self.sizes))


def calls_smoother(expression: Expression) -> bool:
    return expression.kind == "call" and expression.text in SMOOTHERS


def smooth_of(term: Term) -> Smooth | None:
    return _parsed(term.variables[0]) if calls_smoother(term.variables[0]) else None


def inputs_of(variables: Iterable[Expression]) -> list[Expression]:
    """With the subjects and the `by` of each smooth in its place."""
    return [part for one in variables for part in (_parsed(one).inputs if calls_smoother(one) else [one])]


def mapped_columns(terms: Iterable[Term]) -> list[str]:
    """The axes of the surfaces that are maps, since their names differ only as x and y, or as E and N."""
    found: list[str] = []
    for smooth in filter(None, map(smooth_of, terms)):
        for pair in permutations([name for subject in smooth.subjects for name in subject.columns], 2):
            differences = {(a, b) for a, b in zip_longest(*map(str.lower, pair)) if a != b}
            if differences in ({("x", "y")}, {("e", "n")}):
                found += pair
    return found


@lru_cache(maxsize=4096)
def _parsed(call: Expression) -> Smooth:
    return read_smooth(call, lambda subject: subject, lambda by: by)


def read_smooth(
    call: Expression, subject: Callable[[Expression], Expression], by: Callable[[Expression], Expression]
) -> Smooth:
    """`subject` and `by` check those arguments, and bring them to one spelling."""
    function = call.text
    pairs = [argument.arguments for argument in call.arguments if is_operation(argument, "=")]
    options = {name.text: value for name, value in pairs}
    unnamed = [argument for argument in call.arguments if not is_operation(argument, "=")]
    if others := [f"'{name}'" for name in options if name not in ("by", "bs", "k")]:
        raise AkaikeError(f"{function}() takes columns, by, bs and k, and no {listed(others)}.")
    if len(options) < len(pairs):
        raise AkaikeError(f"{function}() has an argument twice. Keep one.")
    _check_subjects(function, unnamed)
    smooth = Smooth.plain(function, *map(subject, unnamed))
    if "by" in options:
        smooth = replace(smooth, by=by(options["by"]))
    if len(set(smooth.inputs)) < len(smooth.inputs):
        raise AkaikeError(f"{function}() has the same column twice. Name each once.")
    if "bs" in options:
        smooth = replace(smooth, bases=_bases(smooth, _each_margin(smooth, "bs", options["bs"])))
    if "k" in options:
        smooth = replace(smooth, sizes=_sizes(smooth, _each_margin(smooth, "k", options["k"])))
    return smooth


def _check_subjects(function: str, subjects: Sequence[Expression]) -> None:
    if not subjects or any(subject.kind == "number" for subject in subjects):
        raise AkaikeError(f"{function}() takes columns, and its size by name, as in {function}(x, k = 5).")
    if function == "s" and len(subjects) > 2:
        raise AkaikeError("s() smooths one column, or two coordinates. For three, write te(x, y, z).")
    if len(subjects) > MAX_MARGINS:
        raise AkaikeError(f"{function}() smooths at most {MAX_MARGINS} columns. Split it into several terms.")


def _each_margin(smooth: Smooth, name: str, given: Expression) -> Sequence[Expression]:
    values, count = given.arguments if given.calls("c") else [given], len(smooth.sizes)
    if len(values) not in (1, count):
        each = ", or one for each column" * (count > 1)
        raise AkaikeError(f"{name} in {smooth.function}() takes one value{each}.")
    return [*values] * (count // len(values))


def _bases(smooth: Smooth, given: Sequence[Expression]) -> tuple[str, ...]:
    for basis in given:
        if basis.kind != "text" or basis.text not in (THIN_PLATE, CUBIC, CYCLIC):
            choices = '"tp", "cr", "cc" or "re"' if smooth.function == "s" else '"tp", "cr" or "cc"'
            advice = _OTHER_BASES.get(basis.text, "")
            raise AkaikeError(f"bs in {smooth.function}() must be {choices}. {advice}".rstrip())
    if len(given) < len(smooth.subjects) and given[0].text != THIN_PLATE:
        columns = ", ".join(map(str, smooth.subjects))
        raise AkaikeError(f"s() of two columns is a thin plate. Write te({columns}, bs = {given[0]}).")
    return tuple(basis.text for basis in given)


def _sizes(smooth: Smooth, given: Sequence[Expression]) -> tuple[int, ...]:
    for size, basis in zip(given, smooth.bases, strict=True):
        least = 4 if basis == CYCLIC or len(given) < len(smooth.subjects) else 3
        if size.kind != "number" or float(size.text) not in range(least, MAX_BASIS_SIZE + 1):
            raise AkaikeError(
                f"k in {smooth.function}() must be a whole number from {least} to {MAX_BASIS_SIZE}."
            )
    sizes = tuple(int(float(size.text)) for size in given)
    if prod(sizes) > MAX_TENSOR_SIZE:
        raise AkaikeError(
            f"k in {smooth.function}() is for each column, so this basis has {prod(sizes):,} functions, and "
            f"the limit is {MAX_TENSOR_SIZE}. Lower k."
        )
    return sizes


def _vector(values: Sequence[Expression]) -> Expression:
    return values[0] if len(set(values)) == 1 else Expression("call", "c", tuple(values))
