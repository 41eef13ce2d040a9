"""Finds the columns that say how the rows were sampled: groups, time and place."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import numpy as np

from akaike.arrays import Floats, Ints
from akaike.config.problems import Problems, shown
from akaike.config.settings import Settings
from akaike.errors import AkaikeError
from akaike.formula.spec import Use, Variable
from akaike.frame.records import Sampling
from akaike.frame.table import Column
from akaike.ingest.names import Names
from akaike.ingest.sources.headers import folded

_USUAL_LEVELS = range(3, 61)  # of a column whose levels are left out in turn, unasked

_MOST_SEARCHED = 200
_BEFORE = "(?:study|sampl(?:e|ing)|survey|census|capture|collection|obs(?:ervation)?|event)?"
_AFTER = "(?:id|code|name|no|nr|num|number)?"
_STRATUM = re.compile(f"(?:site|year|location|region|block|transect|season){_AFTER}")
_GROUP = re.compile(
    f"{_BEFORE}(?:site|(?:sub|whole|main)?plot|block|transect|nest(?:box)?|ind(?:iv(?:idual)?)?|animal"
    "|subject|station|location|locality|region|quadrat|territory|colony|route|camera|catchment|watershed"
    f"|cluster|tank|cage|mesocosm|enclosure|observer|id){_AFTER}"
)
# These may instead be counts or sizes, as `clutch` and `litter` often are.
_GROUP_OR_AMOUNT = re.compile(
    "(?:pond|pool|lake|stream|river|reach|reef|beach|island|stand|patch|field|farm|meadow|grid|trap|pen|tray"
    "|pot|brood|litter|clutch|family|herd|flock|pack|group|pair|pop(?:ulation)?|tree|plant|bird|chick|fish"
    f"|female|male|mother|dam|sire|ring|tag|batch){_AFTER}"
)
_ANY_ID = re.compile(r".*(?:[\W_][iI][dD]|[a-z]I[dD])")
_TIMES = [  # from the coarsest
    re.compile(f"{_BEFORE}(?:{names})(?:no|nr|num|number)?")
    for names in (
        "year|yr",
        "month",
        "week|wk",
        "date|datetime|timestamp",
        "days?|doy|yday|jday|dayofyear|julian(?:day|date)?|night",
        "visit|occasion|session|census",
        "time(?:step|point)?|hour",
    )
]
_AXES = [  # the first pair is in degrees
    (re.compile(east), re.compile(north))
    for east, north in (
        (
            "(?:decimal|site|plot|gps)?(?:long?|longitude|lng)(?:dd|deg|e|w|wgs84)?",
            "(?:decimal|site|plot|gps)?(?:lat|latitude)(?:dd|deg|n|s|wgs84)?",
        ),
        ("(?:utm)?eastings?m?|utm(?:e|east)", "(?:utm)?northings?m?|utm(?:n|north)"),
        (
            "x(?:coord(?:inate)?|utm|pos)|(?:coord|utm|point)x",
            "y(?:coord(?:inate)?|utm|pos)|(?:coord|utm|point)y",
        ),
        ("x", "y"),
    )
]

Read = Callable[[str, Use], Column]


class SamplingReader:
    """A column that the user did not ask for is passed over if it has a fault."""

    def __init__(self, names: Names, read: Read, settings: Settings, problems: Problems) -> None:
        self.names, self.read, self.settings, self.problems = names, read, settings, problems

    def strata(self) -> dict[str, Column]:
        """The columns whose levels the robustness check leaves out in turn."""
        asked = self.settings.leave_out
        return dict(self._columns("leave_out", asked, self._named(_STRATUM), self._factor))

    def sampling(self, used: list[Variable], tree: str = "") -> Sampling:
        """On all the rows. `sampled_on` cuts it to those of one analysis."""
        asked = self.settings.sampling
        roles = {name: variable.role for variable in reversed(used) for name in variable.expression.columns}
        roles |= {self.names.resolve(n): "response" for n in self.settings.responses if self.names.has(n)}

        def found(part: str, usual: Iterable[str], read: Callable[[str], Column]) -> dict[str, Column]:
            def checked(name: str) -> Column:
                if roles.get(self.names.resolve(name)) == "response":
                    raise AkaikeError(f"{shown(name)} is the response. Take it out.")
                return read(name)

            columns = self._columns("sampling", asked.get(part), usual, checked)
            return {self.names.resolve(name): column for name, column in columns}

        groups = found("groups", self._usual_groups(roles), self._factor)
        usual_times = (name for unit in _TIMES for name in self._named(unit))
        times = found("time", (n for n in usual_times if roles.get(self._typed(n)) != "offset"), self._number)
        pairs = (found("space", pair, self._number) for pair in [*self._usual_axes(roles), ()])
        space = next((pair for pair in pairs if len(pair) == 2), {})
        if space and _AXES[0][1].fullmatch(_word(next(iter(space)))):
            space = dict(reversed(space.items()))
        return Sampling(groups, times, space, _are_degrees(space), self._species(tree) if tree else {})

    def _species(self, tree: str) -> dict[str, Column]:
        """The text column with the most levels that the tree's text holds, if that is most of them."""
        tips = set(re.findall(r"[^\s(),:;'][^(),:;'\n\t]*", tree.replace("_", " ")))
        tips |= {tip.lstrip("0123456789 ") for tip in tips}  # as a Nexus file numbers them
        best: tuple[int, dict[str, Column]] = 2, {}
        for name in self.names.headers[:_MOST_SEARCHED]:
            with suppress(AkaikeError):
                first = self.names.table.take(np.arange(min(len(self.names.table), 100))).as_typed(name)
                if any(level.replace("_", " ") in tips and level[:1].isalpha() for level in first.levels):
                    column = self._factor(name)
                    held = sum(level.replace("_", " ") in tips for level in column.levels)
                    if held > best[0] and 2 * held > len(column.levels):
                        best = held, {self.names.resolve(name): column}
        return best[1]

    def _columns(
        self, key: str, asked: Iterable[str] | None, usual: Iterable[str], read: Callable[[str], Column]
    ) -> Iterator[tuple[str, Column]]:
        problems = Problems() if asked is None else self.problems
        for name in usual if asked is None else asked:
            with problems.gathered(f"In `{key}`: "):
                yield name, read(name)

    def _typed(self, header: str) -> str:
        return self.names.resolve(header) if self.names.has(header) else header

    def _named(self, pattern: re.Pattern[str]) -> list[str]:
        return [
            name
            for name in self.names.headers
            if pattern.fullmatch(_word(name)) and name not in self.names.table.hidden
        ]

    def _usual_groups(self, roles: dict[str, str]) -> Iterator[str]:
        for name in self.names.headers:
            is_certain = _GROUP.fullmatch(_word(name)) or _ANY_ID.fullmatch(name)
            with suppress(AkaikeError):
                if (is_certain or _GROUP_OR_AMOUNT.fullmatch(_word(name))) and self.names.may_repeat(name):
                    column, role = self.read(name, Use.LEVELS), roles.get(self._typed(name))
                    if is_certain or role == "group" or _could_label_units(column, role):
                        yield name

    def _usual_axes(self, roles: dict[str, str]) -> Iterator[tuple[str, ...]]:
        for east, north in _AXES:
            pair = (*self._named(east)[:1], *self._named(north)[:1])
            if len(pair) == 2 and (east.pattern != "x" or roles.keys().isdisjoint(map(self._typed, pair))):
                yield pair

    def _factor(self, name: str) -> Column:
        return self.read(name, Use.LEVELS).as_factor()

    def _number(self, name: str) -> Column:
        column = self.read(name, Use.NUMBERS)
        return Column(column.kind, column.values)


