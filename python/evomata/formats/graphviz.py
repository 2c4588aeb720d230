"""The Graphviz inside the pygraphviz wheel, which parses DOT and lays it out."""

import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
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
        except TypeError:
            # pygraphviz trips over a name that Graphviz keeps for itself.
            raise InputError(
                "a node's name is empty or begins with %; call the start's marker __start0"
            ) from None
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
            graph.close()
