"""The DOT language, without ports or joined strings, which no machine needs.

Graphviz's own parser is not used on users' files: it keeps state from one syntax error to the
next, and can then crash the process.
"""

import itertools
import re
from dataclasses import dataclass, field
from typing import TypeAlias

from evomata.errors import InputError, brief

Attributes: TypeAlias = dict[str, str]

_TOKEN = re.compile(
    r"""
    (?: \s++ | //.* | /\*(?s:.*?)(?:\*/|\Z) | ^\#.* )*+  # space and comments
    ( [\w.]++ | -[\d.]++                                 # a bare name or a number
    | "(?:[^"\\]++|\\(?s:.))*+"                          # a string
    | <(?:[^<>]++|<[^<>]*+>)*+>                          # an HTML label
    | -> | \S | \Z )
    """,
    re.VERBOSE | re.MULTILINE,
)
_MAX_DEPTH = 20


@dataclass
class Graph:
    attributes: Attributes = field(default_factory=dict)
    nodes: dict[str, Attributes] = field(default_factory=dict)
    #: The tail, the head and the attributes.
    edges: list[tuple[str, str, Attributes]] = field(default_factory=list)


def parse(text: str, most_edges: int) -> Graph:
    return _Parser(text, most_edges).document()


class _Parser:
    def __init__(self, text: str, most_edges: int) -> None:
        self._text, self._most_edges, self._graph = text, most_edges, Graph()
        #: They end with an empty one.
        self._tokens: list[str] = _TOKEN.findall(text)
        self._at = 0

    def document(self) -> Graph:
        if self._tokens[0].lower() in ("strict", "graph"):
            raise InputError("a machine is a plain digraph: 'strict' and 'graph' merge transitions")
        if self._tokens[0].lower() != "digraph":
            raise self._expected("'digraph'")
        self._at += 1
        self._block({"node": {}, "edge": {}, "graph": self._graph.attributes}, depth=0)
        if self._tokens[self._at]:
            raise self._expected("the end of the file")
        return self._graph

    def _block(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        """Reads an optional name and the statements in braces. Returns the nodes in them."""
        if self._tokens[self._at] != "{":
            self._name()
        if depth > _MAX_DEPTH or not self._take("{"):
            raise self._expected("'{'" if depth <= _MAX_DEPTH else "less nesting")
        members: list[str] = []
        while not self._take("}"):
            if (keyword := self._tokens[self._at].lower()) in defaults:
                self._at += 1
                defaults[keyword].update(self._attribute_lists())
            elif keyword and self._tokens[self._at + 1] == "=":
                self._assignment(defaults["graph"])
            else:
                members += self._nodes_and_edges(defaults, depth)
            self._take(";")
        return list(dict.fromkeys(members))

    def _nodes_and_edges(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        ends = [self._end(defaults, depth)]
        while self._take("->"):
            ends.append(self._end(defaults, depth))
        attributes, edges = self._attribute_lists(), self._graph.edges
        if len(ends) == 1:
            for name in ends[0]:
                self._graph.nodes[name].update(attributes)
        for tails, heads in itertools.pairwise(ends):
            if len(edges) + len(tails) * len(heads) > self._most_edges:
                raise InputError(f"the graph has over {self._most_edges:,} edges, the limit")
            edges += [
                (tail, head, defaults["edge"] | attributes) for tail in tails for head in heads
            ]
        return [name for end in ends for name in end]

    def _end(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        if (token := self._tokens[self._at]) == "{" or token.lower() == "subgraph":
            self._at += token != "{"
            return self._block({kind: dict(own) for kind, own in defaults.items()}, depth + 1)
        if (name := self._name()) not in self._graph.nodes:
            self._graph.nodes[name] = dict(defaults["node"])
        return [name]

    def _attribute_lists(self) -> Attributes:
        attributes: Attributes = {}
        while self._take("["):
            while not self._take("]"):
                self._assignment(attributes)
                self._at += self._tokens[self._at] in (",", ";")
        return attributes

    def _assignment(self, attributes: Attributes) -> None:
        key = self._name()
        if not self._take("="):
            raise self._expected("'='")
        attributes[key] = self._name()

    def _name(self) -> str:
        token = self._tokens[self._at]
        if len(token) > 1 and token[0] in '"<':
            token = token[1:-1].replace("\\\n", "").replace('\\"', '"')
        elif not (token[-1:].isalnum() or token[-1:] in ("_", ".")):
            raise self._expected("a name")
        self._at += 1
        return token

    def _take(self, token: str) -> bool:
        if found := self._tokens[self._at] == token:
            self._at += 1
        return found

    def _expected(self, what: str) -> InputError:
        found = next(itertools.islice(_TOKEN.finditer(self._text), self._at, None))
        line = self._text.count("\n", 0, found.start(1)) + 1
        instead = brief(found[1]) if found[1] else "the end of the file"
        return InputError(f"not valid DOT: line {line}: expected {what}, found {instead}")
