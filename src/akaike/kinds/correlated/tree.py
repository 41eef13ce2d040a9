"""A phylogeny from a Newick or Nexus file."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn

from akaike.errors import AkaikeError, listed

if TYPE_CHECKING:
    from akaike.arrays import Floats

_TOKEN = re.compile(r"\[[^\]]*\]|'(?:[^']|'')*'|\"[^\"]*\"|[(),:;=]|[^\s(),:;=\[][^(),:;=\[\r\n]*")
_SIGNS = tuple("(),:;=")


def species_key(name: str) -> str:
    """Spaces and underscores match."""
    return " ".join(name.replace("_", " ").split())


@dataclass(frozen=True)
class Tree:
    """Nodes in the order of the file, so that each clade is a run of them. The root is first."""

    path: str
    parents: tuple[int, ...]
    lengths: tuple[float, ...]  # of the branch below each node
    labels: tuple[str, ...]  # "" except at tips

    @cached_property
    def tips(self) -> dict[str, int]:
        return {species_key(label): node for node, label in enumerate(self.labels) if label}

    def missing(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if species_key(name) not in self.tips]

    def shared_lengths(self, names: Sequence[str]) -> "Floats":
        """The branch length that each pair shares, from the last common ancestor of them all."""
        import numpy as np  # configs are read without it

        depths = [0.0] * len(self.parents)
        for node in range(1, len(depths)):
            depths[node] = depths[self.parents[node]] + self.lengths[node]
        nodes, place = np.unique([self.tips[species_key(name)] for name in names], return_inverse=True)
        # Two tips part at the lowest fork between them, in the order of the file.
        forks = np.array(depths)[list(self.parents[: nodes[-1] + 1])]
        between = np.minimum.reduceat(forks, nodes[:-1] + 1) if len(nodes) > 1 else forks[:0]
        shared = np.diag(np.array(depths)[nodes])
        for tip in range(len(between)):
            shared[tip, tip + 1 :] = shared[tip + 1 :, tip] = np.minimum.accumulate(between[tip:])
        return np.asarray(shared[np.ix_(place, place)] - shared.min())

    def distances(self, names: Sequence[str]) -> "Floats":
        """The branch length between each pair."""
        shared = self.shared_lengths(names)
        return shared.diagonal() + shared.diagonal()[:, None] - 2 * shared


def read_tree(text: str, path: str) -> Tree:
    commands: list[list[str]] = [[]]
    for token in _TOKEN.findall(text):
        if token == ";":
            commands.append([])
        elif token[0] != "[":
            commands[-1].append(token.strip())
    trees, names = [command for command in commands if command[:1] == ["("]], {}
    if text.lstrip().upper().startswith("#NEXUS"):
        trees = [c[c.index("=") + 1 :] for c in commands if _keyword(c) in ("tree", "utree") and "=" in c]
        names = next((_translation(c) for c in commands if _keyword(c) == "translate"), {})
    if not trees:
        raise AkaikeError(f"{path} holds no tree. Save it as Newick or Nexus, as ape's write.tree does.")
    if len(trees) > 1:
        raise AkaikeError(
            f"{path} holds {len(trees):,} trees, and one is needed. Save one of them, or their consensus."
        )
    return _from_newick(trees[0], names, path)


def _keyword(command: list[str]) -> str:
    return command[0].split()[0].lower() if command else ""


def _translation(command: list[str]) -> dict[str, str]:
    words = re.findall(r"'(?:[^']|'')*'|\"[^\"]*\"|[^\s,]+", " ".join(command))[1:]
    return dict(zip(words[::2], words[1::2], strict=False))


def _from_newick(tokens: list[str], names: dict[str, str], path: str) -> Tree:
    def refuse(problem: str) -> NoReturn:
        raise AkaikeError(f"The tree in {path} {problem}")

    parents, lengths, labels, node = [0], [0.0], [""], 0
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token in (",", ")") and not node:
            refuse("has brackets that do not pair up. Save it again as Newick or Nexus.")
        if token in ("(", ","):
            parents.append(node if token == "(" else parents[node])
            lengths.append(math.nan)
            labels.append("")
            node = len(parents) - 1
        elif token == ")":
            node = parents[node]
        elif before == ":":
            try:
                lengths[node] = float(token)
            except ValueError:
                refuse(f"has '{token[:40]}' as the length of a branch. Lengths are numbers, such as 0.25.")
        elif token not in _SIGNS and before in ("(", ","):
            labels[node] = _unquoted(names.get(token, token))
    if node:
        refuse("stops before its brackets are closed. Save it again as Newick or Nexus.")
    if not all(map(math.isfinite, lengths[1:])):
        refuse("lacks branch lengths. Use a dated tree, or add lengths, as ape's compute.brlen does.")
    if min(lengths) < -1e-6 * max(lengths):
        refuse("has a branch of negative length. Set such branches to zero, or use a dated tree.")
    tree = Tree(path, tuple(parents), (0.0, *(max(length, 0.0) for length in lengths[1:])), tuple(labels))
    if twice := [label for at, label in enumerate(labels) if label and tree.tips[species_key(label)] != at]:
        refuse(f"has more than one tip called {listed(dict.fromkeys(twice))}. Keep one of each.")
    return tree


def _unquoted(label: str) -> str:
    return label[1:-1].replace("''", "'") if len(label) > 1 and label[0] == label[-1] in "'\"" else label
