"""Diagrams for people, laid out by Graphviz."""

import html
import os
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from evomata import _core
from evomata.errors import InputError
from evomata.formats.notation import INPUTS, NEURONS, ONE
from evomata.table import Link, Module, Table, module_name

#: Past this many arrows a diagram is unreadable, and its layout takes minutes.
MAX_ARROWS = 300
#: Lines in the label of one arrow, and characters in one symbol.
MAX_LINES, MAX_SYMBOL = 6, 40

FROZEN_FILL, FROZEN_INK = "#cfe8ff", "#0b62b8"
_MODULE_INKS = ("#444444", "#b4500a", "#15803d", "#7e22ce", "#be123c", "#0e7490")

#: Graphviz keeps global state.
_LOCK = threading.Lock()

_STYLE = """
  graph [fontname="Helvetica", fontsize=12, nodesep=0.25, ranksep=0.35, pad=0.1];
  node [fontname="Helvetica", fontsize=12, shape=circle, width=0.4, margin=0.02];
  edge [fontname="Helvetica", fontsize=10, arrowsize=0.7];
"""


def lay_out(dot: str) -> str:
    """The graph as SVG."""
    if (arrows := dot.count(" -> ")) > MAX_ARROWS:
        raise InputError(
            f"a diagram may have {MAX_ARROWS} arrows, and this has {arrows}; export DOT"
        )
    import pygraphviz

    with _LOCK, _standard_error_dropped():
        svg: str = pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot").decode()
    return svg[svg.index("<svg") :]


def unless_too_large(draw: Callable[[], str]) -> str | None:
    try:
        return draw()
    except InputError:
        return None


@contextmanager
def _standard_error_dropped() -> Iterator[None]:
    """The font library in the pygraphviz wheel grumbles there about newer systems' settings."""
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)


def _text(symbol: object) -> str:
    """A symbol as harmless text in one of Graphviz's HTML labels."""
    text = str(symbol)
    text = text if text.isprintable() and text.strip() else repr(text)
    text = text if len(text) <= MAX_SYMBOL else text[: MAX_SYMBOL - 1] + "…"
    return re.sub(
        r"[\[\]]", lambda bracket: f"&#{ord(bracket[0])};", html.escape(text).replace("\\", "\\\\")
    )


def _coloured(text: str, ink: str) -> str:
    return f'<font color="{ink}">{text}</font>'


def _ink(module: int) -> str:
    return _MODULE_INKS[module % len(_MODULE_INKS)]


def machine_dot(table: Table) -> str:
    """Each module is a box. A link that hands over control says so, in that module's colour."""
    modules = list(table.modules())
    lines = []
    # Graphviz stacks the boxes from the bottom up.
    for number, module in reversed(list(enumerate(modules))):
        body = list(_module_lines(number, module))
        if number == 0:
            initial = table.initial_symbol
            label = "" if initial is None else f" [label=<{_text(initial)}>]"
            body.append(f"start0 -> m0s{module.start}{label};")
        else:
            body.append(f"start{number} -> m{number}s{module.start};")
        body.append(f"start{number} [shape=point, width=0.08];")
        if len(modules) > 1:
            look = f'label="{module_name(number)}"; labeljust=l; style=rounded;'
            look += f' color="{_ink(number)}";'
            body = [f'subgraph cluster{number} {{ {look} fontcolor="{_ink(number)}";', *body, "}"]
        lines += body
    if any(
        state.frozen or any(link.frozen for link in state.links)
        for m in modules
        for state in m.states
    ):
        lines.append(f"label=<{_coloured('Blue, marked *: frozen', FROZEN_INK)}>;")
    return (
        f"digraph machine {{\n  rankdir=LR;{_STYLE}"
        + "".join(f"  {line}\n" for line in lines)
        + "}\n"
    )


def _module_lines(own: int, module: Module) -> Iterator[str]:
    exits = set()
    for number, state in enumerate(module.states):
        name = f"m{own}s{number}"
        frozen = f', style=filled, fillcolor="{FROZEN_FILL}", color="{FROZEN_INK}"' * state.frozen
        yield f'{name} [label="{number}{"*" * state.frozen}"{frozen}];'
        arrows: defaultdict[tuple[str, int, bool], list[Link]] = defaultdict(list)
        for link in state.links:
            # A sub-module that gives control away forgets its state; main goes on from `next`.
            leaves = own != 0 and link.control != own
            target = f"m{own}to{link.control}" if leaves else f"m{own}s{link.next}"
            exits |= {link.control} if leaves else set()
            arrows[target, link.control, link.frozen].append(link)
        for (target, control, is_frozen), links in arrows.items():
            yield f"{name} -> {target} [{_arrow_look(links, own, control, is_frozen)}];"
    for control in sorted(exits):
        look = f'shape=box, style=rounded, height=0.3, margin=0.08, color="{_ink(control)}"'
        look += f', fontcolor="{_ink(control)}"'
        yield f'm{own}to{control} [label="to {module_name(control)}", {look}];'


def _arrow_look(links: list[Link], own: int, control: int, frozen: bool) -> str:
    lines = [f"{_text(link.input)} / {_text(link.output)}{'*' * frozen}" for link in links]
    if len(lines) > MAX_LINES:
        lines[MAX_LINES - 1 :] = [f"and {len(lines) - MAX_LINES + 1} more"]
    look: list[str] = []
    if own == 0 and control != 0:
        lines.append(_coloured(f"via {module_name(control)}", _ink(control)))
        look += "style=dashed", f'color="{_ink(control)}"'
    if frozen:
        look += f'color="{FROZEN_INK}"', f'fontcolor="{FROZEN_INK}"', "penwidth=2"
    return ", ".join([f"label=<{'<br/>'.join(lines)}>", *look])


def network_dot(circuits: Sequence[tuple[Sequence[tuple[list[int], list[int], int]], int]]) -> str:
    """A tree for each gene, with the inputs at the bottom."""
    lines = [f'out [label="{"OR" if len(circuits) > 1 else "out"}", shape=doublecircle];']

    def connect(target: str, gene: int, signal: int, look: str) -> None:
        source = f"g{gene}n{signal - _core.MAX_INPUTS}"
        if signal < _core.MAX_INPUTS:
            source = f"input{len(lines)}"
            lines.append(f"{source} [label={INPUTS[signal]}, shape=box, width=0.3, height=0.3];")
        lines.append(f"{target} -> {source} [dir=back{look}];")

    for gene, (neurons, output) in enumerate(circuits):
        connect("out", gene, output, "")
        for number, (sources, weights, threshold) in enumerate(neurons):
            name, kind = f"g{gene}n{number}", NEURONS[len(sources) - 1]
            label = f'{kind}<br/><font point-size="9">≥ {threshold / ONE:g}</font>'
            lines.append(f'{name} [label=<{label}>, style=filled, fillcolor="#f1f1f1"];')
            for source, weight in zip(sources, weights, strict=True):
                ink = _MODULE_INKS[4 if weight < 0 else 0]
                connect(
                    name,
                    gene,
                    source,
                    f', label=" {weight / ONE:g} ", color="{ink}", fontcolor="{ink}"',
                )
    return (
        f"digraph network {{\n  ordering=out;{_STYLE}"
        + "".join(f"  {line}\n" for line in lines)
        + "}\n"
    )