def _could_label_units(column: Column, role: str | None) -> bool:
    """`fish` may name each fish, or count them, or say whether a pond has any."""
    values = column.values
    if values is not None and (role or (values % 1 > 0).any() or (values == 0).any()):
        return False
    return len(column.as_factor().levels) >= (5 if role else 3)


def usual_strata(named: dict[str, Column], sampling: Sampling) -> dict[str, Column]:
    """Those named like a site or a year. Failing any, the coarsest of the sampling groups."""
    found, groups = (
        {name: column for name, column in columns.items() if len(column.levels) in _USUAL_LEVELS}
        for columns in (named, sampling.groups)
    )
    return found or dict(sorted(groups.items(), key=lambda group: len(group[1].levels))[:1])


def sampled_on(whole: Sampling, rows: Ints | None, settings: Settings) -> Sampling:
    """Without the columns that say nothing about these rows."""

    def varying(columns: dict[str, Column]) -> dict[str, Column]:
        taken = {name: column if rows is None else column.take(rows) for name, column in columns.items()}
        return {name: column.without_unused_levels() for name, column in taken.items() if _varies(column)}

    groups = {
        name: column
        for name, column in varying(whole.groups).items()
        if len(column.levels) < np.count_nonzero(~column.is_missing)
    }
    times = varying(whole.times)
    if "time" not in settings.sampling:
        times = _finest_first(times)
    space = {name: column if rows is None else column.take(rows) for name, column in whole.space.items()}
    if not any(map(_varies, space.values())) or any(column.is_missing.all() for column in space.values()):
        space = {}
    return Sampling(groups, times, space, bool(space) and whole.is_geographic, varying(whole.species))


def _varies(column: Column) -> bool:
    cells = column.values if column.codes is None else column.codes
    assert cells is not None
    known = cells[~column.is_missing]
    return bool(len(known) and (known != known[0]).any())


def _finest_first(times: dict[str, Column]) -> dict[str, Column]:
    """A finer time leads only if it runs on through the coarser: a date does, a day of the month does not."""
    if not times:
        return times
    first, *others = sorted(times, key=lambda name: times[name].kind != "date")
    for name in others:
        if times[name].kind == times[first].kind and _runs_through(times[name], times[first]):
            first = name
    return {first: times[first]} | times


def _runs_through(fine: Column, coarse: Column) -> bool:
    assert fine.values is not None and coarse.values is not None
    known = ~fine.is_missing & ~coarse.is_missing
    order = np.argsort(fine.values[known])
    steps, coarse_steps = np.diff(fine.values[known][order]), np.diff(coarse.values[known][order])
    is_function = (coarse_steps >= 0).all() and not coarse_steps[steps == 0].any()
    return bool(is_function and np.count_nonzero(steps) > np.count_nonzero(coarse_steps))


def _are_degrees(space: dict[str, Column]) -> bool:
    def within(values: Floats | None, limit: float) -> bool:
        return values is not None and not (np.abs(values) > limit).any()

    return bool(space) and all(
        pattern.fullmatch(_word(name)) and within(column.values, limit)
        for (name, column), pattern, limit in zip(space.items(), _AXES[0], (360, 90), strict=True)
    )


def _word(header: str) -> str:
    """`Site_ID` is `siteid`, and `Latitude (°N)` is `latitude`."""
    return re.sub(r"[(\[].*|[\W_]", "", folded(header))
