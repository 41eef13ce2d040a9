"""Reads YAML with every name and value as typed, and remembers the line of each key."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import yaml

from akaike.config.problems import shown
from akaike.errors import AkaikeError

MAX_DEPTH = 20
MAX_VALUES = 500_000  # with aliases written out

Keys = tuple[str, ...]

_NEGATION = re.compile(r" *([^:{]+): +(!.*?)(?: +#.*)?$")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass
class Document:
    """`content` is made of dicts, lists and strings."""

    name: str = ""
    content: object = None
    lines: dict[Keys, int] = field(default_factory=dict)
    duplicates: list[tuple[Keys, str]] = field(default_factory=list)

    def place(self, keys: Keys) -> str:
        """The start of a message about a key, or about the nearest key above it that the file has."""
        while keys and keys not in self.lines:
            keys = keys[:-1]
        return f"{self.name}, line {self.lines[keys]}: " if keys else ""


def read_document(text: str, name: str) -> Document:
    document = Document(name)
    try:
        _check_events(text, name)
        root = yaml.compose(text, _LOADER)
    except yaml.YAMLError as error:
        raise AkaikeError(_syntax_problem(error, text, name)) from None
    document.content = None if root is None else _Builder(document).value(root, (), 0)
    return document


def yaml_quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _check_events(text: str, name: str) -> None:
    # libyaml composes by recursion in C, which deep nesting would crash.
    depth = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        # YAML would take the ! of a filter for a tag, and silently drop it.
        if event.start_mark and str(getattr(event, "tag", "")).startswith("!"):
            number = event.start_mark.line
            raise AkaikeError(f"{name}, line {number + 1}: {_quote_advice(text.splitlines()[number])}")
        if depth > MAX_DEPTH:
            raise AkaikeError(f"{name} is nested more than {MAX_DEPTH} deep. Check its brackets.")


def _syntax_problem(error: yaml.YAMLError, text: str, name: str) -> str:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return f"{name} holds a control character, which YAML does not allow. Save it as plain text."
    is_unclosed = any(word in str(error.context) for word in ("flow", "quoted", "simple key"))
    number = (error.context_mark if is_unclosed and error.context_mark else error.problem_mark).line
    line = "".join(text.splitlines()[number : number + 1])
    if _NEGATION.match(line):
        return f"{name}, line {number + 1}: {_quote_advice(line)}"
    advice = (
        "Indent with spaces, not tabs."
        if "\t" in line
        else "Check the indentation and the space after each ':', and put quotes around a value that "
        "holds ': ' or starts with a sign such as ` * % [ or {."
    )
    return f"{name}, line {number + 1}: {shown(line.strip())} is not valid YAML ({error.problem}). {advice}"


def _quote_advice(line: str) -> str:
    advice = "a value that starts with ! needs quotes around it."
    found = _NEGATION.match(line[:1_000])
    return f"{advice} Write {found[1]}: {yaml_quoted(found[2].strip())}" if found else advice


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.count = 0

    def value(self, node: yaml.Node, keys: Keys, depth: int) -> object:
        self.count += 1 + len(node.value) // 100
        if self.count > MAX_VALUES or depth > MAX_DEPTH:
            raise AkaikeError(
                f"{self.document.name}: with its aliases written out, the config passes the limit of "
                f"{MAX_VALUES:,} values or {MAX_DEPTH} levels. Use fewer aliases, and none inside itself."
            )
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, keys, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, keys, depth + 1) for item in _rejoined_items(node)]
        return node.value

    def mapping(self, node: yaml.MappingNode, keys: Keys, depth: int) -> dict[str, object]:
        inherited: dict[str, object] = {}
        own: dict[str, object] = {}
        for key_node, value_node in _rejoined_pairs(node):
            line = key_node.start_mark.line + 1
            place = f"{self.document.name}, line {line}: "
            if not isinstance(key_node, yaml.ScalarNode):
                raise AkaikeError(f"{place}put quotes around a name or value that starts with [ or {{.")
            key = key_node.value
            if key == "<<":
                inherited = _merged(self.value(value_node, keys, depth), place) | inherited
                continue
            if key in own:
                first = self.document.lines[*keys, key]
                problem = f"{place}{shown(key)} is already on line {first}. Rename or remove one of the two."
                self.document.duplicates.append(((*keys, key), problem))
            self.document.lines[*keys, key] = line
            own[key] = self.value(value_node, (*keys, key), depth)
        return inherited | own


def _merged(value: object, place: str) -> dict[str, object]:
    merged: dict[str, object] = {}
    for mapping in value if isinstance(value, list) else [value]:
        if not isinstance(mapping, dict):
            raise AkaikeError(f"{place}'<<' takes the alias of a set of keys, as in <<: *shared.")
        merged = mapping | merged
    return merged


def _is_cut_short(node: yaml.Node, following: yaml.Node) -> bool:
    """Inside [ ] and { }, YAML ends a value at a comma, even the one in `cbind(a, b)`."""
    are_plain = all(isinstance(part, yaml.ScalarNode) and not part.style for part in (node, following))
    return are_plain and node.value.count("(") > node.value.count(")")


def _joined(node: yaml.Node, following: yaml.Node) -> yaml.Node:
    return yaml.ScalarNode(node.tag, f"{node.value}, {following.value}")


def _rejoined_items(node: yaml.SequenceNode) -> Iterator[yaml.Node]:
    waiting = node.value[::-1]
    while waiting:
        item = waiting.pop()
        while node.flow_style and waiting and _is_cut_short(item, waiting[-1]):
            item = _joined(item, waiting.pop())
        yield item


def _rejoined_pairs(node: yaml.MappingNode) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    waiting = node.value[::-1]
    while waiting:
        key, value = waiting.pop()
        while (
            node.flow_style
            and waiting
            and waiting[-1][1].value == ""
            and _is_cut_short(value, waiting[-1][0])
        ):
            value = _joined(value, waiting.pop()[0])
        yield key, value
