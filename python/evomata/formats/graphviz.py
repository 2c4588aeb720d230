"""The Graphviz inside the pygraphviz wheel, which parses DOT and lays it out."""

import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from evomata.errors import InputError

_LOCK = threading.Lock()


@contextmanager
def opened(dot: str) -> Iterator[Any]:
    """The text as a pygraphviz graph.

    Graphviz keeps global state, so one thread uses it at a time. It writes its errors, and its
    font library's grumbles, straight to standard error, so that is caught meanwhile.
    """
    import pygraphviz

    with _LOCK, tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as messages:
        source.write(dot.encode())
        source.seek(0)
        standard_error, graph = os.dup(2), pygraphviz.AGraph()
        os.dup2(messages.fileno(), 2)
        try:
            graph.read(source)
            yield graph
        except pygraphviz.DotError:
            messages.seek(0)
            reason = re.search("syntax error.*", messages.read().decode(errors="replace"))
            raise InputError(f"not valid DOT: {reason[0] if reason else 'no graph'}") from None
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
            graph.close()


def contents(
    graph: Any, *node_attributes: str
) -> tuple[dict[str, list[str]], list[tuple[str, str, str]]]:
    """The nodes by name, with these attributes; and each edge's tail, head and label.

    This walks Graphviz's own structures, which takes a fifth of the time of pygraphviz's views.
    """
    from pygraphviz import graphviz as c

    def get(item: object, name: bytes) -> str:
        return (c.agget(item, name) or b"").decode(errors="replace")

    def name_of(node: object) -> str:
        return (c.agnameof(node) or b"").decode(errors="replace")

    def each(first: Any, following: Any, *owner: object) -> Iterator[object]:
        with suppress(StopIteration):
            item = first(graph.handle, *owner)
            while item is not None:
                yield item
                item = following(graph.handle, item)

    nodes, edges, wanted = {}, [], [name.encode() for name in node_attributes]
    for node in each(c.agfstnode, c.agnxtnode):
        nodes[tail := name_of(node)] = [get(node, name) for name in wanted]
        leaving = each(c.agfstout, c.agnxtout, node)
        edges += [(tail, name_of(c.aghead(edge)), get(edge, b"label")) for edge in leaving]
    return nodes, edges
