"""Turns the text of a dataset's formulas into `Formula` records."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from akaike.errors import AkaikeError
from akaike.formula.algebra import Expander
from akaike.formula.calls import survival_arguments
from akaike.formula.functions import value, variable
from akaike.formula.scope import Resolver, Scope
from akaike.formula.smooths import SMOOTHERS, calls_smoother
from akaike.formula.structure import Expression, Formula, RandomTerm, Term
from akaike.formula.syntax import DOT, is_operation, number, parse_tree, walk

_Item = Expression | RandomTerm
_Others = Callable[[set[str]], Iterable[str]]
_Dot = Callable[[], Sequence[Term]]

_MARKERS = ("strata", "cluster")
_RANDOM_BASIS = Expression("operator", "=", (Expression("name", "bs"), Expression("text", "re")))


class FormulaReader:
    """One reader serves a whole dataset, so that `a:b` and `b:a` are one term in all its models."""

    def __init__(self, scope: Scope | Resolver = str, others: _Others = lambda taken: ()) -> None:
        """`others` gives the columns that `.` stands for, given those that have another part to play."""
        self.scope = scope if isinstance(scope, Scope) else Scope(scope)
        self._others = others
        self._items: list[_Item] = []
        self._bits: dict[_Item, int] = {}

    def formula(self, text: str) -> Formula:
        tree = parse_tree(text)
        if not is_operation(tree, "~") or len(tree.arguments) != 2:
            raise AkaikeError("a formula is a response, then '~', then the predictors, as in y ~ a + b.")
        left, right = tree.arguments
        times, event = self._times(left)
        response, failures = self._response(event)
        formula = self._right_side(right, lambda: self._other_columns(left, right))
        formula = replace(formula, response=response, failures=failures, times=times)
        _refuse_response_as_predictor(formula, formula)
        return formula

    def part_formula(self, text: str, mean: Formula) -> Formula:
        """As in glmmTMB, `.` stands for the fixed terms of the mean."""
        tree = parse_tree(text)
        if is_operation(tree, "~") and len(tree.arguments) == 2:
            raise AkaikeError("the formula has nothing before '~', as in ~ 1 or ~ depth.")
        formula = self._right_side(tree.arguments[0] if is_operation(tree, "~") else tree, lambda: mean.terms)
        if formula.random or any(map(calls_smoother, formula.predictors)):
            raise AkaikeError("this part takes no smooths or random effects. Keep them in the main formula.")
        if formula.strata or formula.clusters:
            raise AkaikeError("this part takes no strata() or cluster(). Keep them in the main formula.")
        _refuse_response_as_predictor(mean, formula)
        return formula

    def terms(self, text: str) -> tuple[Term, ...]:
        """The fixed terms in a piece of a formula, such as `a:b`."""
        return self._right_side(parse_tree(text), _refuse_dot).terms

    def expression(self, text: str | Expression, bound: Collection[str] = ()) -> Expression:
        """A calculation that gives a number, from its text or its tree. Names in `bound` are not columns."""
        return value(parse_tree(text) if isinstance(text, str) else text, replace(self.scope, bound=bound))

    def _times(self, node: Expression) -> tuple[tuple[Expression, ...], Expression]:
        """Those of `Surv()`, and what is left of the response."""
        if not node.calls("Surv"):
            return (), node
        *times, event = survival_arguments(node)
        return tuple(value(time, self.scope) for time in times), event

    def _response(self, node: Expression) -> tuple[Expression, Expression | None]:
        if not node.calls("cbind"):
            response = variable(node, self.scope)
            if any(map(response.calls, (*SMOOTHERS, "poly", "offset"))):
                raise AkaikeError(f"{response.text}() cannot be the response.")
            return response, None
        if len(node.arguments) != 2:
            raise AkaikeError("cbind() takes two values: cbind(successes, failures).")
        sides = [side.arguments[1] if is_operation(side, "=") else side for side in node.arguments]
        successes, failures = (value(side, self.scope) for side in sides)
        if not successes.columns:
            raise AkaikeError("the successes in cbind() must use a column of the data.")
        return successes, failures

    def _other_columns(self, left: Expression, right: Expression) -> list[Term]:
        offsets = [node for node in walk(right) if any(map(node.calls, ("offset", *_MARKERS)))]
        bars = [_as_random(node).arguments[0] for node in walk(right) if is_operation(_as_random(node), "(")]
        groups = [bar.arguments[1] for bar in bars if is_operation(bar, "|", "||")]
        nodes = [node for tree in (left, *offsets, *groups) for node in walk(tree)]
        options = {id(node.arguments[0]) for node in nodes if is_operation(node, "=")}
        names = [node.text for node in nodes if node.kind == "name" and id(node) not in options]
        others = self._others({column for name in names for column in self.scope.meaning(name).columns})
        return [Term((self.scope.column(name),)) for name in others]

    def _right_side(self, node: Expression, dot: _Dot) -> Formula:
        expansion = Expander(lambda leaf: self._leaf(leaf, dot)).expand(node)
        terms, offsets, random = [], [], []
        marked: dict[str, tuple[Expression, ...]] = dict.fromkeys(_MARKERS, ())
        for bits in sorted(expansion.terms, key=int.bit_count):
            items = list(self._members(bits))
            if len(items) > 1:
                _refuse_interaction(items)
            if isinstance(items[0], RandomTerm):
                random.append(items[0])
            elif items[0].calls("offset"):
                offsets.append(items[0].arguments[0])
            elif any(map(items[0].calls, _MARKERS)):
                marked[items[0].text] += items[0].arguments
            else:
                terms.append(Term(tuple(item for item in items if isinstance(item, Expression))))
        if expansion.intercept is False and not terms:
            raise AkaikeError(
                "without an intercept or a term there is nothing to estimate. Write 1 for none."
            )
        _refuse_repeated_effects(random)
        formula = Formula(
            None, None, expansion.intercept is not False, tuple(terms), tuple(offsets), tuple(random)
        )
        return replace(formula, strata=marked["strata"], clusters=marked["cluster"])

    def _leaf(self, node: Expression, dot: _Dot) -> list[int]:
        node = _as_random(node)
        if node is DOT:
            return [sum(map(self._bit, term.variables)) for term in dot()]
        if any(map(node.calls, _MARKERS)):
            columns = [_without_factor(variable(argument, self.scope)) for argument in node.arguments]
            if any(column.kind != "name" for column in columns):
                raise AkaikeError(f"{node.text}() takes the names of columns, as in {node.text}(site).")
            return [self._bit(replace(node, arguments=(column,))) for column in columns]
        if is_operation(node, "("):
            return [self._bit(random) for random in self._random_terms(node.arguments[0])]
        if is_operation(node, "|", "||"):
            raise AkaikeError(
                "'|' needs brackets around it, as in y ~ x + (1 | site). "
                "The predictors of a zero part go under `zero_inflation` or `hurdle`."
            )
        if is_operation(node, "~"):
            raise AkaikeError("there is a '~' too many.")
        if node.kind == "operator":
            raise AkaikeError(f"a comparison goes inside I(), as in I(x {node.text} 0).")
        return [self._bit(variable(node, self.scope))]

    def _random_terms(self, bar: Expression) -> Iterator[RandomTerm]:
        effects, grouping = (self._right_side(side, _refuse_dot) for side in bar.arguments)
        if effects.random or effects.offsets or any(map(calls_smoother, effects.predictors)):
            raise AkaikeError("the left of '|' takes 1 or columns, as in (1 | site) or (year | site).")
        names = list(map(_without_factor, grouping.predictors))
        if not names or grouping.random or grouping.offsets or any(name.kind != "name" for name in names):
            raise AkaikeError("the right of '|' takes columns, as in (1 | site) or (1 | site/plot).")
        for term in grouping.terms:
            columns = dict.fromkeys(map(_without_factor, term.variables))
            group = Term(tuple(sorted(columns, key=self._bit)))
            if bar.text == "|":
                yield RandomTerm(group, effects.intercept, effects.terms)
                continue
            if effects.intercept:
                yield RandomTerm(group)
            yield from (RandomTerm(group, False, (slope,)) for slope in effects.terms)

    def _bit(self, item: _Item) -> int:
        if item not in self._bits:
            self._bits[item] = 1 << len(self._items)
            self._items.append(item)
        return self._bits[item]

    def _members(self, bits: int) -> Iterator[_Item]:
        while bits:
            lowest = bits & -bits
            yield self._items[lowest.bit_length() - 1]
            bits ^= lowest


def _without_factor(part: Expression) -> Expression:
    return part.arguments[0] if part.calls("factor") else part


def _as_random(node: Expression) -> Expression:
    """mgcv's `s(site, bs = "re")` is `(1 | site)`, and `s(x, site, bs = "re")` is `(0 + x | site)`."""
    if not node.calls("s") or _RANDOM_BASIS not in node.arguments:
        return node
    columns = [argument for argument in node.arguments if argument != _RANDOM_BASIS]
    if len(columns) not in (1, 2) or any(is_operation(column, "=") for column in columns):
        raise AkaikeError('write s(..., bs = "re") as a random effect, as in (1 | site) or (0 + x | site).')
    effects = Expression("operator", "+", (number(0), columns[0])) if columns[1:] else number(1)
    return Expression("operator", "(", (Expression("operator", "|", (effects, columns[-1])),))


