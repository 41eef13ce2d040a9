"""What the names in a dataset's expressions stand for."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from akaike.errors import AkaikeError
from akaike.formula.structure import Expression

Resolver = Callable[[str], str]  # from a name as typed to the name that the dataset uses; may raise

_CONSTANTS = {"pi": "pi", "NA": "NA", "TRUE": "TRUE", "T": "TRUE", "FALSE": "FALSE", "F": "FALSE"}


@dataclass(frozen=True)
class Scope:
    """It also collects what the formulas ask of the table, beyond its columns as they are."""

    resolve: Resolver = str
    headers: Collection[str] = ()
    bound: Collection[str] = ()  # names that are not columns, such as a curve's parameters
    computed: dict[str, Expression] = field(default_factory=dict)  # columns to add, by name
    references: dict[str, str] = field(default_factory=dict)  # each column's level from `relevel()`

    def meaning(self, name: str) -> Expression:
        """A column comes before a constant only if it is spelled exactly so: `Na` is not `NA`."""
        if name in self.bound:
            return Expression("name", name)
        if name in _CONSTANTS and name not in self.headers:
            return Expression("constant", _CONSTANTS[name])
        return self.column(name)

    def column(self, name: str) -> Expression:
        return Expression("name", self.resolve(name))

    def as_column(self, definition: Expression) -> Expression:
        """For what must be worked out before rows are chosen or levels are coded."""
        self.computed[str(definition)] = definition
        return Expression("name", str(definition), is_computed=True)

    def set_reference(self, column: Expression, level: str) -> None:
        if (first := self.references.setdefault(column.text, level)) != level:
            raise AkaikeError(
                f"relevel() gives {column} the reference '{first}' and also '{level}'. All the models "
                "share one: choose it."
            )