def _refuse_dot() -> Sequence[Term]:
    raise AkaikeError("'.' cannot stand for the other columns here. Name them.")


def _refuse_interaction(items: list[_Item]) -> None:
    for item in items:
        if isinstance(item, Expression) and calls_smoother(item):
            raise AkaikeError(
                f"{item} cannot be part of an interaction. For a curve in each level of a factor, write "
                "f + s(x, by = f); for two numbers, te(x, z)."
            )
        if isinstance(item, RandomTerm) or any(map(item.calls, ("offset", *_MARKERS))):
            raise AkaikeError(f"{item} cannot be part of an interaction. Add it on its own with '+'.")


def _refuse_repeated_effects(random: list[RandomTerm]) -> None:
    seen: dict[tuple[Term, Term | None], RandomTerm] = {}
    for term in random:
        for effect in (*term.slopes, *[None] * term.intercept):
            if (first := seen.setdefault((term.group, effect), term)) != term:
                raise AkaikeError(
                    f"{first} and {term} both let {effect or 'the intercept'} vary by {term.group}. "
                    f"Keep one, or write a further slope as (0 + x | {term.group})."
                )


def _refuse_response_as_predictor(mean: Formula, part: Formula) -> None:
    """A predictor may share a column with the response, as in `I(after - before) ~ before`, but not all."""
    for used in (*part.predictors, *part.offsets, *part.groups):
        for outcome in mean.outcomes:
            if outcome.columns and set(outcome.columns) <= set(used.columns):
                raise AkaikeError(f"the response, {outcome}, is also on the right of '~'. Take {used} out.")
